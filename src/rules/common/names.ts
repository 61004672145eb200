import { Analysis } from '../../budget/analysis';
import { References } from '../../template/references';
import { Resource } from '../../template/resource';
import { NAME_PROPERTIES, TYPES } from '../../template/types';
import { Json } from '../../util/json';
import { withSampleUuids } from '../../workflow/facts/evaluate';
import { Visit } from '../../workflow/facts/plan';
import { textAt } from '../../workflow/facts/queries';
import { Fields, PARTIAL, Value } from '../../workflow/facts/values';
import { State } from '../../workflow/graph/states';
import { visitsOf } from '../followed';
import { Violation } from '../rule';

export type NameKind =
  'state machine' | 'activity' | 'execution' | 'alias' | 'state' | 'Map label' | 'workgroup' | 'named query'
  | 'prepared statement' | 'data catalog';

export interface Name {
  readonly kind: NameKind;
  readonly resource: Resource;
  readonly state?: string;
  readonly value: Json | undefined;
  /** Where the value was followed to the state. */
  readonly visit?: Visit;
}

export const NAMED_TYPES: ReadonlyMap<string, NameKind> = new Map([
  [TYPES.stateMachine, 'state machine'],
  [TYPES.activity, 'activity'],
  [TYPES.alias, 'alias'],
  [TYPES.workGroup, 'workgroup'],
  [TYPES.namedQuery, 'named query'],
  [TYPES.preparedStatement, 'prepared statement'],
  [TYPES.dataCatalog, 'data catalog'],
] as const);

/** Every name that the templates choose, but those of states. */
export function namesIn(analysis: Analysis): Name[] {
  const { deployment, machines } = analysis;
  const names: Name[] = [];
  const add = (kind: NameKind, resource: Resource, value: Json | undefined, state?: string, visit?: Visit) => {
    if (value !== undefined && value !== null) names.push({ kind, resource, state, value, visit });
  };
  NAMED_TYPES.forEach((kind, type) => {
    const path = NAME_PROPERTIES.get(type)!;
    deployment.ofType(type).forEach((resource) => add(kind, resource, resource.get(...path)));
  });
  machines.forEach((machine) => {
    const { resource, references, maps, starts } = machine;
    const addExecution = (name: string | undefined, state: State, visit?: Visit) =>
      add('execution', resource, name && withSampleUuids(name, references), state.name, visit);
    maps.forEach(({ name, map }) => add('Map label', resource, map!.label, name));
    for (const state of starts) addExecution(textAt(state.arguments, { references, context: contextWithColons(references) }, 'Name'), state);
    // With the literals that reach it.
    if (starts.length > 0) visitsOf(machine, analysis).forEach((visit) => addExecution(visit.call?.executionName, visit.state, visit));
  });
  return names;
}

/** The times and ARNs of the context object are not known, but each holds a colon, which no name may. */
function contextWithColons(references: References): Value {
  const part = (label: string) => references.keyed(`context ${label}`, () => ({ label }));
  const [time, Id] = [`${part('date')}T${part('hh')}:${part('mm:ss')}`, `arn:${part('...')}`];
  const some = (fields: Fields): Fields => ({ ...fields, [PARTIAL]: true });
  return some({ Execution: some({ Id, StartTime: time }), State: some({ EnteredTime: time }), StateMachine: some({ Id }) });
}

/** One task may start executions under many names, of which the first faulty one stands for the rest. */
export function faultsOf(names: readonly Name[], violationOf: (name: Name) => Violation | undefined): Violation[] {
  const faults = new Map<string, Violation>();
  for (const name of names) {
    const place = `${name.resource.stack.id} ${name.resource.logicalId} ${name.kind} ${name.state}`;
    const violation = faults.has(place) ? undefined : violationOf(name);
    if (violation) faults.set(place, violation);
  }
  return [...faults.values()];
}
