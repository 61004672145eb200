/** What an execution holds open at once: a sequence takes the maximum, a Parallel the sum, and a Map multiplies. */
import { Graph, State } from './graph';
import { cheapest, longest } from './paths';
import { retriesThrottling } from './queries';
import { WideMap } from './sizes';
import { QueryKind } from './sql';
import { awaitsWork, calls } from './task';
import { ASSUMED_AWAITED_SECONDS, awaitsChild } from './time';
import type { Workflow } from './workflow';
import { maxBy, NONE, sumOf, times } from '../util/collections';

/** `queries` is DML and DDL together. */
export type Held = QueryKind | 'queries' | 'executions' | 'mapRuns';

export interface Occupancy {
  /** The most that is awaited at once. */
  readonly awaited: number;
  /** What is started and not awaited, and so may all be open together. */
  readonly detached: number;
  /** The part of `awaited` with no retry for throttling. */
  readonly exposed: number;
  /** The part of `exposed` that rests on known counts alone. */
  readonly certain: number;
  /** The part of `certain` that no Choice avoids. Only this can be multiplied. */
  readonly unavoidable: number;
  /** For how long anything is held, with assumed task times. */
  readonly seconds: number;
  /** The outermost Maps behind `awaited`. */
  readonly maps: readonly WideMap[];
  /** What `awaited` is made of. Absent for a lone task. */
  readonly parts?: Parts;
  /** A task behind it: one that is not awaited, or else one with no retry, where there is one. */
  readonly task?: State;
}

export type Parts =
  | { readonly kind: 'sequence' | 'parallel'; readonly of: readonly Occupancy[] }
  | { readonly kind: 'map'; readonly map: WideMap; readonly perIteration: number; readonly body: Occupancy };

export const IDLE: Occupancy = {
  awaited: 0, detached: 0, exposed: 0, certain: 0, unavoidable: 0, seconds: 0, maps: NONE, parts: undefined, task: undefined,
};

export function peakOf({ awaited, detached }: Occupancy): number {
  return awaited + detached;
}

