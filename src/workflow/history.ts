/** History events and state transitions, as AWS records them for Standard executions. */
import { Graph, State, Transition } from './graph';
import { Measure, repeated, Run } from './measure';
import { cheapest } from './paths';
import { errorsOf, retryCount } from './retry';
import { Task } from './task';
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

export function eventsOf(state: State, run: Run, workflow: Workflow): number {
  const { type, task } = state;
  // An attempt may get as far as its output and then record EvaluationFailed.
  const failedEvaluation = run === 'max' && state.jsonata ? 1 : 0;
  if (type === 'Fail') return 1 + failedEvaluation;
  if (!task && type !== 'Map' && type !== 'Parallel') return STATE_EVENTS;

  // A Map or Parallel records Started for each attempt, and how it ended only once.
  const attempt = task
    ? taskAttempt(task, run)
    : 1 + (state.distributed ? MAP_RUN_EVENTS : bodies(state, run, workflow.events, workflow, ITERATION_EVENTS));
  const once = (task ? STATE_EVENTS : STATE_EVENTS + 1) + attempt;
  // What a retried Map Run records is not documented.
  const slack = failedEvaluation + Number(run === 'max' && !task && (state.jsonata || state.distributed));
  return once + (times(retryCount(state, run), attempt + slack) + (state.catchers.length > 0 ? failedEvaluation : 0));
}

export function transitionsOf(state: State, run: Run, workflow: Workflow): number {
  const attempt = state.distributed || state.bodies.length === 0 ? 1 : 1 + bodies(state, run, workflow.transitions, workflow, 0);
  return attempt + times(retryCount(state, run), attempt);
}

/** A task that waits for its work also records Submitted. */
function taskAttempt({ pattern }: Task, run: Run): number {
  const submits = pattern === 'sync' || pattern === 'token' || (pattern === 'unknown' && run === 'max');
  return submits ? TASK_ATTEMPT_EVENTS + 1 : TASK_ATTEMPT_EVENTS;
}

function bodies(state: State, run: Run, measure: Measure, { sizes }: Workflow, perIteration: number): number {
  if (state.type !== 'Map') return sumOf(state.bodies, (body) => measure.of(body, run));
  return repeated(measure.of(state.bodies[0], run) + perIteration, run, sizes.fanOut(state).iterations);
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
    if (state.bodies.length === 0 || state.distributed) return workflow.events.ofState(state, 'min');
    const once = sumOf(state.bodies, (body) => of(body).finishing);
    return STATE_EVENTS + 2 + (state.type === 'Map' ? times(once + ITERATION_EVENTS, workflow.sizes.fanOut(state).iterations.min) : once);
  };
  const fewest = Math.min(of(root).failing, of(root).finishing);
  return fewest < Infinity ? fewest : 1;
}
