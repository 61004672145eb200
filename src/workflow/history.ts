/** History events and state transitions, as AWS records them for Standard executions. */
import { Graph, State, Transition } from './graph';
import { add, Amount, exactly, Measure, NOTHING, repeated, retries } from './measure';
import { cheapest } from './paths';
import { errorsOf } from './retry';
import type { Workflow } from './workflow';
import { getOrCreate, sumOf, times } from '../util/collections';

/** ExecutionStarted, and how it ended. */
export const EXECUTION_EVENTS = 2;
/** MapIterationStarted, and how it ended. */
export const ITERATION_EVENTS = 2;
/** Entered and Exited. */
const STATE_EVENTS = 2;
/** Scheduled, Started, and how it ended. */
const TASK_ATTEMPT_EVENTS = 3;
/** MapRunStarted, and how it ended. */
const MAP_RUN_EVENTS = 2;
const ONE = exactly(1);
const STATE = exactly(STATE_EVENTS);
const atMost = (max: number): Amount => (max === 0 ? NOTHING : { min: 0, plain: 0, worst: 0, max });

export function eventsOf(workflow: Workflow): Measure {
  return new Measure(workflow, (state, events) => {
    const { type, task, jsonata, catchers } = state;
    if (type === 'Fail') return add(ONE, atMost(Number(jsonata)));
    if (!task && type !== 'Map' && type !== 'Parallel') return STATE;

    // A Map or Parallel records Started for each attempt, and how it ended only once.
    const attempt = task
      ? taskAttempt(state)
      : add(ONE, state.distributed ? exactly(MAP_RUN_EVENTS) : bodies(state, events, workflow, ITERATION_EVENTS));
    // An attempt may get as far as its output and then record EvaluationFailed. What a retried Map Run records is not documented.
    const slack = Number(jsonata) + Number(!task && (jsonata || state.distributed));
    const once = add(task ? STATE : add(STATE, ONE), attempt);
    return add(once, add(retries(state, add(attempt, atMost(slack))), atMost(Number(jsonata && catchers.length > 0))));
  });
}

export function transitionsIn(workflow: Workflow): Measure {
  return new Measure(workflow, (state, transitions) => {
    const attempt = state.distributed || state.bodies.length === 0 ? ONE : add(ONE, bodies(state, transitions, workflow, 0));
    return add(attempt, retries(state, attempt));
  });
}

/** A task that waits for its work also records Submitted. */
function taskAttempt({ task }: State): Amount {
  const events = exactly(TASK_ATTEMPT_EVENTS + Number(task?.pattern === 'sync' || task?.pattern === 'token'));
  return task?.pattern === 'unknown' ? add(events, atMost(1)) : events;
}

function bodies(state: State, measure: Measure, workflow: Workflow, perIteration: number): Amount {
  const once = state.bodies.reduce((sum, body) => add(sum, measure.of(body)), NOTHING);
  return state.type === 'Map' ? repeated(add(once, exactly(perIteration)), workflow.sizes.fanOut(state).iterations) : once;
}

/** The fewest events of a graph's states on a run of any kind. For graphs in which some state always fails. */
export function fewestEventsOfAnyRun(workflow: Workflow, root: Graph): number {
  const results = new Map<Graph, { failing: number; finishing: number }>();
  const of = (graph: Graph) => getOrCreate(results, graph, () => {
    const [failures, successes] = [graph.states.map(failing), graph.states.map(finishing)];
    // A state whose error is caught also records Exited.
    const step = ({ from, caught }: Transition, rest: number) => rest + (caught ? failures[from.index] + 1 : successes[from.index]);
    const escapes = (state: State) => !state.catchers.some(({ clause }) => errorsOf(clause).includes('States.ALL'));
    return {
      failing: cheapest(graph, { step, end: (state) => (escapes(state) ? failures[state.index] : Infinity) }),
      finishing: cheapest(graph, { step, end: (state) => (state.ends ? successes[state.index] : Infinity) }),
    };
  });
  const failing = (state: State): number => {
    if (state.type === 'Fail' || state.task) return state.task ? 1 + TASK_ATTEMPT_EVENTS : 1;
    if (state.distributed) return 3 + MAP_RUN_EVENTS;
    return 3 + (state.type === 'Map' ? ITERATION_EVENTS : 0) + state.bodies.reduce((least, body) => Math.min(least, of(body).failing), Infinity);
  };
  const finishing = (state: State): number => {
    if (state.bodies.length === 0 || state.distributed) return workflow.events.ofState(state).min;
    const once = sumOf(state.bodies, (body) => of(body).finishing);
    return STATE_EVENTS + 2 + (state.type === 'Map' ? times(once + ITERATION_EVENTS, workflow.sizes.fanOut(state).iterations.min) : once);
  };
  const fewest = Math.min(of(root).failing, of(root).finishing);
  return fewest < Infinity ? fewest : 1;
}
