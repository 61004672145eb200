/** How much of one capacity an execution holds at once: a sequence takes the most, a Parallel the sum, and a Map multiplies. */
import { usual } from './amount';
import { combined, flattened, followedBy, millisecondsOf, peakOf, Profile, sum } from './profile';
import { ASSUMED_GLUE_SECONDS, workTime } from './time';
import { Measure, Part } from './traversal';
import { OPEN_MAP_RUNS, Workflow } from './workflow';
import { Resource } from '../../template/resource';
import { TYPES } from '../../template/types';
import { maxBy, NONE, sumOf, times } from '../../util/collections';
import { Capacity, isOnQueries, OPEN_EXECUTIONS } from '../facts/integrations';
import { Visit } from '../facts/plan';
import { blockOf } from '../graph/blocks';
import { backOff, mayMatch } from '../graph/retry';
import { isState, State } from '../graph/states';
import { awaitsWork } from '../graph/task';

export interface Held {
  /** With undeclared tasks at their assumed time. Work that is not awaited may outlast `milliseconds`. */
  readonly profile: Profile;
  readonly milliseconds: number;
  readonly peak: number;
  /** How many start side by side with no retry for throttling. */
  readonly exposed: number;
  /** Absent where every run fails. */
  readonly certain?: Certain;
  /** The outermost Maps behind `peak`. */
  readonly maps: readonly Visit[];
  /** A task behind it: one that is not awaited, or else one with no retry, where there is one. */
  readonly task?: Visit;
  /** The error with which the states around see a refusal. */
  readonly refusal?: string;
}

/** What holds on every run in which no state fails, where nothing retries, catches or tolerates a refusal. */
interface Certain {
  readonly peak: number;
  /** What is held before anything has taken time. Only this can be multiplied. */
  readonly atStart: number;
  readonly isInstant: boolean;
}

const INSTANT: Certain = { peak: 0, atStart: 0, isInstant: true };
const TAKES_TIME: Certain = { peak: 0, atStart: 0, isInstant: false };
export const IDLE: Held = { profile: NONE, milliseconds: 0, peak: 0, exposed: 0, certain: INSTANT, maps: NONE, task: undefined, refusal: undefined };
const FAILED: Held = { ...IDLE, certain: undefined };

export function heldAtOnce(workflow: Workflow, capacity: Capacity): Measure<Held> {
  return {
    nothing: IDLE,
    failure: FAILED,
    caught: FAILED,
    sequence,
    choice: either,
    parallel: (branches, visit) => together(branches, workflow.typical.ofVisit(visit).most < Infinity),
    map: (iterations, visit) => ofMap(iterations, visit, workflow, capacity),
    loop(lap, laps, { verdict }) {
      const { min, likely = verdict?.kind === 'counted' ? 0 : Infinity } = workflow.withinTimeout(laps);
      const certain = min > 0 ? lap.certain : lap.certain?.isInstant ? INSTANT : TAKES_TIME;
      const isCounted = likely > 0 && likely < Infinity && !verdict?.isTimedByWork;
      const repeated = inTurns(lap, likely, 1, isCounted ? likely : 1);
      // The lap on which an open loop is left comes after this, and stands for those before it unless their work piles up.
      return isCounted || repeated.peak > lap.peak ? lasting(repeated, repeated.milliseconds, certain) : lasting(IDLE, 0, certain);
    },
    state: (visit, inside) => guarded(visit.state, inside ?? ofLeaf(visit, workflow, capacity), capacity),
  };
}

function lasting({ profile, peak, exposed, maps, task, refusal }: Held, milliseconds: number, certain: Certain | undefined): Held {
  return { profile, milliseconds, peak, exposed, certain, maps, task, refusal };
}

/** Names what is behind a profile that several parts make. */
function merged(parts: readonly Held[], profile: Profile, milliseconds: number, exposed: number, certain: Certain | undefined): Held {
  const widest = maxBy(parts, ({ peak }) => peak) ?? IDLE;
  const notAwaited = parts.find(({ task }) => task?.call!.awaits === false);
  const { task, refusal } = notAwaited ?? maxBy([widest, ...parts], (part) => part.exposed)!;
  const peak = peakOf(profile);
  return { profile, milliseconds, peak, exposed: Math.min(exposed, peak), certain, maps: widest.maps, task, refusal };
}

function sequence(a: Held, b: Held): Held {
  if (a === IDLE || b === IDLE) return a === IDLE ? b : a;
  const milliseconds = a.milliseconds + b.milliseconds;
  const certain = a.certain && b.certain && certainInTurn(a.certain, b.certain);
  if (b.peak === 0) return lasting(a, milliseconds, certain);
  return merged([a, b], followedBy(a.profile, b.profile, a.milliseconds), milliseconds, Math.max(a.exposed, b.exposed), certain);
}

