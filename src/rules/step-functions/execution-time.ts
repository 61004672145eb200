import { isOver } from '../../budget/gauge';
import { ExecutionGauge } from '../../budget/sizes';
import { quotaById } from '../../quotas/catalogue';
import { maxBy } from '../../util/collections';
import { formatNumber, quote } from '../../util/format';
import { State } from '../../workflow/graph';
import { Run } from '../../workflow/measure';
import { retryCount } from '../../workflow/retry';
import { concurrencyQuotaId } from '../../workflow/sizes';
import { likelyWaves } from '../../workflow/time';
import { Rule } from '../rule';
import { STEP_FUNCTIONS_QUOTAS_PAGE } from '../sources';
import { overLimit } from '../wording';

/** The `MaxConcurrency` at which a Map is fast enough, where the service grants it. */
function widthThatFits(map: State, { workflow, execution, limit }: ExecutionGauge, run: Run): number | undefined {
  const { seconds, sizes } = workflow;
  const { iterations, waves, concurrency } = sizes.fanOut(map);
  const wave = seconds.of(map.bodies[0], run) * (1 + retryCount(map, run));
  const room = limit.high - seconds.of(execution, run) + wave * (run === 'min' ? waves.min : likelyWaves(map, workflow));
  const fits = Math.ceil(iterations.max / Math.floor(room / wave));
  return fits > concurrency && fits <= quotaById(concurrencyQuotaId(map)).value ? fits : undefined;
}

/** The state that takes longest, and what to do about it. */
export function timeFix(gauge: ExecutionGauge, run: Run): { state?: string; fix: string } {
  const { workflow: { seconds }, execution } = gauge;
  const slowest = maxBy(execution.states, (state) => (seconds.ofState(state, run) < Infinity ? seconds.ofState(state, run) : 0))!;
  const otherwise = execution.express ? `make ${execution.parent ? 'the children' : 'the state machine'} STANDARD` : 'hand over to a new execution';
  // A width that leaves room for retries does not turn the error into a warning.
  const fits = slowest.type === 'Map' && (widthThatFits(slowest, gauge, 'worst') ?? widthThatFits(slowest, gauge, run));
  const advice = fits
    ? `Raise MaxConcurrency to ${formatNumber(fits)} on ${quote(slowest.name)}`
    : `Shorten ${quote(slowest.name)}${seconds.ofState(slowest, 'plain') < seconds.ofState(slowest, run) ? ' or its retries' : ''}`;
  return { state: slowest.name, fix: `${advice}, or ${otherwise}.` };
}

export const executionTime: Rule = {
  id: 'execution-time',
  severity: 'error',
  summary: 'An execution takes longer than it may run',
  explanation: 'Adds up waits and declared task times on the shortest run in which no state fails, and compares them with five minutes for Express or a year for Standard. Each child of a Distributed Map is checked as an execution of its own.',
  source: STEP_FUNCTIONS_QUOTAS_PAGE,
  quotas: ['sfn.express-execution-time', 'sfn.execution-time'],
  check: ({ executions }) => executions.filter((gauge) => executionTime.quotas.includes(gauge.limit.quota.id) && isOver(gauge))
    .map((gauge) => ({ ...overLimit(gauge, '', ' on its shortest run'), ...timeFix(gauge, 'min') })),
};
