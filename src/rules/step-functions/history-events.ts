import { isOver } from '../../budget/gauge';
import { ExecutionGauge } from '../../budget/sizes';
import { maxBy } from '../../util/collections';
import { formatNumber, plural, quote } from '../../util/format';
import { historyCeilings } from '../../workflow/ceilings';
import { Rule } from '../rule';
import { STEP_FUNCTIONS_QUOTAS_PAGE } from '../sources';
import { overLimit } from '../wording';

export const HISTORY = 'sfn.history-events';

/** The Inline Map that fills most of the history, and what to do about it. */
export function historyFix({ workflow, execution, limit }: ExecutionGauge): { state?: string; fix: string } {
  const ceilings = (run: 'plain' | 'worst') => historyCeilings(workflow, execution, limit.high, run);
  const [plain, worst] = [ceilings('plain'), ceilings('worst')];
  const large = worst.maps.filter(({ events }) => events >= limit.high / 100);
  // Where one item of an outer Map is already too much, the inner Map is the one to change.
  const retried = maxBy(large.filter(({ items }) => items > 0), ({ events }) => events) ?? maxBy(large, ({ events }) => events);
  if (!retried) {
    const counted = plain.loops.find(({ loop, laps }) => laps > 0 && laps < (loop.counter?.laps ?? 0));
    const children = 'parts of the work into child executions, which have a history of their own.';
    if (!counted) return { state: execution.parent?.name, fix: `Move ${children}` };
    const { name } = counted.loop.lap[0];
    return { state: name, fix: `End the loop at ${quote(name)} after ${plural(counted.laps, 'lap')}, or move ${children}` };
  }
  const { state } = retried;
  const { items } = plain.maps.find((map) => map.state === state) ?? retried;
  const withRetries = retried.items < items ? ` when nothing is retried, and ${formatNumber(retried.items)} with its retries and catchers` : '';
  const holds = items > 0 ? `holds ${plural(items, 'item')}${withRetries}` : 'does not fit even with one item';
  return { state: state.name, fix: `${quote(state.name)} ${holds}. Make it a Distributed Map, whose children have a history of their own, or batch the items.` };
}

export const historyEvents: Rule = {
  id: 'history-events',
  severity: 'error',
  summary: 'An execution runs out of history events',
  explanation: 'A Standard execution fails when its history is full. This fires where even the shortest run in which no state fails is past the limit, with item counts from literals or the workload. Each Standard child of a Distributed Map is checked as an execution of its own.',
  source: STEP_FUNCTIONS_QUOTAS_PAGE,
  quotas: [HISTORY],
  check: ({ executions }) => executions.filter((gauge) => gauge.limit.quota.id === HISTORY && isOver(gauge))
    .map((gauge) => ({ ...overLimit(gauge, '', ' on its shortest run'), ...historyFix(gauge) })),
};
