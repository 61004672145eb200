/** How long a run takes. The service's own overhead is left out. */
import { add, alongARun, Amount, fixed, repeat, retried, slowest, usual, ZERO } from './amount';
import { Measure, Part } from './traversal';
import { Workflow } from './workflow';
import { sumOf, times } from '../../util/collections';
import { exactly, Figure } from '../facts/figure';
import { Visit } from '../facts/plan';
import { backOff, Retrier } from '../graph/retry';
import { awaitsWork, calls } from '../graph/task';

/** What an undeclared task is taken to last, for rates and overlap alone. */
export const ASSUMED_REQUEST_SECONDS = 0.1;
export const ASSUMED_SLOW_SECONDS = 10;
/** A run of a Glue job must start its workers first, and holds the job all that time. */
export const ASSUMED_GLUE_SECONDS = 120;
/** Back-off in Express is a risk only where fewer retries than this fit. */
export const ENOUGH_RETRIES = 5;

/** Waits, declared and observed tasks, and back-off. */
export function knownTime(workflow: Workflow): Measure<Amount> {
  return alongARun({
    parallel: (branches) => branches.reduce(slowest, ZERO),
    map: (iterations, visit) => inWaves(iterations, visit, workflow.concurrencyOf(visit), 1),
    loop: (lap, { count }, { verdict }) => repeat(lap, verdict?.isTimedByWork ? { ...count, likely: 0 } : count),
    state(visit, inside) {
      const { retriers, graph } = visit.state;
      const once = inside ? { ...inside, floor: 0 } : ownTime(visit, workflow);
      if (retriers.length === 0) return once;
      const timeOf = (retrier: Retrier, attempts: number) =>
        (retrier.isForRefusals && !inside ? 0 : times(attempts, usual(once))) + backOff(retrier, attempts);
      const polling = sumOf(retriers, (one) => (one.polls ? timeOf(one, one.attempts) : 0));
      const counted = graph.express ? ENOUGH_RETRIES : Infinity;
      const likely = retriers.map((one) => (one.isRare || one.polls ? 0 : timeOf(one, Math.min(one.attempts, counted))));
      const most = sumOf(retriers, (one) => (one.isOpen ? Infinity : times(one.attempts, once.most) + backOff(one, one.attempts)));
      return retried(once, polling, likely.reduce((a, b) => Math.max(a, b), 0), most);
    },
  });
}

function ownTime({ state: { type, task }, seconds, timeout = Infinity, call }: Visit, workflow: Workflow): Amount {
  if (!call) return type !== 'Wait' ? ZERO : { ...fixed(seconds?.likely ?? 0, seconds?.max ?? Infinity), floor: seconds?.min ?? 0, least: seconds?.min ?? 0 };
  const child = call.awaits && seconds!.basis !== 'declared' ? workflow.childOf(call) : undefined;
  const inChild = child?.seconds.of(child.plan);
  // A child may send its task token back long before it ends, and a request ends before the work that it starts.
  const least = inChild && task!.pattern !== 'token' && inChild.least < Infinity ? inChild.least : call.isSlow && !awaitsWork(task) ? 0 : seconds!.min;
  const likely = Math.max(call.awaits ? seconds!.likely ?? 0 : 0, inChild ? usual(inChild) : 0);
  const most = Math.min(seconds!.max, timeout, child && task!.pattern !== 'token' ? child.longest : Infinity);
  return { ...fixed(likely, Math.max(most, likely)), floor: 0, least: Math.min(least, likely, timeout) };
}

/** With undeclared tasks at their assumed time, and nothing retried. `most` is finite where no slow work is assumed. */
export function typicalTime(workflow: Workflow): Measure<Amount> {
  return alongARun({
    parallel: (branches) => branches.reduce(slowest, ZERO),
    map(iterations, visit) {
      const concurrency = workflow.concurrencyOf(visit);
      const assumed = visit.state.map!.distributed ? concurrency.likely! : 1;
      const paced = iterations.map(({ amount, count }) => ({ amount: slowest(amount, fixed(ASSUMED_REQUEST_SECONDS)), count }));
      const waves = inWaves(paced, visit, exactly(concurrency.likely!), assumed);
      return slowest(waves, fixed((visit.fanOut!.iterations.likely ?? assumed) / workflow.dispatchRateOf(visit)));
    },
    // The time of a query that is polled by hand is that of the task which starts it.
    loop: (lap, laps, { verdict }) => (verdict?.isTimedByWork
      || (verdict?.kind === 'poll' && verdict.lap.some(({ state }) => calls(state.task, 'athena', 'getQueryExecution')))
      ? ZERO
      : repeat(lap, workflow.withinTimeout(laps))),
    state(visit, inside) {
      const { call, seconds, state } = visit;
      if (inside || !call) return inside ?? (state.type === 'Wait' ? fixed(seconds?.likely ?? 0, seconds?.likely ?? Infinity) : ZERO);
      return call.awaits ? workTime(visit, workflow) : fixed(ASSUMED_REQUEST_SECONDS);
    },
  });
}

/** How long the work of a task typically lasts, whether or not the task waits for it. */
export function workTime({ state, call, seconds: known }: Visit, workflow: Workflow): Amount {
  if (known!.likely !== undefined) return fixed(known!.likely);
  if (calls(state.task, 'glue', 'startJobRun')) return fixed(ASSUMED_GLUE_SECONDS, Infinity);
  const child = workflow.childOf(call!);
  if (!child) return call!.isSlow ? fixed(ASSUMED_SLOW_SECONDS, Infinity) : fixed(ASSUMED_REQUEST_SECONDS);
  const inChild = child.typical.of(child.plan);
  const seconds = Math.max(usual(inChild), state.task!.pattern === 'request' ? ASSUMED_REQUEST_SECONDS : ASSUMED_SLOW_SECONDS);
  return fixed(seconds, Math.max(inChild.most, seconds));
}

/** Iterations that are alike run in waves. Others share the slots, and the slowest may come last. */
function inWaves(iterations: readonly Part<Amount>[], { state }: Visit, width: Figure, assumed: number): Amount {
  // A Distributed Map may tolerate children that fail.
  const parts = iterations.map(({ amount, count }) =>
    ({ count, amount: state.map!.distributed && amount.least === Infinity ? { ...amount, least: 0 } : amount }));
  const shared = ({ min, max, likely, basis }: Figure, round: (waves: number) => number): Figure =>
    ({ min: round(min / width.max), max: round(max / width.min), likely: round((likely ?? Math.max(min, assumed)) / width.likely!), basis });
  if (parts.length === 1) return repeat(parts[0].amount, shared(parts[0].count, Math.ceil));

  const longest = parts.map(({ amount }) => amount).reduce(slowest, ZERO);
  if (sumOf(parts, ({ count }) => count.max) <= width.min) return longest;
  const spread = parts.reduce((sum, { amount, count }) => add(sum, repeat(amount, shared(count, Number))), ZERO);
  return slowest(longest, add(spread, repeat(longest, { ...width, min: 0, max: 1 - 1 / width.max, likely: 1 - 1 / width.likely! })));
}