export function occupancyOf(workflow: Workflow, held: Held): Occupancy {
  const polled: Set<State>[] = [];

  const ofGraph = (graph: Graph): Occupancy => {
    const states = graph.states.map(ofState);
    const busy = states.filter((occupancy) => occupancy !== IDLE);
    if (busy.length === 0) return IDLE;

    const widest = maxBy(busy, ({ awaited }) => awaited)!;
    const surest = maxBy(busy, ({ certain }) => certain)!;
    const mostExposed = maxBy(busy, ({ exposed }) => exposed)!;
    const piling = busy.find(({ detached }) => detached > 0);
    const unavoidable = surest.certain === 0 ? 0 : cheapest(graph, {
      step: ({ from, caught }, rest) => (caught ? Infinity : Math.max(states[from.index].unavoidable, rest)),
      end: (state) => (state.ends || state.type === 'Fail' ? states[state.index].unavoidable : Infinity),
    });
    return {
      awaited: widest.awaited,
      detached: !piling ? 0 : longest(graph, {
        states: states.map(({ detached }) => detached),
        loop: (component, once) => {
          const loop = workflow.loop(component);
          // What a loop starts between waits has time to end.
          return times(once, loop.seconds > 0 ? 1 : loop.counter?.laps ?? Infinity);
        },
      }),
      exposed: mostExposed.exposed,
      certain: surest.certain,
      unavoidable: unavoidable < Infinity ? unavoidable : 0,
      seconds: workflow.longest(graph, states.map(({ seconds }) => seconds)),
      parts: busy.length === 1 ? busy[0].parts : { kind: 'sequence', of: busy },
      maps: (surest.certain === widest.awaited ? surest : widest).maps,
      task: (piling ?? mostExposed).task,
    };
  };

  const ofState = (state: State): Occupancy => {
    const own = state.task ? ofTask(state) : state.bodies.length > 0 ? ofBodies(state) : IDLE;
    if (own === IDLE || peakOf(own) === 0) return IDLE;
    // What a state starts may outlast it.
    const seconds = state.type === 'Parallel' ? own.seconds : Math.max(workflow.typical.ofState(state), own.seconds);
    return retriesThrottling(state) ? { ...own, seconds, exposed: 0, certain: 0, unavoidable: 0 } : { ...own, seconds };
  };

  const ofBodies = (state: State): Occupancy => {
    if (state.type === 'Parallel') return together(state.bodies.map(ofGraph));
    const body = ofGraph(state.bodies[0]);
    const { width, iterations, endsShort } = workflow.sizes.fanOut(state);
    const isChild = held === 'executions' && state.distributed && !state.bodies[0].express;
    const perIteration = body.awaited + Number(isChild);
    const share = times(width.max, perIteration);
    // A Map inside is narrower in the last, short batch.
    const hasShortOne = endsShort && body.maps.length > 0 && width.min > 1 && width.min === iterations.min;
    const unavoidable = times(width.min - Number(hasShortOne ?? false), body.unavoidable);
    const map = workflow.sizes.wideMap(state);
    const parts: Parts = { kind: 'map', map, perIteration, body };
    return {
      awaited: share + Number(held === 'mapRuns' && state.distributed),
      detached: times(iterations.max, body.detached),
      exposed: times(width.max, body.exposed),
      certain: Math.max(unavoidable, iterations.max > 0 ? body.certain : 0),
      unavoidable,
      seconds: body.seconds,
      maps: width.max > 1 && share > 0 ? [map] : body.maps,
      parts,
      task: body.task,
    };
  };

  const ofTask = (state: State): Occupancy => {
    const { query } = state;
    if (query && !query.reserved && (held === 'queries' || held === query.kind)) {
      const certain = Number(awaitsWork(state) && !query.uncertain);
      const awaited = Number(awaitsWork(state) || (polled[state.graph.id] ??= polledStates(state.graph)).has(state));
      const seconds = workflow.sizes.seconds(state) ?? ASSUMED_AWAITED_SECONDS;
      return { awaited, detached: 1 - awaited, exposed: 1, certain, unavoidable: certain, seconds, maps: NONE, parts: undefined, task: state };
    }
    if (state.task!.service !== 'sfn') return IDLE;
    const child = workflow.childOf(state);
    const isOpen = held === 'executions' && calls(state, 'sfn', 'startExecution') && !workflow.startsExpress(state);
    const inner = child?.occupancy(held) ?? IDLE;
    if (!isOpen && inner === IDLE) return IDLE;
    const awaited = inner.awaited + Number(isOpen);
    if (awaitsChild(state)) return { ...inner, awaited, parts: { kind: 'parallel', of: [inner] }, task: state };
    const seconds = isOpen && child ? child.typical.of(child.root) : inner.seconds;
    return { ...IDLE, detached: awaited + inner.detached, seconds, exposed: inner.exposed, task: state };
  };

  return ofGraph(workflow.root);
}

function together(branches: readonly Occupancy[]): Occupancy {
  const unavoidable = sumOf(branches, (branch) => branch.unavoidable);
  return {
    awaited: sumOf(branches, (branch) => branch.awaited),
    detached: sumOf(branches, (branch) => branch.detached),
    exposed: sumOf(branches, (branch) => branch.exposed),
    certain: branches.reduce((most, branch) => Math.max(most, unavoidable - branch.unavoidable + branch.certain), 0),
    unavoidable,
    seconds: branches.reduce((most, branch) => Math.max(most, branch.seconds), 0),
    maps: branches.flatMap((branch) => branch.maps),
    parts: { kind: 'parallel', of: branches },
    task: (branches.find(({ detached }) => detached > 0) ?? maxBy(branches, (branch) => branch.exposed))?.task,
  };
}

/** The states that lead to a poll of Athena, or of anything else: a query started there is awaited by hand. */
function polledStates(graph: Graph): Set<State> {
  const polled = new Set<State>();
  for (const { states, cyclic } of graph.components) {
    const has = (action: string, other?: string) => states.some((state) => calls(state, 'athena', action, other));
    const polls = has('getQueryExecution', 'batchGetQueryExecution')
      || (cyclic && states.some(({ type }) => type === 'Wait') && !has('startQueryExecution'));
    if (polls || states.some((state) => state.transitions.some(({ to }) => polled.has(to)))) states.forEach((state) => polled.add(state));
  }
  return polled;
}