function certainInTurn(first: Certain, second: Certain): Certain {
  return first.isInstant ? second : second.peak > first.peak ? { ...first, peak: second.peak } : first;
}

function either(a: Held, b: Held): Held {
  const milliseconds = Math.max(a.milliseconds, b.milliseconds);
  const certain = a.certain && b.certain ? certainOfBoth(a.certain, b.certain) : a.certain ?? b.certain;
  if (a.peak === 0 || b.peak === 0) return lasting(a.peak === 0 ? b : a, milliseconds, certain);
  return merged([a, b], combined(a.profile, b.profile, Math.max), milliseconds, Math.max(a.exposed, b.exposed), certain);
}

function certainOfBoth(a: Certain, b: Certain): Certain {
  return { peak: Math.min(a.peak, b.peak), atStart: Math.min(a.atStart, b.atStart), isInstant: a.isInstant && b.isInstant };
}

/** Unless all their times are known, branches may be at their widest together. */
function together(branches: readonly Held[], isTimed: boolean): Held {
  const busy = branches.filter(({ peak }) => peak > 0);
  const summed = busy.reduce<Profile>((all, { profile }) => combined(all, profile, sum), NONE);
  const profile = isTimed || busy.length < 2 ? followedBy(NONE, summed, 0) : flattened(summed, sumOf(busy, ({ peak }) => peak));
  const milliseconds = branches.reduce((most, branch) => Math.max(most, branch.milliseconds), 0);
  const sure = branches.map(({ certain }) => certain);
  const certain = sure.every((one) => one !== undefined) ? certainSideBySide(sure, sumOf(sure, ({ atStart }) => atStart)) : undefined;
  const held = merged(busy, profile, milliseconds, sumOf(busy, ({ exposed }) => exposed), certain);
  return { ...held, maps: [...new Set(busy.flatMap(({ maps }) => maps))] };
}

function certainSideBySide(parts: readonly Certain[], atStart: number): Certain {
  return { peak: parts.reduce((most, { peak }) => Math.max(most, peak), atStart), atStart, isInstant: parts.every(({ isInstant }) => isInstant) };
}

/** `count` passes, `width` at a time. Work that outlasts its pass is still held during the next ones. */
function inTurns(pass: Held, count: number, width: number, turns: number): Held {
  const milliseconds = millisecondsOf(turns * pass.milliseconds / 1000);
  if (pass.peak === 0) return lasting(pass, milliseconds, pass.certain);
  const { from, to } = flattened(pass.profile)[0];
  const factor = Math.min(count, width * Math.ceil((to - from) / Math.max(pass.milliseconds, 1)));
  const peak = times(factor, pass.peak);
  const profile = count <= width
    ? pass.profile.map((block) => ({ from: block.from, to: block.to, amount: times(factor, block.amount) }))
    : flattened(pass.profile, peak, Math.max(milliseconds - pass.milliseconds, 0) + to);
  return { ...pass, profile, milliseconds, peak, exposed: times(Math.min(count, width), pass.exposed) };
}

function ofMap(iterations: readonly Part<Held>[], visit: Visit, workflow: Workflow, capacity: Capacity): Held {
  const { map, bodies } = visit.state;
  const width = workflow.concurrencyOf(visit).likely!;
  const isChild = capacity === OPEN_EXECUTIONS && map!.distributed && !bodies[0].express;
  const parts = isChild ? iterations.map(({ amount, count }) => ({ amount: holding(amount), count })) : iterations;
  const busy = parts.filter(({ amount }) => amount.peak > 0);
  const count = sumOf(busy, (part) => part.count.likely ?? Infinity);
  const turns = count < Infinity ? Math.ceil(count / width) : 1;
  const all = busy.length > 1 && turns === 1
    ? together(busy.map((part) => inTurns(part.amount, part.count.likely!, width, 1)), workflow.typical.ofVisit(visit).most < Infinity)
    : inTurns(busy.reduce((any, { amount }) => either(any, amount), FAILED), count, width, turns);

  const milliseconds = Math.max(all.milliseconds, millisecondsOf(usual(workflow.typical.ofVisit(visit))));
  const maps = all.peak > 0 && Math.min(count, width) > 1 ? [visit] : all.maps;
  const held = { ...all, milliseconds, maps, certain: certainOfMap(parts, visit, workflow.concurrencyOf(visit).min) };
  return capacity === OPEN_MAP_RUNS && map!.distributed ? holding(held) : held;
}

