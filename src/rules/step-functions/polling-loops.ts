/** The part of `history-events-risk` that is about polling loops. Each has a finding of its own. */
import { Horizon, horizonOf } from './poll-horizon';
import { ExecutionGauge } from '../../budget/executions';
import { DAY } from '../../quotas/define';
import { mapDefined } from '../../util/collections';
import { capitalized, formatNumber, formatSeconds, plural, quote } from '../../util/format';
import { Loop, stateOfLoop } from '../../workflow/facts/plan';
import { Growth, lastsFor, roomFor } from '../../workflow/measures/growth';
import { ASSUMED_REQUEST_SECONDS } from '../../workflow/measures/time';
import { Dialect } from '../dialect';
import { Violation } from '../rule';
import { limitClause } from '../wording';

/** The events of a Wait state. */
const WAIT_EVENTS = 2;

export function pollingLoops(gauge: ExecutionGauge): Violation[] {
  const { resource, limit, workflow: { machine, seconds: known, plan } } = gauge;
  const timeout = machine.timeout?.likely;
  const polls = gauge.growth().filter(({ poll, isOpen, step }) => poll && (isOpen || !(step as Loop).verdict!.isTimedByWork));
  const soonest = polls.reduce((least, growth) => Math.min(least, lastsFor(growth, limit.low)), Infinity);

  return mapDefined(polls, (growth) => {
    const loop = growth.step as Loop;
    const { seconds: pace, eventsPerSecond, hasOthersBeside } = growth.poll!;
    const seconds = lastsFor(growth, limit.low);
    if (timeout !== undefined && seconds >= timeout) return undefined;
    const horizon = horizonOf(loop, growth.poll!, machine);
    const leavesOnFailure = loop.verdict!.leavesOnFailure();
    // Where the execution sets the pace, a loop that ends with its job has a ceiling alone.
    if (pace === undefined ? horizon.isBound || (leavesOnFailure && !horizon.isEndless) : seconds >= horizon.seconds) return undefined;

    const { name } = stateOfLoop(loop);
    const trap = horizon.isEndless ? ' No run that enters it can succeed.' : leavesOnFailure === false ? ' It has no way out for a job that has failed.' : '';
    const beside = hasOthersBeside && pace !== undefined ? ' if the loops beside it poll too' : '';
    const before = timeout && pace !== undefined ? `, before the timeout of ${formatSeconds(timeout)}` : '';
    return {
      resource,
      state: name,
      limit,
      // The events of a poll that lasts as long as it may, by which a baseline sees that it got faster.
      observed: pace === undefined ? undefined : Math.ceil(growth.total + eventsPerSecond * horizon.goal),
      message: `The polling loop at ${quote(name)} runs out of history after ${lifeOf(growth, limit.low)}${beside}${before}; ${limitClause(limit, limit.low)}.${trap}`,
      fix: (dialect: Dialect) => fixOf(growth, limit.low, horizon, soonest, known.of(plan).clean, dialect),
    };
  });
}

function lifeOf(growth: Growth, limit: number): string {
  const laps = plural(roomFor(growth, limit), 'lap');
  if (growth.poll!.seconds === undefined) return `${laps}, and only the execution decides how long each waits`;
  if ((growth.step as Loop).verdict!.wait) return pollingTime(growth, limit);
  return `${laps} with no Wait, or ${formatSeconds(lastsFor(growth, limit))} if a call takes ${ASSUMED_REQUEST_SECONDS} s`;
}

/** `soonest` is when the first poll of the execution fills the history, and `needed` how long a run is known to take. */
function fixOf(growth: Growth, limit: number, { goal, isEndless }: Horizon, soonest: number, needed: number, dialect: Dialect): string {
  const { wait, leavesOnFailure } = (growth.step as Loop).verdict!;
  if (isEndless) return `Start a new execution well before ${plural(roomFor(growth, limit), 'lap')}, or replace the loop with a schedule.`;
  const stop = `${dialect.setting('TimeoutSeconds', Math.floor(soonest < Infinity ? soonest : roomFor(growth, limit)))} on the state machine`;
  if (growth.poll!.seconds === undefined) return `Use a .sync task or a task token, which need no polling, or set ${stop}.`;
  if (lastsFor(growth, limit) < 1) return 'Move the loop into a child execution.';
  const slower = `${longerWait(growth, limit, goal, dialect)} to last ${goal === DAY ? 'a day' : formatSeconds(goal)}`;
  const change = leavesOnFailure() === false ? `Leave the loop when the job has failed, and ${slower}.` : `${capitalized(slower)}.`;
  return wait && soonest >= Math.max(needed, 1) ? `${change} Or, if the execution always ends by then, set ${stop}.` : change;
}

/** How long a polling loop lasts, and what that leaves for each item of the Maps around it. */
export function pollingTime(growth: Growth, limit: number): string {
  const [seconds, { turns }] = [lastsFor(growth, limit), growth.poll!];
  return turns > 1 ? `${formatSeconds(seconds)} in all (${formatSeconds(seconds / turns)} for each item)` : formatSeconds(seconds);
}

function longerWait({ step, poll, total, each }: Growth, limit: number, goal: number, dialect: Dialect): string {
  const { wait } = (step as Loop).verdict!;
  const { eventsPerLap, seconds, hasOthersBeside } = poll!;
  const where = hasOthersBeside ? ' and in the loops beside it' : '';
  if (wait) return `set ${dialect.setting('Seconds', Math.ceil(wait.seconds!.likely! + goal * eventsPerLap / (limit - total) - seconds!))} on ${quote(wait.state.name)}${where}`;
  // The lightest lap is a task and a Choice, so this is the most that a Wait can add to it.
  const growth = 1 + WAIT_EVENTS / Math.min(eventsPerLap, 7);
  return `add a Wait of ${formatNumber(Math.ceil(goal * eventsPerLap * growth / Math.max(limit - total - each * (growth - 1), 1)))} s to the loop${where}`;
}
