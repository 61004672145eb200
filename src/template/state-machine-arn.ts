import { isKnown } from './references';
import { Resource } from './resource';
import { Stack } from './stack';
import { TYPES } from './types';
import { asList, asText, at, Json } from '../util/json';

/** The ARN of the state machine itself, given its ARN or that of one of its versions or aliases. It may be a reference. */
export function machineArnOf(value: Json | undefined, stack: Stack): string | undefined {
  let arn = value;
  const follow = (type: string, next: (resource: Resource) => Json | undefined) => {
    const resource = stack.references.behind(arn)?.resource;
    if (resource?.type === type) arn = next(resource);
  };
  follow(TYPES.alias, (alias) => versionsOf(alias)[0]);
  follow(TYPES.version, (version) => version.get('StateMachineArn'));
  const parts = asText(arn)?.split(':');
  if (parts?.[0] === 'arn') return parts.slice(0, 7).join(':');
  return parts && !isKnown(parts[0]) ? parts[0] : undefined;
}

export function machineBehind(value: Json | undefined, stack: Stack): Resource | undefined {
  return stack.deployment.find(TYPES.stateMachine, machineArnOf(value, stack), stack.environment);
}

/** The ARNs of the versions that an alias routes to. */
export function versionsOf(alias: Resource): string[] {
  const routes = [...asList(alias.get('RoutingConfiguration')), alias.get('DeploymentPreference')];
  return routes.flatMap((route) => asText(at(route, 'StateMachineVersionArn')) ?? []);
}
