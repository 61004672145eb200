/** How fast an execution draws on one token bucket. */
import { Graph, State } from './graph';
import { longest, sumAt } from './paths';
import { WideMap } from './sizes';
import { ASSUMED_REQUEST_SECONDS, dispatchRate } from './time';
import type { Workflow } from './workflow';
import { rateQuotaId } from '../quotas/catalogue';
import { TokenBucket } from '../quotas/limits';
import { maxBy, sumOf, times } from '../util/collections';

export const TRANSITION_RATE = 'sfn.state-transition-rate';
const CALLBACK_RATE = 'sfn.send-task-success-rate';
/** A Distributed Map is chosen for many items, so one of unknown size is taken to keep its rate up. */
const ASSUMED_DISTRIBUTED_ITEMS = 10_000;

/** Calls that come close together, once. */
export interface Burst {
  readonly calls: number;
  readonly seconds: number;
  /** The Map behind it, with its width. */
  readonly source?: Source;
}

export interface Source extends WideMap {
  /** The calls a second that each of its concurrent iterations makes. */
  readonly slotRate: number;
  /** Where other branches call beside it: the part of all their calls that it makes. */
  readonly part?: number;
}

export interface Traffic {
  /** On the longest path, with each loop taken as often as its counter allows, or else once. */
  readonly calls: number;
  /** Calls a second for as long as its polling loops run. */
  readonly polling: number;
  readonly pollingSource?: Source;
  /** The hardest on the bucket. */
  readonly burst?: Burst;
}

const SILENT: Traffic = { calls: 0, polling: 0 };
const ONE_CALL: Traffic = { calls: 1, polling: 0 };
const NO_BUCKETS: readonly string[] = [];

export function startRateId(express: boolean | undefined): string {
  return express ? 'sfn.start-express-execution-rate' : 'sfn.start-execution-rate';
}

/** The rate quotas that one pass through a state draws on, beside the state transition. `express` is of the state machine that it starts. */
export function bucketsOf(state: State, express: boolean): readonly string[] {
  if (state.distributed) return ['sfn.start-map-run-rate'];
  if (!state.task) return NO_BUCKETS;
  const { service, action, pattern } = state.task;
  if (pattern === 'activity') return ['sfn.get-activity-task-rate', CALLBACK_RATE];
  const api = service === 'athena' || service === 'sfn' ? rateQuotaId(service, action) : service === 'http' && 'sfn.http-task-rate';
  const own = !api ? NO_BUCKETS : [api === startRateId(false) ? startRateId(express) : api];
  return pattern === 'token' ? [...own, CALLBACK_RATE] : own;
}

/** The rate that a burst asks of the bucket; 0 where the bucket absorbs it. */
export function pressureOf(burst: Burst | undefined, { size, refill }: TokenBucket): number {
  if (!burst || burst.calls <= size) return 0;
  const rate = burst.calls === Infinity ? Infinity : burst.calls / burst.seconds;
  return rate > refill && burst.calls <= size + refill * burst.seconds ? 0 : rate;
}

export function hardest(bursts: readonly (Burst | undefined)[], bucket: TokenBucket): Burst | undefined {
  const present = bursts.filter((burst) => burst !== undefined);
  if (present.length < 2) return present[0];
  const pressing = maxBy(present, (burst) => pressureOf(burst, bucket) || -Infinity);
  // Where the bucket absorbs them all, keep the one that would overflow it first if it were multiplied.
  return pressing ?? maxBy(present, ({ calls, seconds }) => calls / (bucket.size + bucket.refill * seconds));
}

/** The bursts of `width` runs of `body` that all start within `seconds`. */
export function sideBySide(body: Traffic, width: number, seconds = ASSUMED_REQUEST_SECONDS, source?: Source): (Burst | undefined)[] {
  const { burst } = body;
  return [
    { calls: width, seconds, source },
    burst && { calls: width * burst.calls, seconds: Math.max(burst.seconds, seconds), source: source ?? burst.source },
  ];
}

