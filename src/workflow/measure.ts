import { Component, Graph, State } from './graph';
import { cheapest, longest } from './paths';
import type { Workflow } from './workflow';
import { Range } from '../template/conditions';
import { times } from '../util/collections';

/** How much of something a state or a graph uses. */
export interface Amount {
  /** On the shortest run in which no state fails; `Infinity` where there is none. */
  readonly min: number;
  /** On the longest run in which no state fails, as far as it is known: a Map of unknown size has one item, a loop one lap. */
  readonly plain: number;
  /** The same with catchers, and with the retries that are likely. */
  readonly worst: number;
  /** On any run. */
  readonly max: number;
}

/** A `min` stops growing here, so that an overflow is not taken for a run that does not exist. */
const HUGE = 1e290;

export function exactly(amount: number): Amount {
  return { min: Math.min(amount, HUGE), plain: amount, worst: amount, max: amount };
}

export const NOTHING = exactly(0);

export function add(a: Amount, b: Amount): Amount {
  if (a === NOTHING || b === NOTHING) return a === NOTHING ? b : a;
  return { min: a.min + b.min, plain: a.plain + b.plain, worst: a.worst + b.worst, max: a.max + b.max };
}

export function larger(a: Amount, b: Amount): Amount {
  return { min: Math.max(a.min, b.min), plain: Math.max(a.plain, b.plain), worst: Math.max(a.worst, b.worst), max: Math.max(a.max, b.max) };
}

/** The count that `plain` and `worst` use. */
export function knownCount({ min, max }: Range): number {
  return max < Infinity ? max : Math.max(min, 1);
}

export function repeated({ min, plain, worst, max }: Amount, count: Range, known = knownCount(count)): Amount {
  const least = times(min, count.min);
  return { min: min < Infinity ? Math.min(least, HUGE) : least, plain: times(plain, known), worst: times(worst, known), max: times(max, count.max) };
}

/** What a state's retries add, if each costs `attempt`. */
export function retries({ retries: { likely, most } }: State, attempt: Amount): Amount {
  return most === 0 ? NOTHING : { min: 0, plain: 0, worst: times(likely, attempt.worst), max: times(most, attempt.max) };
}

/** Adds up one kind of amount over graphs, visiting each once. */
export class Measure {
  private readonly graphs = new Map<Graph, { total: Amount; states: Amount[] }>();

  constructor(private readonly workflow: Workflow, private readonly amountOf: (state: State, measure: Measure) => Amount) {}

  public of(graph: Graph): Amount {
    return this.measured(graph).total;
  }

  public ofState(state: State): Amount {
    return this.measured(state.graph).states[state.index];
  }

  private measured(graph: Graph) {
    let measured = this.graphs.get(graph);
    if (!measured) {
      const states = graph.states.map((state) => this.amountOf(state, this));
      this.graphs.set(graph, measured = { total: graph.straight ? states.reduce(add) : this.overPaths(graph, states), states });
    }
    return measured;
  }

  private overPaths(graph: Graph, states: readonly Amount[]): Amount {
    const plain = (state: State) => states[state.index].plain;
    const withLaps = this.workflow.withLaps(plain);
    return {
      min: cheapest(graph, {
        step: ({ from, caught }, rest) => (caught ? Infinity : states[from.index].min + rest),
        end: ({ ends, index }) => (ends ? states[index].min : Infinity),
      }),
      plain: longest(graph, { state: plain, loop: withLaps, withoutCatchers: true }),
      worst: longest(graph, { state: (state) => states[state.index].worst, loop: withLaps }),
      max: longest(graph, { state: (state) => states[state.index].max, loop: (component, once) => times(once, this.mostLaps(component)) }),
    };
  }

  /** Between two waits a run passes each state of the loop once at most. */
  private mostLaps(component: Component): number {
    const { timeout } = this.workflow;
    return timeout === undefined ? Infinity : Math.floor(timeout / this.workflow.loop(component).pace) + 2 || Infinity;
  }
}
