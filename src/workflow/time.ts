import { Graph, State } from './graph';
import { exactly, knownCount, Measure, repeated, Run } from './measure';
import { retryCount, retryDelay } from './retry';
import { awaitsWork, calls } from './task';
import type { Workflow } from './workflow';
import { quotaById } from '../quotas/catalogue';
import { times } from '../util/collections';

/** What an undeclared task is taken to last, for rates alone. */
export const ASSUMED_REQUEST_SECONDS = 0.1;
export const ASSUMED_AWAITED_SECONDS = 10;

/** Seconds of waits, declared tasks and back-off. The service's own overhead is left out. */
export function secondsOf(state: State, run: Run, workflow: Workflow): number {
  const attempt = attemptSeconds(state, run, workflow);
  const retries = retryCount(state, run);
  return retries === 0 ? attempt : attempt + (times(retries, attempt) + retryDelay(state, run, workflow.machine.resource.stack.references));
}

function attemptSeconds(state: State, run: Run, workflow: Workflow): number {
  const { type } = state;
  if (type === 'Map') return mapSeconds(state, run, workflow);
  if (type === 'Parallel') return state.bodies.reduce((slowest, body) => Math.max(slowest, workflow.seconds.of(body, run)), 0);
  if (type !== 'Task' && type !== 'Wait') return 0;
  const { sizes } = workflow;
  const known = sizes.seconds(state);
  if (known !== undefined) return exactly(known, run);

  const child = awaitedChild(state, workflow);
  if (run === 'min') {
    // A child may send its task token back long before it ends.
    const least = child && state.task?.pattern !== 'token' ? child.seconds.of(child.root, run) : 0;
    return least < Infinity ? least : 0;
  }
  const likely = (type === 'Wait' ? sizes.likelySeconds(state) : child?.seconds.of(child.root, 'plain')) ?? 0;
  return run === 'max' ? Math.max(sizes.number(state, 'TimeoutSeconds') ?? Infinity, likely) : likely;
}

function mapSeconds(map: State, run: Run, workflow: Workflow): number {
  const body = workflow.seconds.of(map.bodies[0], run);
  // A Distributed Map may tolerate children that fail.
  if (run === 'min' && map.distributed && body === Infinity) return 0;
  const { waves, endsShort } = workflow.sizes.fanOut(map);
  // The body's time is that of a full batch.
  const fewest = endsShort && waves.min > 1 ? waves.min - 1 : waves.min;
  return repeated(body, run, { min: fewest, max: waves.max }, likelyWaves(map, workflow));
}

/** The rounds that a Map takes at its known size and likely concurrency. */
export function likelyWaves(map: State, { sizes }: Workflow): number {
  const { iterations, concurrency } = sizes.fanOut(map);
  return Math.ceil(knownCount(iterations) / concurrency);
}

export function awaitsChild(state: State): boolean {
  return calls(state, 'sfn', 'startSyncExecution') || (calls(state, 'sfn', 'startExecution') && awaitsWork(state));
}

function awaitedChild(state: State, workflow: Workflow): Workflow | undefined {
  return state.task?.service === 'sfn' && awaitsChild(state) ? workflow.childOf(state) : undefined;
}

/** The iterations that a Map can start each second. */
export function dispatchRate({ distributed, bodies }: State): number {
  return distributed ? quotaById(bodies[0].express ? 'sfn.express-child-dispatch' : 'sfn.standard-child-dispatch').value : Infinity;
}

/** How long states take when undeclared tasks take their assumed time. */
export class TypicalTime {
  /** The same on every run. `worst` is the one that follows catchers. */
  private readonly measure: Measure;

  constructor(private readonly workflow: Workflow) {
    this.measure = new Measure(workflow, (state) => this.secondsOf(state));
  }

  public of(graph: Graph): number {
    return this.measure.of(graph, 'worst');
  }

  /** By `State.index`. */
  public ofStates(graph: Graph): readonly number[] {
    return this.measure.ofStates(graph, 'worst');
  }

  public ofState(state: State): number {
    return this.measure.ofState(state, 'worst');
  }

  private secondsOf(state: State): number {
    const { type, task } = state;
    if (type === 'Map') return this.ofMap(state, this.iterations(state));
    if (type === 'Parallel') return state.bodies.reduce((slowest, body) => Math.max(slowest, this.of(body)), 0);
    if (!task) return type === 'Wait' ? this.workflow.sizes.likelySeconds(state) ?? 0 : 0;
    const declared = this.workflow.sizes.seconds(state);
    if (declared !== undefined) return declared;
    const assumed = awaitsWork(state) ? ASSUMED_AWAITED_SECONDS : ASSUMED_REQUEST_SECONDS;
    const child = awaitedChild(state, this.workflow);
    return child ? Math.max(assumed, child.typical.of(child.root)) : assumed;
  }

  public ofMap(map: State, iterations: number): number {
    const waves = Math.ceil(iterations / this.workflow.sizes.fanOut(map).concurrency);
    return Math.max(times(waves, Math.max(this.of(map.bodies[0]), ASSUMED_REQUEST_SECONDS)), iterations / dispatchRate(map));
  }

  /** Where the size is unknown: one item for an Inline Map, and one wave for a Distributed Map. */
  public iterations(map: State): number {
    const { iterations, width } = this.workflow.sizes.fanOut(map);
    return Math.max(knownCount(iterations), map.distributed ? width.max : 0);
  }
}
