/** What one state machine holds of a capacity, over all that starts it. */
import { Origin, Pace, paceOf } from './origins';
import { Starter } from './sources/sources';
import { meanStartsPerSecond, ownPeakOf, TimedLoad } from './timeline/timeline';
import { heaviestTogether } from '../template/conditions';
import { Resource } from '../template/resource';
import { mapDefined, maxBy, NONE, sumOf, times } from '../util/collections';
import { Capacity, OPEN_EXECUTIONS } from '../workflow/facts/integrations';
import { usual } from '../workflow/measures/amount';
import { Held, holding, IDLE } from '../workflow/measures/held';
import { flattened, millisecondsOf, Profile } from '../workflow/measures/profile';
import { OPEN_MAP_RUNS, Scenario, Workflow } from '../workflow/measures/workflow';

export interface Load {
  readonly resource: Resource;
  /** What it may hold at any time. */
  readonly constant: number;
  /** What it holds at the times of its schedules. */
  readonly timed: readonly TimedLoad[];
  /** What lets its executions or instances overlap. `once` where nothing is known to, and `paused` where it meets nothing either. */
  readonly cause: 'once' | 'paused' | 'schedule' | 'throttle' | 'cap' | 'pool' | Pace['basis'];
  /** Present where nothing bounds it: the starters that are to blame, if there are any. The figures are then those of one run. */
  readonly unbounded?: readonly Starter[];
  /** The starters that would be `unbounded`, where an observed figure stands in for them. They may yet bring a burst. */
  readonly observedOnly?: readonly Starter[];
  /** Whether it is constant only because nothing says when its scheduled runs end. */
  readonly isUntimed?: boolean;
  /** Of a caller: the APIs, event sources and services whose settings bound its instances. */
  readonly admittedBy?: readonly Starter[];
  /** Its widest execution. */
  readonly workflow?: Workflow;
  readonly held?: Held;
  /** How a message names it, where that is not its resource's label. */
  readonly label?: string;
}

interface Run {
  readonly starter?: Starter;
  readonly workflow?: Workflow;
  readonly held: Held;
}

/** Quotas of thousands, for which a mean rate of starts is close enough. */
const PLENTIFUL = new Set<Capacity>([OPEN_EXECUTIONS, OPEN_MAP_RUNS]);

/** `mayMeet` says whether a scheduled run of unknown length is taken to meet all others. */
export function machineLoad(origin: Origin, capacity: Capacity, scenario: Scenario, mayMeet: boolean): Load | undefined {
  const { machine } = origin;
  const runs = origin.starts.map(({ facts, starter }): Run => {
    const workflow = scenario.workflowIfFollowed(facts);
    const inner = workflow?.holds.has(capacity) ? workflow.held(capacity) : IDLE;
    const isOpen = capacity === OPEN_EXECUTIONS && !machine.express;
    return { starter, workflow, held: isOpen ? holding(inner, millisecondsOf(workflow ? usual(workflow.typical.of(workflow.plan)) : 0)) : inner };
  }).filter(({ held }) => held.peak > 0);
  if (runs.length === 0) return undefined;
  const pace = paceOf(origin);
  const paced = loadOfRuns(machine.resource, runs, pace, capacity, mayMeet);
  if (!pace && origin.isPaused) return { ...paced, cause: 'paused' };
  if (pace?.basis !== 'observed') return paced;
  // What the account saw is a lower bound, and may be older than a starter.
  const { unbounded, ...shown } = loadOfRuns(machine.resource, runs, undefined, capacity, mayMeet);
  return { ...shown.cause === 'throttle' && shown.constant > paced.constant ? shown : paced, observedOnly: unbounded };
}

