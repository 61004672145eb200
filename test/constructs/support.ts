import { App, Environment, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { asList, asObject, at, isObject, Json, JsonObject } from '../../src/util/json';

export const ACCOUNT = '111122223333';
export const IRELAND = { account: ACCOUNT, region: 'eu-west-1' };
export const STOCKHOLM = { account: ACCOUNT, region: 'eu-north-1' };

export function newApp(context: Record<string, unknown> = {}): App {
  return new App({ builtinCloudFormationValidation: false, context: { '@aws-cdk/core:defaultCrossStackReferences': 'strong', ...context } });
}

export function newStack(env: Environment = IRELAND): Stack {
  return new Stack(newApp(), 'Lake', { env });
}

export function newRole(scope: Construct, id = 'Caller'): iam.Role {
  return new iam.Role(scope, id, { assumedBy: new iam.AccountRootPrincipal() });
}

export function passing(scope: Construct, id = 'Pass'): sfn.DefinitionBody {
  return sfn.DefinitionBody.fromChainable(new sfn.Pass(scope, id));
}

/** A template's value with each join as one string, in which a reference reads `<Id>` or `<Id.Attribute>`, without the id's hash. */
export function plain(value: Json | undefined): Json {
  if (Array.isArray(value)) return value.map(plain);
  if (!isObject(value)) return value as Json;
  const short = (id: Json | undefined) => String(id).replace(/[\dA-F]{8}$/, '');
  const [separator, parts] = asList(value['Fn::Join']);
  if (Array.isArray(parts)) return parts.map(plain).map((part) => (typeof part === 'string' ? part : `<${Object.keys(asObject(part))}>`)).join(String(separator));
  if (value.Ref) return value.Ref === 'AWS::Partition' ? 'aws' : `<${short(value.Ref)}>`;
  if (value['Fn::GetAtt']) return `<${asList(value['Fn::GetAtt']).map(short).join('.')}>`;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plain(item)]));
}

export function templateOf(stack: Stack): Template {
  return Template.fromStack(stack);
}

export function resourcesOf(stack: Stack, type: string): JsonObject[] {
  return Object.values(templateOf(stack).findResources(type)).map((resource) => asObject(plain(resource)));
}

export function propertiesOf(stack: Stack, type: string): JsonObject[] {
  return resourcesOf(stack, type).map((resource) => asObject(resource.Properties));
}

export function definitionOf(stack: Stack, index = 0): JsonObject {
  return JSON.parse(String(propertiesOf(stack, 'AWS::StepFunctions::StateMachine')[index].DefinitionString));
}

export function statementsOf(stack: Stack, rolePrefix: string): JsonObject[] {
  return propertiesOf(stack, 'AWS::IAM::Policy')
    .filter(({ Roles }) => String(Roles).startsWith(`<${rolePrefix}`))
    .flatMap((policy) => asList(at(policy, 'PolicyDocument', 'Statement')).map(asObject));
}

/** The actions that a role is allowed, sorted, by resource. */
export function allowed(stack: Stack, rolePrefix: string): Record<string, string[]> {
  const actions: Record<string, string[]> = {};
  for (const { Action, Resource } of statementsOf(stack, rolePrefix)) {
    for (const resource of [Resource].flat().map(String)) {
      actions[resource] = [...new Set([...actions[resource] ?? [], ...[Action].flat().map(String)])].sort();
    }
  }
  return actions;
}
