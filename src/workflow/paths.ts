/** Shortest and longest paths over a graph's components. No path is ever enumerated. */
import FlatQueue from 'flatqueue';
import { Component, Graph, startOf, State, Transition } from './graph';
import { groupBy, sumOf } from '../util/collections';

export interface PathCosts {
  /** The cost of leaving a state by a transition, given the cost of the rest; `Infinity` if it may not be taken. */
  step(transition: Transition, rest: number): number;
  /** The cost of a state where the path ends, or `Infinity` if it cannot. */
  end(state: State): number;
}

/** The least cost from the start to an end, or `Infinity` where there is no such path. */
export function cheapest({ states, components }: Graph, costs: PathCosts): number {
  const toEnd = states.map(costs.end);
  const relax = (transition: Transition) => {
    const cost = costs.step(transition, toEnd[transition.to.index]);
    if (!(cost < toEnd[transition.from.index])) return false;
    toEnd[transition.from.index] = cost;
    return true;
  };
  components.forEach((component) => {
    component.exits.forEach(relax);
    if (component.cyclic) relaxLoop(component, toEnd, relax);
  });
  return toEnd[components[components.length - 1].states[0].index];
}

/** Dijkstra's algorithm, backwards from the loop's exits. */
function relaxLoop({ states, inner }: Component, toEnd: readonly number[], relax: (transition: Transition) => boolean): void {
  const arrivals = groupBy(inner, ({ to }) => to);
  const queue = new FlatQueue<State>();
  const enqueue = (state: State) => toEnd[state.index] < Infinity && queue.push(state, toEnd[state.index]);
  states.forEach(enqueue);
  for (let reached = queue.pop(); reached; reached = queue.pop()) {
    arrivals.get(reached)?.forEach((transition) => relax(transition) && enqueue(transition.from));
    arrivals.delete(reached);
  }
}

export interface Weights {
  /** By default catchers are followed too. */
  readonly withoutCatchers?: boolean;
  state(state: State): number;
  /** What a loop weighs, given its states taken once. By default just that. */
  loop?(component: Component, once: number): number;
}

/** The highest total over all paths. */
export function longest(graph: Graph, weights: Weights): number {
  return graph.straight ? sumOf(graph.states, weights.state) : longestToEnd(graph, weights)[startOf(graph).index];
}

/** The highest total of the paths that pass through each state, by its index. */
export function longestThrough(graph: Graph, weights: Weights): number[] {
  const { states, components, componentOf } = graph;
  // Kept at the first state of each component.
  const before = states.map(() => 0);
  for (let i = components.length - 1; i >= 0; i--) {
    const upToEnd = before[components[i].states[0].index] + weightOf(components[i], weights);
    components[i].exits.forEach(({ to, caught }) => {
      const { index } = componentOf[to.index].states[0];
      if (!(caught && weights.withoutCatchers)) before[index] = Math.max(before[index], upToEnd);
    });
  }
  return longestToEnd(graph, weights).map((rest, index) => rest + before[componentOf[index].states[0].index]);
}

/** Runs a dozen times for each graph, mostly before it is optimized, where an iterator costs more than the work. */
function longestToEnd({ states: all, components }: Graph, weights: Weights): number[] {
  const toEnd = all.map(() => 0);
  for (let c = 0; c < components.length; c++) {
    const { states, exits } = components[c];
    let rest = 0;
    for (let e = 0; e < exits.length; e++) {
      if (!(exits[e].caught && weights.withoutCatchers)) rest = Math.max(rest, toEnd[exits[e].to.index]);
    }
    const total = rest + weightOf(components[c], weights);
    for (let s = 0; s < states.length; s++) toEnd[states[s].index] = total;
  }
  return toEnd;
}

function weightOf(component: Component, weights: Weights): number {
  if (!component.cyclic) return weights.state(component.states[0]);
  const once = sumOf(component.states, weights.state);
  return weights.loop ? weights.loop(component, once) : once;
}