function loadOfRuns(resource: Resource, runs: readonly Run[], pace: Pace | undefined, capacity: Capacity, mayMeet: boolean): Load {
  const widest = maxBy(runs, ({ held }) => held.peak)!;
  const load = (constant: number, cause: Load['cause'], timed: Load['timed'] = NONE, unbounded?: Load['unbounded']): Load =>
    ({ resource, workflow: widest.workflow, held: widest.held, constant, cause, timed, unbounded });
  const together = times(pace?.together ?? 1, widest.held.peak);
  if (pace?.perSecond !== undefined) return load(Math.max(together, atRate(widest.held.profile, pace.perSecond)), pace.basis);

  const scheduled = runs.filter(({ starter }) => starter?.schedule);
  if (PLENTIFUL.has(capacity)) {
    const constant = sumOf(scheduled, ({ starter, held }) => atRate(held.profile, meanStartsPerSecond(starter!.schedule!)));
    return load(Math.max(together, constant), constant > together ? 'schedule' : pace?.basis ?? 'once');
  }

  let timed = scheduled.flatMap(({ starter, held }) => onSchedule(starter!, held.profile));
  const others = runs.filter(({ starter }) => !starter?.schedule);
  if (pace && (others.length > 0 || pace.together > 1)) {
    const constant = Math.max(together, ownPeakOf(timed));
    return load(constant, constant > together ? 'schedule' : pace.basis);
  }

  let constant = 0;
  let isUntimed = false;
  if (mayMeet && scheduled.some(({ workflow }) => workflow!.typical.of(workflow!.plan).most === Infinity)) {
    // Runs with one input overlap by their typical times. Only a timeout keeps them apart from the others.
    const amount = Math.max(ownPeakOf(timed), twoJobsOf(scheduled));
    timed = scheduled.flatMap(({ starter, held, workflow }) => onSchedule(starter!, untilTimeout(held, workflow!)));
    isUntimed = timed.some(({ seconds }) => seconds === Infinity);
    if (isUntimed || ownPeakOf(timed) > amount) [constant, timed] = [amount, []];
  }
  const throttled = sumOf(others, ({ starter, held }) => atThrottle(held.profile, starter) ?? 0);
  const open = others.filter(({ starter }) => !starter?.throttle);
  const unbounded = mapDefined(open, ({ starter }) => (starter?.kind === 'deployment' ? undefined : starter));
  const oneRun = maxBy(open, ({ held }) => held.peak)?.held.peak ?? 0;
  const cause = throttled > 0 ? 'throttle' : scheduled.length > 0 ? 'schedule' : 'once';
  return { ...load(constant + throttled + oneRun, cause, timed, unbounded.length > 0 ? unbounded : undefined), isUntimed };
}

/** Schedules that give different inputs, such as a full and an incremental load, are different jobs. The widest two may meet. */
function twoJobsOf(scheduled: readonly Run[]): number {
  const widestOf = (runs: readonly Run[]) => maxBy(runs, ({ held }) => held.peak);
  const first = widestOf(scheduled)!;
  const second = widestOf(scheduled.filter(({ workflow }) => workflow !== first.workflow));
  return second ? heaviestTogether([first, second].map(({ starter, held }) => ({ condition: starter!.condition, amount: held.peak }))).amount : 0;
}

export function onSchedule({ schedule, condition, count = 1 }: Starter, profile: Profile): TimedLoad[] {
  return profile.map(({ from, to, amount }) =>
    ({ schedule: schedule!, condition, amount: count * amount, after: from / 1000, seconds: (to - from) / 1000 }));
}

function untilTimeout({ profile, peak, milliseconds }: Held, workflow: Workflow): Profile {
  if (workflow.typical.of(workflow.plan).most < Infinity) return profile;
  const outlasting = Math.max(profile.at(-1)!.to - milliseconds, 0);
  const timeout = Math.min(workflow.longest, workflow.machine.timeout?.likely ?? Infinity);
  return [{ from: 0, to: timeout * 1000 + outlasting, amount: peak }];
}

export function atThrottle(profile: Profile, starter: Starter | undefined): number | undefined {
  const { throttle } = starter ?? {};
  return throttle && Math.max(atRate(profile, throttle.rate), times(throttle.burst, flattened(profile)[0]?.amount ?? 0));
}

/** Executions that start one after another are spread over the phases of a profile, and not all in its widest. */
function atRate(profile: Profile, perSecond: number): number {
  // The tolerance keeps 1500 s at one start a minute from being 25.000000000000004, and so 26.
  const held = (blocks: Profile) => sumOf(blocks, ({ from, to, amount }) => times(amount, Math.ceil(perSecond * (to - from) / 1000 * (1 - 1e-12))));
  return Math.min(held(profile), held(flattened(profile)));
}
