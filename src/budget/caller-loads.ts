/** What a function, job or task holds over all that starts it, beside the calls of state machines. */
import { atThrottle, Load, onSchedule } from './loads';
import { QueryCaller, Starter } from './sources/sources';
import { mostUnderWay } from '../template/creation-order';
import { Resource } from '../template/resource';
import { groupBy, mapDefined, maxBy, NONE, sumOf } from '../util/collections';
import { listSome } from '../util/format';
import { millisecondsOf } from '../workflow/measures/profile';
import { ASSUMED_GLUE_SECONDS, ASSUMED_SLOW_SECONDS } from '../workflow/measures/time';

/** One query for each instance that its own starters lead to. `isCalled` says whether its load is counted elsewhere too. */
export function callerLoad(caller: QueryCaller, starters: readonly Starter[], isCalled: boolean): Load | undefined {
  const { resource, schedule, condition, timeoutSeconds } = caller;
  const load = { resource, constant: 0, timed: NONE, cause: 'schedule' } as const;
  if (schedule) return { ...load, timed: [{ schedule, condition, amount: 1, seconds: ASSUMED_SLOW_SECONDS }] };
  if (starters.length === 0) return isCalled ? undefined : { ...load, constant: 1, cause: 'once', unbounded: NONE };

  const profile = [{ from: 0, to: millisecondsOf(Math.min(timeoutSeconds ?? Infinity, ASSUMED_SLOW_SECONDS)), amount: 1 }];
  const others = starters.filter(({ schedule: own, kind }) => !own && kind !== 'deployment');
  const unbounded = others.filter(({ concurrency, throttle }) => concurrency === undefined && !throttle);
  const deployed = deployedTogether(starters);
  return {
    resource,
    timed: starters.flatMap((starter) => (starter.schedule ? onSchedule(starter, profile) : [])),
    constant: deployed + sumOf(others, (starter) => starter.concurrency ?? atThrottle(profile, starter) ?? starter.count ?? 1),
    cause: others.length + deployed > 0 ? 'throttle' : 'schedule',
    admittedBy: others.filter(({ concurrency, throttle }) => concurrency !== undefined || throttle),
    unbounded: unbounded.length > 0 ? unbounded : undefined,
  };
}

function deployedTogether(starters: readonly Starter[]): number {
  const resources = starters.filter(({ kind }) => kind === 'deployment').map(({ resource }) => resource);
  return sumOf([...groupBy(resources, ({ stack }) => stack).values()], (inStack) => (inStack.length > 1 ? mostUnderWay(inStack) : 1));
}

/** What a caller that only schedules start declares, from each start until its timeout. */
export function declaredOnSchedule({ resource, timeoutSeconds }: QueryCaller, starters: readonly Starter[], amount: number): Load | undefined {
  if (!timeoutSeconds || starters.length === 0 || !starters.every(({ schedule }) => schedule)) return undefined;
  const profile = [{ from: 0, to: millisecondsOf(timeoutSeconds), amount }];
  return { resource, constant: 0, cause: 'declared', timed: starters.flatMap((starter) => onSchedule({ ...starter, count: 1 }, profile)) };
}

/** The runs of a Glue job that its own triggers and schedules start. They last as long as those of the state machines in `called`. */
export function scheduledRuns(job: Resource, starters: readonly Starter[], called: readonly Load[]): Load {
  const known = mapDefined(called, ({ held }) => (held!.task!.call!.holds.includes(job) ? held!.task!.seconds!.likely : undefined));
  const profile = [{ from: 0, to: millisecondsOf(maxBy(known, Number) ?? ASSUMED_GLUE_SECONDS), amount: 1 }];
  const scheduled = starters.filter(({ schedule }) => schedule);
  const label = listSome([...new Set(scheduled.map(({ resource }) => resource.label))]);
  return { resource: job, label, constant: 0, cause: 'schedule', timed: scheduled.flatMap((starter) => onSchedule(starter, profile)) };
}
