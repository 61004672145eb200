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
  readonly workload: DeclaredWorkload;
  readonly queries: ReadonlyMap<State, Query>;
  /** Present where the definition is sound and its structure is known. */
  workflow?: Workflow;
}

/** Reads every state machine, and estimates what one execution of each uses. */
export function analyseMachines(deployment: Deployment, limitsIn: (environment: Environment) => Limits): Machine[] {
  const reservations = new Reservations(deployment);
  const machines = new Map(deployment.ofType(TYPES.stateMachine).map((resource) => [resource, readMachine(resource, reservations)]));
  const started = new Map([...machines.values()].map((machine) => [machine, startedBy(machine, machines)]));

  // Children come first. Where state machines start each other in a circle, the call that closes it is not followed.
  const circles = stronglyConnected(machines.values(), (parent) => started.get(parent)!.map(([, child]) => child));
  for (const machine of circles.flatMap((circle) => circle.reverse())) {
    const { definition, resource } = machine;
    if (!definition || definition.opaque || definition.problems.length > 0) continue;
    machine.workflow = new Workflow(machine, definition, new Map(started.get(machine)), limitsIn(resource.environment));
  }
  return [...machines.values()];
}

function readMachine(resource: Resource, reservations: Reservations): Machine {
  const leaveUnchecked = (what: string) => resource.stack.deployment.leaveUnchecked(resource, what);
  const express = isExpress(resource.get('StateMachineType'));
  const source = readDefinition(resource);
  const definition = source?.json === undefined ? undefined : new ParsedDefinition(asObject(source.json), express, resource);
  const states = definition?.states ?? [];

  if (definition?.opaque) leaveUnchecked('what an execution uses, since a part of the definition is known only at deployment');
  if (express === undefined || states.some(({ graph }) => graph.express === undefined)) {
    leaveUnchecked('the limits of Standard or Express, since the type is known only at deployment');
  }
  const unknownTasks = states.filter(({ task }) => task?.pattern === 'unknown').map(({ name }) => quote(name));
  if (unknownTasks.length > 0) leaveUnchecked(`what ${listSome(unknownTasks)} calls, since the task's Resource is not known`);

  const workload = new DeclaredWorkload(resource, definition && !definition.opaque ? states : undefined);
  return { resource, express, source, definition, states, workload, queries: queriesOf(states, resource, reservations) };
}

/** The state machines of the same account and Region that a machine's tasks start. */
function startedBy({ resource, states }: Machine, machines: Map<Resource, Machine>): [State, Machine][] {
  return states.filter((state) => calls(state, 'sfn', 'startExecution', 'startSyncExecution')).flatMap((state): [State, Machine][] => {
    const child = machineBehind(argumentOf(state, resource.stack.references, 'StateMachineArn'), resource.stack);
    return child?.environment === resource.environment ? [[state, machines.get(child)!]] : [];
  });
}
