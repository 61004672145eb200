/** How fast an execution draws on one token bucket. */
import { Graph, State } from './graph';
import { sumAt } from './paths';
import { WideMap } from './sizes';
import { ASSUMED_REQUEST_SECONDS, dispatchRate } from './time';
import type { Workflow } from './workflow';
import { rateQuotaId } from '../quotas/catalogue';
import { TokenBucket } from '../quotas/limits';
import { maxBy, NONE, sumOf, times } from '../util/collections';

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

const SILENT: Traffic = { calls: 0, polling: 0, pollingSource: undefined, burst: undefined };
const ONE_CALL: Traffic = { ...SILENT, calls: 1 };

export function startRateId(express: boolean | undefined): string {
  return express ? 'sfn.start-express-execution-rate' : 'sfn.start-execution-rate';
}

/** The rate quotas that one pass through a state draws on, beside the state transition. */
export function bucketsOf(state: State, workflow: Workflow): readonly string[] {
  if (state.distributed) return ['sfn.start-map-run-rate'];
  if (!state.task) return NONE;
  const { service, action, pattern } = state.task;
  if (pattern === 'activity') return ['sfn.get-activity-task-rate', CALLBACK_RATE];
  const api = service === 'athena' || service === 'sfn' ? rateQuotaId(service, action) : service === 'http' && 'sfn.http-task-rate';
  const own = !api ? NONE : [api === startRateId(false) ? startRateId(workflow.startsExpress(state)) : api];
  return pattern === 'token' ? [...own, CALLBACK_RATE] : own;
}

/** The rate that a burst asks of the bucket; 0 where the bucket absorbs it. */
export function pressureOf(burst: Burst | undefined, { size, refill }: TokenBucket): number {
  if (!burst || burst.calls <= size) return 0;
  const rate = burst.calls === Infinity ? Infinity : burst.calls / burst.seconds;
  return rate > refill && burst.calls <= size + refill * burst.seconds ? 0 : rate;
}

/** Where the bucket absorbs them all, this is the one that would overflow it first if it were multiplied. */
export function hardest(bursts: readonly (Burst | undefined)[], bucket: TokenBucket): Burst | undefined {
  if (bursts.length < 2) return bursts[0];
  return maxBy(bursts, (burst) => (burst ? pressureOf(burst, bucket) || -(bucket.size + bucket.refill * burst.seconds) / burst.calls : -Infinity));
}

/** The hardest of `whole` and the bursts of `width` runs of `body` that all start within `seconds`. */
export function sideBySide(whole: Burst, { burst }: Traffic, width: number, bucket: TokenBucket, seconds = ASSUMED_REQUEST_SECONDS, source?: Source) {
  const inStep = burst && { calls: width * burst.calls, seconds: Math.max(burst.seconds, seconds), source: source ?? burst.source };
  const start = { calls: width, seconds, source };
  return hardest([whole, start, inStep], bucket);
}

function ofMap(map: State, body: Traffic, { typical, sizes }: Workflow, bucket: TokenBucket): Traffic {
  const count = typical.iterations(map);
  if (body.calls === 0 || count === 0) return SILENT;
  const wide = sizes.wideMap(map);
  const slotRate = Math.max(body.calls / Math.max(typical.of(map.bodies[0]), ASSUMED_REQUEST_SECONDS), body.polling);
  const source = wide.width > 1 ? { state: map, width: wide.width, sized: wide.sized, slotRate } : undefined;
  const width = Math.min(wide.width, count);
  const items = map.distributed && sizes.fanOut(map).iterations.max === Infinity ? Math.max(count, ASSUMED_DISTRIBUTED_ITEMS) : count;
  const whole = { calls: items * body.calls, seconds: typical.ofMap(map, items), source: source ?? body.burst?.source };
  return {
    calls: count * body.calls,
    polling: times(wide.width, body.polling),
    pollingSource: source ?? body.pollingSource,
    burst: sideBySide(whole, body, width, bucket, Math.max(width / dispatchRate(map), ASSUMED_REQUEST_SECONDS), source),
  };
}

export function trafficOf(workflow: Workflow, rateId: string, bucket: TokenBucket): Traffic {
  const { typical } = workflow;
  const isTransition = rateId === TRANSITION_RATE;

  const ofGraph = (graph: Graph): Traffic => {
    const bursts: Burst[] = [];
    let poller = SILENT;
    let isSilent = true;
    const calls = graph.states.map((state) => {
      const traffic = ofState(state);
      if (state.index === 0 || traffic.polling > poller.polling) poller = traffic;
      if (traffic.burst) bursts.push(traffic.burst);
      isSilent &&= traffic === SILENT;
      return traffic.calls;
    });
    if (isSilent) return SILENT;
    graph.loops.forEach((component) => {
      const { lap, seconds, counter } = workflow.loop(component);
      const lapCalls = sumAt(lap, calls);
      const lapSeconds = Math.max(sumAt(lap, typical.ofStates(graph)), ASSUMED_REQUEST_SECONDS);
      const polling = seconds > 0 ? lapCalls / lapSeconds : 0;
      if (polling > poller.polling) poller = { ...SILENT, polling };
      if (seconds <= 0 && counter?.laps) bursts.push({ calls: counter.laps * lapCalls, seconds: counter.laps * lapSeconds });
    });
    const { polling, pollingSource } = poller;
    return { calls: workflow.longest(graph, calls), polling, pollingSource, burst: hardest(bursts, bucket) };
  };

  const ofState = (state: State): Traffic => {
    const own = isTransition ? !state.graph.express : (state.task !== undefined || state.distributed) && bucketsOf(state, workflow).includes(rateId);
    const inner = state.task ? workflow.childOf(state)?.traffic.get(rateId) ?? SILENT : state.bodies.length > 0 ? ofBodies(state) : SILENT;
    if (!own) return inner;
    return inner === SILENT ? ONE_CALL : { ...inner, calls: inner.calls + 1 };
  };

  const ofBodies = (state: State): Traffic => (state.type === 'Map'
    ? ofMap(state, ofGraph(state.bodies[0]), workflow, bucket)
    : inParallel(state.bodies.map(ofGraph), typical.ofState(state), bucket));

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
