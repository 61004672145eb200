import { HISTORY, historyEvents, historyFix } from './history-events';
import { isOver, mayBeOver } from '../../budget/gauge';
import { ExecutionGauge } from '../../budget/sizes';
import { DAY } from '../../quotas/define';
import { formatNumber, formatSeconds, quote } from '../../util/format';
import { historyCeilings } from '../../workflow/ceilings';
import { EXECUTION_EVENTS } from '../../workflow/history';
import { Rule, Violation } from '../rule';
import { atRisk, limitClause } from '../wording';

/** With no timeout, a loop that lasts longer than this is taken to last long enough. */
const LONG_ENOUGH = 7 * DAY;

export const historyEventsRisk: Rule = {
  id: 'history-events-risk',
  severity: 'warning',
  summary: 'Some run of an execution runs out of history events',
  explanation: 'Fires where a branch, or retries, take the history past its limit, and where a polling loop fills it before the timeout of the state machine; with no timeout, within a week. A loop that a counter ends is judged by its count. Acknowledge it where the job that is polled always ends in time.',
  source: historyEvents.source,
  quotas: [HISTORY],
  check: ({ executions }) => executions.filter((gauge) => gauge.limit.quota.id === HISTORY && !isOver(gauge))
    .flatMap((gauge) => (mayBeOver(gauge) ? longRun(gauge) : pollingLoop(gauge) ?? [])),
};

function longRun(gauge: ExecutionGauge): Violation {
  const { workflow, execution, limit } = gauge;
  const needsRetries = workflow.events.of(execution).plain + EXECUTION_EVENTS <= limit.low;
  return { ...atRisk(gauge, '', needsRetries ? ' if its retries and catchers are used' : ' on its longest run'), ...historyFix(gauge) };
}

function pollingLoop({ workflow, execution, limit, resource }: ExecutionGauge): Violation | undefined {
  const { soonest } = historyCeilings(workflow, execution, limit.low);
  const timeout = workflow.likelyTimeout;
  if (!soonest || soonest.seconds >= (timeout ?? LONG_ENOUGH)) return undefined;

  const { loop, seconds, room, eventsPerLap, several } = soonest;
  const goal = timeout ?? (seconds < DAY ? DAY : LONG_ENOUGH);
  const wait = workflow.sizes.likelySeconds(loop.wait!)! + goal * eventsPerLap / room - loop.seconds;
  const longerWait = `wait ${formatNumber(Math.ceil(wait))} s or more${several ? ' in each loop' : ''} to last ${goal === DAY ? 'a day' : formatSeconds(goal)}`;
  return {
    resource,
    state: loop.wait!.name,
    limit,
    message: `The polling loop at ${quote(loop.wait!.name)} runs out of history after ${formatSeconds(seconds)}`
      + `${timeout ? `, before the timeout of ${formatSeconds(timeout)}` : ''}; ${limitClause(limit, limit.low)}.`,
    fix: seconds < 1
      ? 'Move the loop into a child execution.'
      : `Give the state machine a timeout of ${formatNumber(Math.floor(seconds))} s or less, or ${longerWait}${timeout ? '' : ' and make that its timeout'}. A .sync task or a task token needs no polling.`,
  };
}