function ofMap(map: State, body: Traffic, { typical, sizes }: Workflow, bucket: TokenBucket): Traffic {
  const count = typical.iterations(map);
  if (body.calls === 0 || count === 0) return SILENT;
  const wide = sizes.wideMap(map);
  const slotRate = Math.max(body.calls / Math.max(typical.of(map.bodies[0]), ASSUMED_REQUEST_SECONDS), body.polling);
  const source = wide.width > 1 ? { state: map, width: wide.width, sized: wide.sized, slotRate } : undefined;
  const width = Math.min(wide.width, count);
  const items = map.distributed && sizes.fanOut(map).iterations.max === Infinity ? Math.max(count, ASSUMED_DISTRIBUTED_ITEMS) : count;
  return {
    calls: count * body.calls,
    polling: times(wide.width, body.polling),
    pollingSource: source ?? body.pollingSource,
    burst: hardest([
      { calls: items * body.calls, seconds: typical.ofMap(map, items), source: source ?? body.burst?.source },
      ...sideBySide(body, width, Math.max(width / dispatchRate(map), ASSUMED_REQUEST_SECONDS), source),
    ], bucket),
  };
}

export function trafficOf(workflow: Workflow, rateId: string, bucket: TokenBucket): Traffic {
  const { typical, children } = workflow;

  const ofGraph = (graph: Graph): Traffic => {
    const states = graph.states.map(ofState);
    if (states.every((traffic) => traffic === SILENT)) return SILENT;
    const stateCalls = states.map(({ calls }) => calls);
    const polls: Traffic[] = [];
    const counted: Burst[] = [];
    for (const component of graph.loops) {
      const { lap, seconds, counter } = workflow.loop(component);
      const lapCalls = sumAt(lap, stateCalls);
      const lapSeconds = Math.max(sumAt(lap, typical.ofStates(graph)), ASSUMED_REQUEST_SECONDS);
      if (seconds > 0) polls.push({ calls: 0, polling: lapCalls / lapSeconds || 0 });
      else if (counter?.laps) counted.push({ calls: counter.laps * lapCalls, seconds: counter.laps * lapSeconds });
    }
    const { polling, pollingSource } = maxBy(states.concat(polls), (traffic) => traffic.polling) ?? SILENT;
    const calls = longest(graph, { states: stateCalls, loop: workflow.withLaps(() => stateCalls) });
    return { calls, polling, pollingSource, burst: hardest(states.map(({ burst }) => burst).concat(counted), bucket) };
  };

  const ofState = (state: State): Traffic => {
    const child = children.get(state);
    const own = rateId === TRANSITION_RATE ? !state.graph.express : bucketsOf(state, workflow.startsExpress(state)).includes(rateId);
    const inner = state.bodies.length > 0 ? ofBodies(state) : child?.traffic.get(rateId) ?? SILENT;
    if (!own) return inner;
    return inner === SILENT ? ONE_CALL : { ...inner, calls: inner.calls + 1 };
  };

  const ofBodies = (state: State): Traffic => {
    const bodies = state.bodies.map(ofGraph);
    return state.type === 'Map' ? ofMap(state, bodies[0], workflow, bucket) : inParallel(bodies, typical.ofState(state), bucket);
  };

  return ofGraph(workflow.root);
}

function inParallel(branches: readonly Traffic[], seconds: number, bucket: TokenBucket): Traffic {
  const calls = sumOf(branches, (branch) => branch.calls);
  if (calls === 0) return SILENT;
  const bursts = branches.flatMap(({ burst }) => burst ?? []);
  return {
    calls,
    polling: sumOf(branches, (branch) => branch.polling),
    pollingSource: busiest(branches.map(({ polling, pollingSource }) => [polling, pollingSource])),
    burst: hardest([
      ...bursts,
      simultaneous(bursts),
      { calls, seconds: Math.max(seconds, ASSUMED_REQUEST_SECONDS) },
      { calls: branches.filter((branch) => branch.calls > 0).length, seconds: ASSUMED_REQUEST_SECONDS },
    ], bucket),
  };
}

/** Bursts that start together, for as long as all of them last. */
export function simultaneous(bursts: readonly Burst[]): Burst | undefined {
  const seconds = bursts.reduce((least, burst) => Math.min(least, burst.seconds), Infinity);
  const rateOf = (burst: Burst) => burst.calls / burst.seconds;
  if (bursts.length < 2) return bursts[0];
  return { calls: sumOf(bursts, rateOf) * seconds, seconds, source: busiest(bursts.map((burst) => [rateOf(burst), burst.source])) };
}

function busiest(rates: readonly (readonly [number, Source | undefined])[]): Source | undefined {
  const [most = 0, source] = maxBy(rates, ([rate]) => rate) ?? [];
  return source && { ...source, part: (source.part ?? 1) * most / sumOf(rates, ([rate]) => rate) };
}
