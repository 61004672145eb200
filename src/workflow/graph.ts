import type { Loop } from './loops';
import type { Query } from './queries';
import type { Retrier } from './retry';
import type { FanOut } from './sizes';
import { Task } from './task';
import { JsonObject } from '../util/json';

export interface State {
  readonly name: string;
  readonly type: string;
  readonly raw: JsonObject;
  readonly jsonata: boolean;
  readonly graph: Graph;
  /** Its place among all the states of its definition, and in `graph.states`. */
  readonly id: number;
  readonly index: number;
  /** Where it may go: on success, and then by its catchers. */
  transitions: readonly Transition[];
  catchers: readonly Transition[];
  /** Absent if the graph is broken. */
  component?: Component;
  /** Whether the graph can succeed here. */
  readonly ends: boolean;
  readonly retriers: readonly Retrier[];
  /** The branches of a Parallel, or the one body of a Map. */
  bodies: readonly Graph[];
  readonly task?: Task;
  readonly distributed: boolean;
  /** Of a task that starts an Athena query. */
  query?: Query;
  /** Of a Map, once `Sizes` has worked it out. */
  fanOut?: FanOut;
}

export interface Transition {
  readonly from: State;
  readonly to: State;
  /** The state, Choice rule or catcher that makes it. */
  readonly clause: JsonObject;
  /** Whether a catcher makes it. */
  readonly caught: boolean;
}

/** States that can all reach each other. */
export interface Component {
  /** The first is where it is entered. */
  readonly states: readonly State[];
  readonly cyclic: boolean;
  /** The transitions to other components, and those among its own states. */
  readonly exits: readonly Transition[];
  readonly inner: readonly Transition[];
  /** Of a cyclic one, once the `Workflow` has worked it out. */
  loop?: Loop;
}

/** A definition, a Parallel's branch or a Map's body. */
export interface Graph {
  /** Its place among the graphs of its definition. */
  readonly id: number;
  readonly parent?: State;
  /** Whether its states run in an Express execution; `undefined` where only deployment decides. */
  readonly express: boolean | undefined;
  states: readonly State[];
  /** Each after all those that it leads to, so the last holds the start. Empty if the graph is broken. */
  components: readonly Component[];
  /** The cyclic ones. */
  loops: readonly Component[];
  /** Whether it is one row of states that can succeed, with no Choice, catcher or loop. Most are, and need no search. */
  straight: boolean;
}

export function startOf(graph: Graph): State {
  return graph.components[graph.components.length - 1].states[0];
}

/** Whether there is only one way round a loop. */
export function isOneRing({ states, inner }: Component): boolean {
  return inner.length === states.length;
}

export function inSameLoop(a: State, b: State): boolean {
  return a.component === b.component;
}

/** The graph at the top of the execution that runs `graph`: the definition, or a Distributed Map's body. */
export function executionOf(graph: Graph): Graph {
  return graph.parent && !graph.parent.distributed ? executionOf(graph.parent.graph) : graph;
}
