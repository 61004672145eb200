import { Component, State, Transition } from './graph';
import { flatMap, NONE } from '../util/collections';
import { stronglyConnected } from '../util/components';

/** Gives each state that `start` leads to its `component`. Returns them all, each after those that it leads to. */
export function assignComponents(start: State): Component[] {
  const isAlone = start.graph.states.length === 1;
  return (isAlone ? [[start]] : stronglyConnected([start], successorsOf)).map(componentOf);
}

function successorsOf({ transitions }: State): State[] {
  return transitions.map(({ to }) => to);
}

/** Components are made from the end backwards, so a transition that leaves this one leads to a state that has its own. */
function componentOf(states: readonly State[]): Component {
  const transitions = states.length === 1 ? states[0].transitions : flatMap(states, (state) => state.transitions);
  const cyclic = states.length > 1 || transitions.some(staysInside);
  const exits = cyclic ? transitions.filter((transition) => !staysInside(transition)) : transitions;
  const component = { states, cyclic, exits, inner: cyclic ? transitions.filter(staysInside) : NONE, loop: undefined };
  for (let i = 0; i < states.length; i++) states[i].component = component;
  return component;
}

function staysInside({ to }: Transition): boolean {
  return to.component === undefined;
}