function certainOfMap(parts: readonly Part<Held>[], { state: { map }, fanOut }: Visit, width: number): Certain {
  if ([map!.toleratedCount, map!.toleratedPercentage].some((setting) => setting && setting.value !== 0)) return TAKES_TIME;
  const sure = parts.map(({ amount: { certain = TAKES_TIME }, count }) => (count.min > 0 || certain.isInstant ? certain : TAKES_TIME));
  const { min, max } = fanOut!.iterations;
  // Of several waves, the first may be made of the lightest iterations.
  const atStart = max <= width
    ? sumOf(parts.map(({ count }, index) => count.min * sure[index].atStart), Number)
    : times(Math.min(min, width), Math.min(...sure.map((part) => part.atStart)));
  return certainSideBySide(map!.distributed ? [...sure, TAKES_TIME] : sure, atStart);
}

/** `amount` more, for as long as `inner` lasts. */
export function holding(inner: Held, milliseconds = inner.milliseconds, amount = 1): Held {
  const profile = combined(inner.profile, [{ from: 0, to: Math.max(milliseconds, 1), amount }], sum);
  return { ...inner, profile, peak: peakOf(profile), milliseconds: Math.max(inner.milliseconds, 1) };
}

function ofLeaf(visit: Visit, workflow: Workflow, capacity: Capacity): Held {
  const { state, call, seconds } = visit;
  if (!call && (state.type !== 'Wait' || seconds?.max === 0)) return IDLE;
  const milliseconds = Math.max(millisecondsOf(usual(workflow.typical.ofVisit(visit))), 1);
  const child = call && workflow.childOf(call);
  const inChild = child?.holds.has(capacity) ? child.held(capacity) : IDLE;
  const isOwn = call?.holds.includes(capacity) ?? false;
  if (!isOwn && inChild.peak === 0) return lasting(IDLE, milliseconds, TAKES_TIME);

  const inner = isOwn ? holding(inChild, millisecondsOf(usual(workTime(visit, workflow))), call!.instances) : inChild;
  // Where a function runs the query, it is the function that Athena refuses, and what it does then is not in the templates.
  const isRefused = call!.refusal !== undefined && (call!.query !== undefined || !isOnQueries(capacity));
  const isCertain = awaitsWork(state.task) && (isRefused || !isOwn) && !call!.query?.uncertain && !state.task!.hasCredentials;
  const own = isOwn ? { peak: 1, atStart: 1 } : inChild.certain ?? TAKES_TIME;
  return {
    ...inner,
    // A child that is awaited is over when its task is, whatever time is declared for that.
    milliseconds: call!.awaits && !isOwn ? Math.max(milliseconds, inChild.milliseconds) : milliseconds,
    exposed: isOwn ? Number(isRefused) : inChild.exposed,
    certain: isCertain ? { peak: own.peak, atStart: own.atStart, isInstant: false } : TAKES_TIME,
    task: visit,
    refusal: isOwn ? call!.refusal : call!.awaits ? 'States.TaskFailed' : undefined,
  };
}

/** A retrier, or a catcher that names the refusal or leads back, absorbs it. Any other catcher only makes it uncertain. */
function guarded(state: State, held: Held, capacity: Capacity): Held {
  if (held.exposed === 0 || !held.refusal) return held;
  // A job refuses another run until one has ended, so a shorter retry is of no use.
  const isJob = capacity instanceof Resource && capacity.type === TYPES.job;
  const { isAbsorbed, isCaught } = handlingOf(state, held.refusal, isJob ? held.task!.seconds!.likely ?? ASSUMED_GLUE_SECONDS : 0);
  return isAbsorbed || isCaught ? { ...held, exposed: isAbsorbed ? 0 : held.exposed, certain: held.certain && TAKES_TIME } : held;
}

export function handlingOf(state: State, refusal: string, refusedSeconds = 0): { isAbsorbed: boolean; isCaught: boolean } {
  const retrier = state.retriers.find(({ errors }) => mayMatch(errors, refusal));
  const catcher = state.edges.find(({ catches }) => catches && mayMatch(catches, refusal));
  const leadsBack = catcher && isState(catcher.to) && blockOf(catcher.to) === blockOf(state);
  const isNamed = !refusal.startsWith('States.') && catcher?.catches!.includes(refusal);
  const outlasts = retrier && (retrier.isOpen || (retrier.attempts > 0 && backOff(retrier, retrier.attempts) >= refusedSeconds));
  return { isAbsorbed: Boolean(outlasts || leadsBack || isNamed), isCaught: catcher !== undefined };
}
