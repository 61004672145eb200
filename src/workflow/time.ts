import { Graph, State } from './graph';
import { add, Amount, exactly, knownCount, larger, Measure, NOTHING, repeated, retries } from './measure';
import { longest } from './paths';
import { awaitsWork, calls } from './task';
import type { Workflow } from './workflow';
import { quotaById } from '../quotas/catalogue';
import { times } from '../util/collections';

/** What an undeclared task is taken to last, for rates alone. */
export const ASSUMED_REQUEST_SECONDS = 0.1;
export const ASSUMED_AWAITED_SECONDS = 10;

/** Seconds of waits, declared tasks and back-off. The service's own overhead is left out. */
export function secondsOf(workflow: Workflow): Measure {
  return new Measure(workflow, (state, seconds) => {
    const attempt = attemptSeconds(state, seconds, workflow);
    const { most, likelyDelay, mostDelay } = state.retries;
    return most === 0 ? attempt : add(attempt, add(retries(state, attempt), { min: 0, plain: 0, worst: likelyDelay, max: mostDelay }));
  });
}

function attemptSeconds(state: State, seconds: Measure, workflow: Workflow): Amount {
  const { sizes } = workflow;
  if (state.type === 'Parallel') return state.bodies.reduce((slowest, body) => larger(slowest, seconds.of(body)), NOTHING);
  if (state.type === 'Map') {
    const body = seconds.of(state.bodies[0]);
    const { waves, endsShort } = sizes.fanOut(state);
    // The body's time is that of a full batch.
    const fewest = endsShort && waves.min > 1 ? waves.min - 1 : waves.min;
    // A Distributed Map may tolerate children that fail.
    const wave = state.distributed && body.min === Infinity ? { ...body, min: 0 } : body;
    return repeated(wave, { min: fewest, max: waves.max }, likelyWaves(state, workflow));
  }
  const known = sizes.seconds(state);
  if (known !== undefined) return known === 0 ? NOTHING : exactly(known);

  const child = awaitedChild(state, workflow);
  const childSeconds = child?.seconds.of(child.root);
  const likely = sizes.likelySeconds(state) ?? childSeconds?.plain ?? 0;
  return {
    // A child may send its task token back long before it ends.
    min: childSeconds && childSeconds.min < Infinity && state.task?.pattern !== 'token' ? childSeconds.min : 0,
    plain: likely,
    worst: likely,
    max: Math.max(sizes.number(state, 'TimeoutSeconds') ?? Infinity, likely),
  };
}

/** The rounds that a Map takes at its known size and likely concurrency. */
export function likelyWaves(map: State, { sizes }: Workflow): number {
  const { iterations, concurrency } = sizes.fanOut(map);
  return Math.ceil(knownCount(iterations) / concurrency);
}

export function awaitsChild(state: State): boolean {
  return calls(state, 'sfn', 'startSyncExecution') || (calls(state, 'sfn', 'startExecution') && awaitsWork(state));
}

function awaitedChild(state: State, { children }: Workflow): Workflow | undefined {
  return children.has(state) && awaitsChild(state) ? children.get(state) : undefined;
}

/** The iterations that a Map can start each second. */
export function dispatchRate({ distributed, bodies }: State): number {
  return distributed ? quotaById(bodies[0].express ? 'sfn.express-child-dispatch' : 'sfn.standard-child-dispatch').value : Infinity;
}

/** How long states take when undeclared tasks take their assumed time. */
export class TypicalTime {
  private readonly graphs = new Map<Graph, { total: number; states: number[] }>();

  constructor(private readonly workflow: Workflow) {}

  public of(graph: Graph): number {
    return this.timed(graph).total;
  }

  public ofState(state: State): number {
    return this.timed(state.graph).states[state.index];
  }

  private timed(graph: Graph) {
    let timed = this.graphs.get(graph);
    if (!timed) {
      const states = graph.states.map((state) => this.secondsOf(state));
      const state = ({ index }: State) => states[index];
      this.graphs.set(graph, timed = { total: longest(graph, { state, loop: this.workflow.withLaps(state) }), states });
    }
    return timed;
  }

  private secondsOf(state: State): number {
    const { sizes } = this.workflow;
    if (state.type === 'Map') return this.ofMap(state, this.iterations(state));
    if (state.type === 'Parallel') return state.bodies.reduce((slowest, body) => Math.max(slowest, this.of(body)), 0);
    const known = sizes.likelySeconds(state);
    if (known !== undefined || !state.task) return known ?? 0;
    const child = awaitedChild(state, this.workflow);
    return Math.max(awaitsWork(state) ? ASSUMED_AWAITED_SECONDS : ASSUMED_REQUEST_SECONDS, child?.typical.of(child.root) ?? 0);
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
