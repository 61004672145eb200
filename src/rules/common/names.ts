import { Analysis } from '../../engine/analyse';
import { Resource } from '../../template/resource';
import { NAME_PROPERTIES, TYPES } from '../../template/types';
import { Json } from '../../util/json';
import { argumentOf, calls } from '../../workflow/task';

export type NameKind =
  'state machine' | 'activity' | 'execution' | 'alias' | 'state' | 'Map label' | 'workgroup' | 'named query' | 'prepared statement';

export interface Name {
  readonly kind: NameKind;
  readonly resource: Resource;
  readonly state?: string;
  readonly value: Json | undefined;
}

export const NAMED_TYPES: ReadonlyMap<string, NameKind> = new Map([
  [TYPES.stateMachine, 'state machine'],
  [TYPES.activity, 'activity'],
  [TYPES.alias, 'alias'],
  [TYPES.workGroup, 'workgroup'],
  [TYPES.namedQuery, 'named query'],
  [TYPES.preparedStatement, 'prepared statement'],
] as const);

/** Every name that the templates choose, but those of states. */
export function namesIn({ deployment, machines }: Analysis): Name[] {
  const names: Name[] = deployment.ofType(...NAMED_TYPES.keys())
    .map((resource) => ({ kind: NAMED_TYPES.get(resource.type)!, resource, value: resource.get(...NAME_PROPERTIES.get(resource.type)!) }));
  for (const { resource, states } of machines) {
    for (const state of states.filter(({ type, task }) => type === 'Map' || task?.service === 'sfn')) {
      if (state.type === 'Map') names.push({ kind: 'Map label', resource, state: state.name, value: state.raw.Label });
      if (!calls(state, 'sfn', 'startExecution', 'startSyncExecution')) continue;
      names.push({ kind: 'execution', resource, state: state.name, value: argumentOf(state, deployment.references, 'Name') });
    }
  }
  return names.filter(({ value }) => value !== undefined && value !== null);
}
