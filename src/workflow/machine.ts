import { State } from './graph';
import { isExpress, ParsedDefinition } from './parse';
import { queriesOf, Query, Reservations } from './queries';
import { argumentOf, calls } from './task';
import { Workflow } from './workflow';
import { DeclaredWorkload } from './workload';
import { Limits } from '../quotas/limits';
import { DefinitionSource, readDefinition } from '../template/definition';
import { Deployment } from '../template/deployment';
import { Environment } from '../template/environment';
import { Resource } from '../template/resource';
import { machineBehind } from '../template/state-machine-arn';
import { TYPES } from '../template/types';
import { flatMap, lazy, NO_ENTRIES, NONE } from '../util/collections';
import { stronglyConnected } from '../util/components';
import { listSome, quote } from '../util/format';
import { asObject } from '../util/json';

/** A state machine of the deployment, with as much of its definition as can be read. */
export interface Machine {
  readonly resource: Resource;
  /** `undefined` where only deployment decides. */
  readonly express: boolean | undefined;
  readonly source?: DefinitionSource;
  readonly definition?: ParsedDefinition;
  /** Every state at every level. */
  readonly states: readonly State[];
  /** Of those, the Maps. */
  readonly maps: readonly State[];
  /** The tasks that start a state machine. */
  readonly starts: readonly State[];
  readonly workload: DeclaredWorkload;
  readonly queries: readonly Query[];
  /** Present where the definition is sound and its structure is known. */
  workflow?: Workflow;
}

/** Reads every state machine, and estimates what one execution of each uses. */
export function analyseMachines(deployment: Deployment, limitsIn: (environment: Environment) => Limits): Machine[] {
  const reservations = new Reservations(deployment);
  const machines = deployment.ofType(TYPES.stateMachine).map((resource) => readMachine(resource, reservations));
  const byResource = lazy(() => new Map(machines.map((machine) => [machine.resource, machine])));
  const started = new Map(machines.filter(({ starts }) => starts.length > 0).map((machine) => [machine, startedBy(machine, byResource())]));

  // Children come first. Where state machines start each other in a circle, the call that closes it is not followed.
  const circles = stronglyConnected(machines, (parent) => (started.has(parent) ? [...started.get(parent)!.values()] : NONE));
  flatMap(circles, (circle) => circle.reverse()).forEach((machine) => {
    const { definition, resource } = machine;
    if (!definition || definition.opaque || definition.problems.length > 0) return;
    machine.workflow = new Workflow(machine, definition, started.get(machine) ?? NO_ENTRIES, limitsIn(resource.environment));
  });
  return machines;
}

function readMachine(resource: Resource, reservations: Reservations): Machine {
  const leaveUnchecked = (what: string) => resource.stack.deployment.leaveUnchecked(resource, what);
  const express = isExpress(resource.get('StateMachineType'));
  const source = readDefinition(resource);
  const definition = source?.json === undefined ? undefined : new ParsedDefinition(asObject(source.json), express, resource);
  const { states = NONE, tasks = NONE, maps = NONE } = definition ?? {};

  if (definition?.opaque) leaveUnchecked('what an execution uses, since a part of the definition is known only at deployment');
  if (express === undefined || maps.some(({ bodies }) => bodies[0].express === undefined && bodies[0].states.length > 0)) {
    leaveUnchecked('the limits of Standard or Express, since the type is known only at deployment');
  }
  const unknownTasks = tasks.filter(({ task }) => task!.pattern === 'unknown').map(({ name }) => quote(name));
  if (unknownTasks.length > 0) leaveUnchecked(`what ${listSome(unknownTasks)} calls, since the task's Resource is not known`);

  const workload = new DeclaredWorkload(resource, definition && !definition.opaque ? states : undefined);
  const queries = queriesOf(tasks, resource, reservations);
  const starts = tasks.filter((state) => calls(state, 'sfn', 'startExecution', 'startSyncExecution'));
  return { resource, express, source, definition, states, maps, starts, workload, queries, workflow: undefined };
}

/** The state machines of the same account and Region that a machine's tasks start. */
function startedBy({ resource, starts }: Machine, machines: Map<Resource, Machine>): Map<State, Machine> {
  const started = new Map<State, Machine>();
  starts.forEach((state) => {
    const child = machineBehind(argumentOf(state, resource.stack.references, 'StateMachineArn'), resource.stack);
    if (child?.environment === resource.environment) started.set(state, machines.get(child)!);
  });
  return started;
}
