/** How far each state can grow before an execution meets a limit. */
import { Graph, State } from './graph';
import { EXECUTION_EVENTS, ITERATION_EVENTS } from './history';
import { Loop } from './loops';
import { knownCount } from './measure';
import { longestThrough, successors } from './paths';
import type { Workflow } from './workflow';
import { quotaById } from '../quotas/catalogue';
import { maxBy, sumOf } from '../util/collections';
import { stringsIn } from '../util/json';

export interface MapCeiling {
  readonly state: State;
  /** The most items that keep the history within its limit when nothing is retried. */
  readonly items: number;
  /** What the Map adds to the history at its known size. */
  readonly events: number;
}

export interface LoopCeiling {
  readonly loop: Loop;
  /** The most laps that keep the history within its limit. */
  readonly laps: number;
}

export interface HistoryCeilings {
  readonly maps: MapCeiling[];
  readonly loops: LoopCeiling[];
  /** The polling loop that uses the history up soonest, counting the others that run beside it. */
  readonly soonest?: { readonly loop: Loop; readonly seconds: number };
}

/** For one Standard execution: the definition, or the body of a Distributed Map. */
export function historyCeilings(workflow: Workflow, execution: Graph, limit: number): HistoryCeilings {
  const { events, sizes } = workflow;
  const plain = (state: State) => events.ofState(state).plain;
  const maps: MapCeiling[] = [];
  const loops: LoopCeiling[] = [];

  /** `outside` events come from the rest of the run, which passes `copies` times through `graph`. Returns its fastest poll. */
  const visit = (graph: Graph, outside: number, copies: number): Poll | undefined => {
    const cycles = graph.components.filter(({ cyclic }) => cyclic);
    const nested = graph.states.filter((state) => state.bodies.length > 0 && !state.distributed);
    if (copies === 0 || cycles.length + nested.length === 0) return undefined;
    const through = longestThrough(graph, { state: plain, transitions: successors });
    const spare = (state: State) => limit - outside - copies * through[state.index];

    const polls = cycles.flatMap((component): Poll[] => {
      const loop = workflow.loop(component);
      const lapEvents = sumOf(loop.lap, plain);
      const room = spare(loop.lap[0]);
      loops.push({ loop, laps: atLeastZero(1 + Math.floor(room / (copies * lapEvents))) });
      return loop.wait && !loop.counter ? [{ loop, room, eventsPerSecond: lapEvents / loop.seconds }] : [];
    });
    for (const state of nested) {
      const fanOut = state.type === 'Map' ? sizes.fanOut(state) : undefined;
      const inner = copies * (fanOut ? knownCount(fanOut.iterations) : 1);
      if (fanOut) {
        const perItem = events.of(state.bodies[0]).plain + ITERATION_EVENTS;
        const items = atLeastZero(knownCount(fanOut.iterations) + Math.floor(spare(state) / (copies * perItem)));
        maps.push({ state, items, events: inner * perItem });
      }
      const inside = state.bodies.flatMap((body) => visit(body, limit - spare(state) - inner * events.of(body).plain, inner) ?? []);
      const fastest = maxBy(inside, (poll) => poll.eventsPerSecond);
      if (fastest) polls.push({ ...fastest, eventsPerSecond: sumOf(inside, (poll) => poll.eventsPerSecond) * Math.max(fanOut?.width.min ?? 1, 1) });
    }
    return maxBy(polls, (poll) => poll.eventsPerSecond);
  };

  const poll = visit(execution, EXECUTION_EVENTS, 1);
  return { maps, loops, soonest: poll && { loop: poll.loop, seconds: atLeastZero(poll.room / poll.eventsPerSecond) } };
}

interface Poll {
  readonly loop: Loop;
  readonly room: number;
  readonly eventsPerSecond: number;
}

/** Also turns the NaN of an overflowed count into 0. */
function atLeastZero(value: number): number {
  return value > 0 ? value : 0;
}

/** Whether a Map passes the list of its results on. */
export function keepsResults({ raw, jsonata }: State): boolean {
  if (raw.ResultWriter !== undefined) return false;
  if (!jsonata) return raw.ResultPath !== null && raw.OutputPath !== null;
  return raw.Output === undefined || stringsIn([raw.Output, raw.Assign ?? null]).some((text) => text.includes('$states.result'));
}

/** The bytes that each iteration of a Map may return, where the Map keeps its results and its size is known. */
export function bytesPerItem(workflow: Workflow, map: State): number | undefined {
  const { max } = workflow.sizes.fanOut(map).iterations;
  return keepsResults(map) && max > 0 && max < Infinity ? Math.floor(quotaById('sfn.payload-bytes').value / max) : undefined;
}

/** The polling loops that no counter ends, in the execution that `graph` starts. */
export function endlessPolls(workflow: Workflow, graph: Graph): Loop[] {
  const own = graph.components.filter(({ cyclic }) => cyclic).map((component) => workflow.loop(component));
  const inner = graph.states.flatMap((state) => (state.distributed ? [] : state.bodies)).flatMap((body) => endlessPolls(workflow, body));
  return [...own.filter((loop) => loop.wait && !loop.counter), ...inner];
}
