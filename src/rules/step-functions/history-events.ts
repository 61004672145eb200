import { Analysis } from '../../budget/analysis';
import { ExecutionGauge, HISTORY, isExecution } from '../../budget/executions';
import { isOver } from '../../budget/gauge';
import { isClear, largestThat } from '../../budget/widths';
import { maxBy } from '../../util/collections';
import { formatNumber, plural, quote } from '../../util/format';
import { stateOfLoop } from '../../workflow/facts/plan';
import { pathOf, UNKNOWN } from '../../workflow/graph/expression';
import { eventsWith, Growth, roomFor } from '../../workflow/measures/growth';
import { Rule, Violation } from '../rule';
import { STEP_FUNCTIONS_QUOTAS_PAGE } from '../sources';
import { overLimit } from '../wording';

export const DISTRIBUTE = 'a Distributed Map with a ResultWriter, whose children have a history of their own';

/** A poll asks once before its work has ended, and once after. */
const FEWEST_LAPS = 2;

/** The Map or loop that fills most of the history, and what to do about it. */
export function historyFix(gauge: ExecutionGauge, analysis: Analysis): { state?: string; fix: Violation['fix'] } {
  const { workflow, execution, limit } = gauge;
  const share = ({ count, each }: Growth) => count * each;
  const large = gauge.growth().filter((growth) => growth.count > 1 && share(growth) >= limit.low / 100);
  const changeable = large.filter((growth) => roomFor(growth, limit.low) > 0);
  // A longer Wait is the least change. Where one item of an outer Map is already too much, the inner Map is the one to change.
  const growth = maxBy(changeable.filter((one) => one.poll?.seconds && roomFor(one, limit.low / 2) > FEWEST_LAPS), share)
    ?? maxBy(changeable.filter(({ step }) => step.kind === 'visit'), share) ?? maxBy(changeable, share) ?? maxBy(large, share);
  const children = 'parts of the work into child executions, which have a history of their own';
  if (!growth) return { state: execution.graph.parent?.name, fix: `Move ${children}.` };

  const { step } = growth;
  const mostThat = (fits: (events: number) => boolean) =>
    largestThat((count) => fits(eventsWith(workflow, execution, step, count)), 0, Math.min(growth.count, limit.low));
  const safe = mostThat((used) => isClear({ ...gauge, used }, analysis));
  if (step.kind === 'loop') {
    const { name } = stateOfLoop(step);
    const pace = step.verdict?.kind === 'poll' ? step.verdict.wait?.seconds?.likely : undefined;
    if (pace && safe > FEWEST_LAPS) return { state: name, fix: (dialect) => `Set ${dialect.setting('Seconds', Math.ceil(pace * growth.count / (safe - FEWEST_LAPS)))} on ${quote(name)}.` };
    return { state: name, fix: safe > 0 ? `End the loop at ${quote(name)} after ${plural(safe, 'lap')}, or move ${children}.` : `Move ${children}.` };
  }
  const { name } = step.state;
  const { parent } = execution.graph;
  const isBatch = parent?.map!.batch?.maxItems?.value === growth.count && pathOf(step.state.map!.items ?? UNKNOWN)?.join() === 'input,Items';
  if (isBatch && safe > 0) {
    return { state: name, fix: (dialect) => `Set ${dialect.setting('MaxItemsPerBatch', safe)} on ${quote(parent.name)}, whose batches ${quote(name)} goes through.` };
  }
  const items = mostThat((events) => events <= limit.low);
  const holds = items > 0 ? `holds ${plural(items, 'item')} before the history is full` : 'does not fit even with one item';
  return { state: name, fix: `${quote(name)} ${holds}. Make it ${DISTRIBUTE}${safe > 0 ? `, or give it ${formatNumber(safe)} at most` : ''}.` };
}

export const historyEvents: Rule = {
  id: 'history-events',
  severity: 'error',
  summary: 'An execution runs out of history events',
  explanation: 'A Standard execution fails when its history is full. This fires where even the shortest run in which no state fails is past the limit, with items and laps from literals or the workload. Each Standard child of a Distributed Map is checked as an execution of its own.',
  source: STEP_FUNCTIONS_QUOTAS_PAGE,
  quotas: [HISTORY],
  check: (analysis) => analysis.gaugesOf(HISTORY).filter(isExecution).filter(isOver)
    .map((gauge) => ({ ...overLimit(gauge, '', ' on its shortest run'), ...historyFix(gauge, analysis) })),
};
