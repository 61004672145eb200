/** How far each state can grow before an execution meets a limit. */
import { Graph, State } from './graph';
import { EXECUTION_EVENTS, ITERATION_EVENTS } from './history';
import { Loop } from './loops';
import { knownCount } from './measure';
import { longestThrough, sumAt } from './paths';
import { retryCount } from './retry';
import type { Workflow } from './workflow';
import { quotaById } from '../quotas/catalogue';
import { mapDefined, maxBy, sumOf } from '../util/collections';
import { isObject, stringsIn } from '../util/json';

export interface MapCeiling {
  readonly state: State;
  /** The most items that keep the history within its limit. */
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
  readonly soonest?: Poll;
}

interface Poll {
  readonly loop: Loop;
  /** The events that the rest of the run leaves. */
  readonly room: number;
  readonly eventsPerSecond: number;
  /** Of all the loops that run side by side. */
  readonly eventsPerLap: number;
  /** Whether those are different loops. */
  readonly several: boolean;
}

/** For one Standard execution: the definition, or the body of a Distributed Map. */
export function historyCeilings(workflow: Workflow, execution: Graph, limit: number, run: 'plain' | 'worst' = 'plain'): HistoryCeilings {
  const { events, sizes } = workflow;
  const maps: MapCeiling[] = [];
  const loops: LoopCeiling[] = [];

  /** `outside` events come from the rest of the run, which passes `copies` times through `graph`. Returns its soonest poll. */
  const visit = (graph: Graph, outside: number, copies: number): Poll | undefined => {
    const nested = graph.states.filter((state) => state.bodies.length > 0 && !state.distributed);
    if (copies === 0 || graph.loops.length + nested.length === 0) return undefined;
    const plain = events.ofStates(graph, 'plain');
    const through = longestThrough(graph, {
      states: events.ofStates(graph, run),
      loop: (component, once) => workflow.withLaps(component, once, () => plain),
      withoutCatchers: run === 'plain',
    });
    const spare = (state: State) => limit - outside - copies * through[state.index];

    const laps: number[] = [];
    const polls = mapDefined(graph.loops, (component): Poll | undefined => {
      const loop = workflow.loop(component);
      const counted = loop.counter?.laps ?? 1;
      if (counted !== 1) loop.lap.forEach(({ index }) => laps[index] = counted);
      const eventsPerLap = sumAt(loop.lap, plain);
      const room = spare(loop.lap[0]);
      loops.push({ loop, laps: atLeastZero(counted + Math.floor(room / (copies * eventsPerLap))) });
      return loop.wait && !loop.counter ? { loop, room, eventsPerLap, eventsPerSecond: eventsPerLap / loop.seconds, several: false } : undefined;
    });
    nested.forEach((state) => {
      const fanOut = state.type === 'Map' ? sizes.fanOut(state) : undefined;
      const passes = copies * ((laps[state.index] ?? 1) + retryCount(state, run));
      const inner = passes * (fanOut ? knownCount(fanOut.iterations) : 1);
      if (fanOut) {
        const perItem = events.of(state.bodies[0], run) + ITERATION_EVENTS;
        const items = atLeastZero(knownCount(fanOut.iterations) + Math.floor(spare(state) / (passes * perItem)));
        maps.push({ state, items, events: inner * perItem });
      }
      const inside = mapDefined(state.bodies, (body) => visit(body, limit - spare(state) - inner * events.of(body, run), inner));
      const fastest = maxBy(inside, (poll) => poll.eventsPerSecond);
      if (!fastest) return;
      const together = (part: 'eventsPerSecond' | 'eventsPerLap') => sumOf(inside, (poll) => poll[part]) * Math.max(fanOut?.width.min ?? 1, 1);
      const several = fastest.several || inside.length > 1;
      const poll = { ...fastest, eventsPerSecond: together('eventsPerSecond'), eventsPerLap: together('eventsPerLap'), several };
      if (lastsFor(poll) < deadlineOf(state, workflow)) polls.push(poll);
    });
    return maxBy(polls, (poll) => -lastsFor(poll));
  };

  const poll = visit(execution, EXECUTION_EVENTS, 1);
  return { maps, loops, soonest: poll };
}

/** The seconds after which a polling loop has filled the history. */
export function lastsFor({ room, eventsPerSecond }: Poll): number {
  return atLeastZero(room / eventsPerSecond);
}

/** A branch that always fails ends its Parallel, which is how authors give the other branches a timeout. */
function deadlineOf({ type, bodies }: State, { seconds }: Workflow): number {
  const failing = type === 'Parallel' ? bodies.filter((body) => seconds.of(body, 'min') === Infinity) : [];
  return failing.reduce((soonest, body) => Math.min(soonest, seconds.of(body, 'max')), Infinity);
}

/** Also turns the NaN of an overflowed count into 0. */
function atLeastZero(value: number): number {
  return value > 0 ? value : 0;
}

/** Whether a Map passes the list of its results on. */
export function keepsResults({ raw, jsonata }: State): boolean {
  if (raw.ResultWriter !== undefined) return false;
  if (!jsonata) {
    const selectsNothing = isObject(raw.ResultSelector) && !stringsIn(raw.ResultSelector).some((text) => text.includes('$'));
    return raw.ResultPath !== null && raw.OutputPath !== null && !selectsNothing;
  }
  return raw.Output === undefined || stringsIn([raw.Output, raw.Assign ?? null]).some((text) => text.includes('$states.result'));
}

/** The bytes that each iteration of a Map may return, where the Map keeps its results and its size is known. */
export function bytesPerItem(workflow: Workflow, map: State): number | undefined {
  const count = resultCount(workflow, map);
  return keepsResults(map) && count > 0 && count < Infinity ? Math.floor(quotaById('sfn.payload-bytes').value / count) : undefined;
}

/** Batches of unknown size are taken to be as large as they may be: that is what they are for. */
export function resultCount({ sizes }: Workflow, map: State): number {
  const { items, iterations } = sizes.fanOut(map);
  return map.raw.ItemBatcher !== undefined && items.min === items.max ? iterations.min : iterations.max;
}

/** The polling loops that no counter ends, in the execution that `graph` starts. */
export function endlessPolls(workflow: Workflow, graph: Graph): Loop[] {
  const own = graph.loops.map((component) => workflow.loop(component));
  const inner = graph.states.filter((state) => !state.distributed && deadlineOf(state, workflow) === Infinity)
    .flatMap(({ bodies }) => bodies).flatMap((body) => endlessPolls(workflow, body));
  return [...own.filter((loop) => loop.wait && !loop.counter), ...inner];
}
