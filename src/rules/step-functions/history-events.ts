import { isOver } from '../../budget/gauge';
import { ExecutionGauge } from '../../budget/sizes';
import { maxBy } from '../../util/collections';
import { formatNumber, quote } from '../../util/format';
import { historyCeilings } from '../../workflow/ceilings';
import { Rule } from '../rule';
import { STEP_FUNCTIONS_QUOTAS_PAGE } from '../sources';
import { overLimit } from '../wording';

export const HISTORY = 'sfn.history-events';

/** The Inline Map that fills most of the history, and what to do about it. */
export function historyFix({ workflow, execution, limit }: ExecutionGauge): { state?: string; fix: string } {
  const map = maxBy(historyCeilings(workflow, execution, limit.high).maps, ({ events }) => events);
  if (!map || map.events < limit.high / 100) return { state: execution.parent?.name, fix: 'Move parts of the work into child executions, which have a history of their own.' };
  const holds = map.items > 0 ? `holds ${formatNumber(map.items)} items when nothing is retried` : 'is too large even for one item';
  return { state: map.state.name, fix: `${quote(map.state.name)} ${holds}. Make it a Distributed Map, whose children have a history of their own, or batch the items.` };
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
