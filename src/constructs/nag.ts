// Acknowledges the cdk-nag findings that our own defaults cause, each by itself, without loading cdk-nag.
import { CfnResource, Stack, Validations } from 'aws-cdk-lib';
import type * as iam from 'aws-cdk-lib/aws-iam';
import { IConstruct } from 'constructs';
import { asList, at, isObject, Json } from '../util/json';

/** Why a statement that a task brings to its state machine has a wildcard. */
export const WILDCARD_REASONS = new WeakMap<iam.PolicyStatement, string>();

export function acknowledge(construct: IConstruct, rule: string, reason: string): void {
  // An id can hold a user's S3 prefix, and Validations.acknowledge() rewrites its spaces and refuses a lone bracket.
  construct.node.addMetadata(Validations.ACKNOWLEDGED_RULES_METADATA_KEY, { [`AwsSolutions-${rule}`]: reason });
}

/** Acknowledges the wildcard resources of one statement. A bare `*` is left to be reported if the role has it for other actions too. */
export function acknowledgeWildcards(role: IConstruct, statement: iam.PolicyStatement, reason: string): void {
  acknowledgeResources(role, reason, () => {
    const ours = new Set<Json>(statement.actions);
    const isShared = () => resourcesOf(statementsBelow(role).filter((other) => !listed(other, 'Action').every((action) => ours.has(action)))).includes('*');
    return statement.resources.map((arn) => flatten(Stack.of(role).resolve(arn))).filter((resource) => resource !== '*' || !isShared());
  });
}

/** Acknowledges every wildcard resource of a policy that takes no statement of the user's. */
export function acknowledgePolicy(policy: IConstruct, reason: string): void {
  acknowledgeResources(policy, reason, () => resourcesOf(statementsBelow(policy)));
}

function acknowledgeResources(construct: IConstruct, reason: string, resources: () => string[]): void {
  // References across stacks take their final form just before validation.
  construct.node.addValidation({
    validate: () => {
      for (const resource of new Set(resources())) {
        if (resource.includes('*')) acknowledge(construct, `IAM5[Resource::${resource}]`, reason);
      }
      return [];
    },
  });
}

function statementsBelow(construct: IConstruct): Json[] {
  return construct.node.findAll()
    .filter((child) => CfnResource.isCfnResource(child) && 'policyDocument' in child)
    .flatMap((policy) => asList(at(Stack.of(construct).resolve((policy as iam.CfnPolicy).policyDocument), 'Statement')));
}

function resourcesOf(statements: Json[]): string[] {
  return statements.flatMap((statement) => listed(statement, 'Resource')).map(flatten);
}

function listed(statement: Json, key: string): Json[] {
  return [at(statement, key) ?? []].flat();
}

/** An ARN as cdk-nag writes it in the id of a finding. */
function flatten(value: Json | undefined): string {
  if (!isObject(value)) return String(value).replaceAll('${', '<').replaceAll('}', '>');
  const [separator, parts] = asList(value['Fn::Join']);
  if (parts) return asList(parts).map(flatten).join(String(separator));
  if (value['Fn::GetAtt']) return `<${asList(value['Fn::GetAtt']).join('.')}>`;
  const text = value['Fn::ImportValue'] ?? value['Fn::Sub'];
  if (text) return flatten(text);
  return value.Ref ? `<${value.Ref}>` : JSON.stringify(value);
}
