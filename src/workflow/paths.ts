/** Shortest and longest paths over a graph's components. No path is ever enumerated. */
import FlatQueue from 'flatqueue';
import { Component, Graph, isOneRing, startOf, State, Transition } from './graph';
import { groupBy } from '../util/collections';

export interface PathCosts {
  /** The cost of leaving a state by a transition, given the cost of the rest; `Infinity` if it may not be taken. */
  step(transition: Transition, rest: number): number;
  /** The cost of a state where the path ends, or `Infinity` if it cannot. */
  end(state: State): number;
}

/** The least cost from the start to an end, or `Infinity` where there is no such path. */
export function cheapest(graph: Graph, costs: PathCosts): number {
  const toEnd = graph.states.map(costs.end);
  const relax = (transition: Transition) => {
    const { index } = transition.from;
    const cost = costs.step(transition, toEnd[transition.to.index]);
    if (!(cost < toEnd[index])) return false;
    toEnd[index] = cost;
    return true;
  };
  graph.components.forEach((component) => {
    component.exits.forEach(relax);
    if (component.cyclic) relaxLoop(component, toEnd, relax);
  });
  return toEnd[startOf(graph).index];
}

/** Dijkstra's algorithm, backwards from the loop's exits. */
function relaxLoop(component: Component, toEnd: readonly number[], relax: (transition: Transition) => boolean): void {
  const { states, inner } = component;
  if (isOneRing(component)) {
    // Most loops are, and list their transitions in order: going round backwards twice settles one.
    for (let step = 2 * inner.length - 1; step >= 0; step--) relax(inner[step % inner.length]);
    return;
  }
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
  /** By `State.index`. */
  readonly states: readonly number[];
  /** What a loop weighs, given its states taken once. */
  readonly loop: (component: Component, once: number) => number;
  /** By default catchers are followed too. */
  readonly withoutCatchers?: boolean;
}

/** The highest total over all paths. */
export function longest(graph: Graph, weights: Weights): number {
  return graph.straight ? sumAt(graph.states, weights.states) : longestToEnd(graph, weights)[startOf(graph).index];
}

/** The highest total of the paths that pass through each state, by its index. */
export function longestThrough(graph: Graph, weights: Weights): number[] {
  const { states, components } = graph;
  // Kept at the first state of each component.
  const before = states.map(() => 0);
  for (let c = components.length - 1; c >= 0; c--) {
    const { exits, cyclic } = components[c];
    const first = components[c].states[0].index;
    const upToEnd = before[first] + (cyclic ? weightOfLoop(components[c], weights) : weights.states[first]);
    for (let e = 0; e < exits.length; e++) {
      const { index } = exits[e].to.component!.states[0];
      if (upToEnd > before[index] && !(exits[e].caught && weights.withoutCatchers)) before[index] = upToEnd;
    }
  }
  return longestToEnd(graph, weights).map((rest, index) => rest + before[states[index].component!.states[0].index]);
}

function longestToEnd({ components }: Graph, weights: Weights): number[] {
  const toEnd = weights.states.slice();
  const { withoutCatchers } = weights;
  for (let c = 0, count = components.length; c < count; c++) {
    const component = components[c];
    const { states, exits } = component;
    let rest = 0;
    for (let e = exits.length - 1; e >= 0; e--) {
      const after = toEnd[exits[e].to.index];
      if (after > rest && !(withoutCatchers && exits[e].caught)) rest = after;
    }
    if (component.cyclic) {
      const total = rest + weightOfLoop(component, weights);
      for (let s = states.length - 1; s >= 0; s--) toEnd[states[s].index] = total;
    } else {
      toEnd[states[0].index] += rest;
    }
  }
  return toEnd;
}

function weightOfLoop(component: Component, { states, loop }: Weights): number {
  return loop(component, sumAt(component.states, states));
}

/** Adds up the weights of some states. */
export function sumAt(states: readonly State[], weights: readonly number[]): number {
  let sum = 0;
  for (let i = 0; i < states.length; i++) sum += weights[states[i].index];
  return sum;
}
