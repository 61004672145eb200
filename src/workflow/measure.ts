import { Component, Graph, State } from './graph';
import { paceOf } from './loops';
import { cheapest, longest } from './paths';
import type { Workflow } from './workflow';
import { Range } from '../template/conditions';
import { times } from '../util/collections';

/**
 * The run on which something is measured:
 * - `min`: the shortest in which no state fails. Where there is none, the amount is `Infinity`.
 * - `plain`: the longest in which no state fails, as far as it is known: a Map of unknown size has one item, a loop one lap.
 * - `worst`: the same with catchers, and with the retries that are likely.
 * - `max`: any run.
 */
export type Run = 'min' | 'plain' | 'worst' | 'max';

/** A `min` stops growing here, so that an overflow is not taken for a run that does not exist. */
const HUGE = 1e290;

export function exactly(amount: number, run: Run): number {
  return run === 'min' ? Math.min(amount, HUGE) : amount;
}

/** The count that `plain` and `worst` use. */
export function knownCount({ min, max }: Range): number {
  return max < Infinity ? max : Math.max(min, 1);
}

export function repeated(amount: number, run: Run, count: Range, known?: number): number {
  if (run !== 'min') return times(amount, run === 'max' ? count.max : known ?? knownCount(count));
  return amount < Infinity ? exactly(times(amount, count.min), run) : times(amount, count.min);
}

interface Measured {
  readonly states: readonly number[];
  total: number | undefined;
}

/** Adds up one kind of amount over graphs. Each is measured once for each run that is asked for. */
export class Measure {
  /** By `Graph.id`. */
  private graphs?: Record<Run, Measured | undefined>[];

  constructor(private readonly workflow: Workflow, private readonly amountOf: (state: State, run: Run, workflow: Workflow) => number) {}

  public of(graph: Graph, run: Run): number {
    const measured = this.measured(graph, run);
    return measured.total ??= this.overPaths(graph, run, measured.states);
  }

  /** By `State.index`. */
  public ofStates(graph: Graph, run: Run): readonly number[] {
    return this.measured(graph, run).states;
  }

  public ofState(state: State, run: Run): number {
    return this.measured(state.graph, run).states[state.index];
  }

  private measured(graph: Graph, run: Run): Measured {
    const { amountOf, workflow } = this;
    const graphs = this.graphs ??= new Array(workflow.definition.graphCount);
    const runs = graphs[graph.id] ??= { min: undefined, plain: undefined, worst: undefined, max: undefined };
    return runs[run] ??= { states: graph.states.map((state) => amountOf(state, run, workflow)), total: undefined };
  }

  private overPaths(graph: Graph, run: Run, states: readonly number[]): number {
    if (run === 'min' && !graph.straight) {
      return cheapest(graph, {
        step: ({ from, caught }, rest) => (caught ? Infinity : states[from.index] + rest),
        end: ({ ends, index }) => (ends ? states[index] : Infinity),
      });
    }
    const loop = (component: Component, once: number) => (run === 'max'
      ? times(once, this.mostLaps(component))
      : this.workflow.withLaps(component, once, () => this.ofStates(graph, 'plain')));
    return longest(graph, { states, loop, withoutCatchers: run === 'plain' });
  }

  /** Between two waits a run passes each state of the loop once at most. */
  private mostLaps(component: Component): number {
    const { timeout, sizes } = this.workflow;
    return timeout === undefined ? Infinity : Math.floor(timeout / paceOf(component, sizes)) + 2 || Infinity;
  }
}
