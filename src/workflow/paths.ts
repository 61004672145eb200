/** Shortest and longest paths over a graph's components. No path is ever enumerated. */
import { Heap } from 'heap-js';
import { Component, Graph, startOf, State, Transition, transitionsOf } from './graph';
import { getOrCreate, sumOf } from '../util/collections';

export interface PathCosts {
  /** The cost of passing through a state and leaving by a transition, given the cost of the rest. */
  step(state: State, rest: number, transition: Transition): number;
  /** The cost of a state where the path ends, or `Infinity` if it cannot. */
  end(state: State): number;
  transitions(state: State): readonly Transition[];
}

/** The least cost from the start to an end, or `Infinity` where there is no such path. */
export function cheapest(graph: Graph, costs: PathCosts): number {
  const toEnd: number[] = new Array(graph.states.length).fill(Infinity);
  for (const component of graph.components) {
    for (const state of component.states) {
      let best = costs.end(state);
      for (const transition of costs.transitions(state)) best = Math.min(best, costs.step(state, toEnd[transition.to.index], transition));
      toEnd[state.index] = best;
    }
    if (component.cyclic) relaxLoop(component, costs, toEnd);
  }
  return toEnd[startOf(graph).index];
}

/** Dijkstra's algorithm, backwards from the loop's exits. */
function relaxLoop({ states }: Component, costs: PathCosts, toEnd: number[]): void {
  const arrivals = new Map<State, [State, Transition][]>();
  const queue = new Heap<[number, State]>((a, b) => a[0] - b[0]);
  for (const state of states) {
    for (const transition of costs.transitions(state)) getOrCreate(arrivals, transition.to, () => []).push([state, transition]);
    if (toEnd[state.index] < Infinity) queue.push([toEnd[state.index], state]);
  }
  for (let next = queue.pop(); next; next = queue.pop()) {
    const [rest, reached] = next;
    if (rest > toEnd[reached.index]) continue;
    for (const [state, transition] of arrivals.get(reached) ?? []) {
      const cost = costs.step(state, rest, transition);
      if (cost >= toEnd[state.index]) continue;
      toEnd[state.index] = cost;
      queue.push([cost, state]);
    }
  }
}

export const successors = (state: State) => state.next;

/** The least total over the paths on which no state fails. */
export function shortest(graph: Graph, weightOf: (state: State) => number): number {
  return cheapest(graph, {
    step: (state, rest) => weightOf(state) + rest,
    end: (state) => (state.ends ? weightOf(state) : Infinity),
    transitions: successors,
  });
}

export interface Weights {
  state(state: State): number;
  /** What a loop weighs, given its states taken once. By default just that. */
  loop?(component: Component, once: number): number;
  /** By default catchers are followed too. */
  transitions?(state: State): readonly Transition[];
}

/** The highest total over all paths. */
export function longest(graph: Graph, weights: Weights): number {
  return graph.straight ? sumOf(graph.states, weights.state) : longestToEnd(graph, weights)[startOf(graph).index];
}

/** The highest total of the paths that pass through each state, by its index. */
export function longestThrough(graph: Graph, weights: Weights): number[] {
  const toEnd = longestToEnd(graph, weights);
  const before = new Map<Component, number>();
  for (const component of [...graph.components].reverse()) {
    const upToEnd = (before.get(component) ?? 0) + weightOfComponent(component, weights);
    for (const { to } of component.states.flatMap(weights.transitions ?? transitionsOf)) {
      const target = graph.componentOf[to.index];
      if (target !== component) before.set(target, Math.max(before.get(target) ?? 0, upToEnd));
    }
  }
  return toEnd.map((rest, index) => rest + (before.get(graph.componentOf[index]) ?? 0));
}

function longestToEnd(graph: Graph, weights: Weights): number[] {
  const toEnd: number[] = new Array(graph.states.length).fill(0);
  const transitions = weights.transitions ?? transitionsOf;
  for (const component of graph.components) {
    let rest = 0;
    for (const state of component.states) {
      for (const transition of transitions(state)) rest = Math.max(rest, toEnd[transition.to.index]);
    }
    const total = rest + weightOfComponent(component, weights);
    for (const state of component.states) toEnd[state.index] = total;
  }
  return toEnd;
}

function weightOfComponent(component: Component, weights: Weights): number {
  let once = 0;
  for (const state of component.states) once += weights.state(state);
  return component.cyclic && weights.loop ? weights.loop(component, once) : once;
}
