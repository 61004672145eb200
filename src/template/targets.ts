/** Finds the function, job or state machine that a name, an ARN or a reference stands for. */
import type { Deployment } from './deployment';
import { isKnown, REFERENCE_PATTERN } from './references';
import { Resource } from './resource';
import { Stack } from './stack';
import { machineArnOf } from './state-machine-arn';
import { TYPES } from './types';
import { Written } from './written';
import { getOrCreate, NONE } from '../util/collections';
import { asText, Json } from '../util/json';

export interface Kind {
  readonly types: readonly string[];
  readonly nameProperty: string;
  /** Takes the name from an ARN. */
  readonly arn: RegExp;
  /** The types that stand for one of these, with the property that says which. */
  readonly aliases?: Readonly<Record<string, string>>;
  /** The other attributes that name it or one of its aliases. */
  readonly attributes?: readonly string[];
}

export const MACHINE: Kind = { types: [TYPES.stateMachine], nameProperty: 'StateMachineName', arn: /:stateMachine:([^:]+)/, attributes: ['Name'] };
export const FUNCTION: Kind = {
  types: [TYPES.function, TYPES.samFunction],
  nameProperty: 'FunctionName',
  arn: /:function:([^:/]+)/,
  aliases: { 'AWS::Lambda::Alias': 'FunctionName', 'AWS::Lambda::Version': 'FunctionName' },
  attributes: ['Alias', 'Version', 'AliasArn', 'FunctionArn'],
};
export const JOB: Kind = { types: [TYPES.job], nameProperty: 'Name', arn: /:glue:[^:]*:[^:]*:job\/(.+)/ };
export const TASK_DEFINITION: Kind = { types: [TYPES.taskDefinition], nameProperty: 'Family', arn: /:task-definition\/([^:]+)/, attributes: ['TaskDefinitionArn'] };
export const JOB_DEFINITION: Kind = { types: [TYPES.jobDefinition], nameProperty: 'JobDefinitionName', arn: /:job-definition\/([^:]+)/, attributes: ['JobDefinitionArn'] };
export const BUILD_PROJECT: Kind = { types: [TYPES.buildProject], nameProperty: 'Name', arn: /:codebuild:[^:]*:[^:]*:project\/(.+)/ };

const REFERENCE_OR_ARN = new RegExp(String.raw`arn:[^\s"'\\,]+|${REFERENCE_PATTERN}`, 'g');
const SINGLE_TYPES = ['AWS::EC2::Instance', 'AWS::SageMaker::NotebookInstance'];
const DEFAULT_FUNCTION_SECONDS = 3;
const DEFAULT_JOB_RUNS = 1;
const instances = new WeakMap<Resource, number | undefined>();
const indexes = new WeakMap<Deployment, Map<Kind, Map<string, Resource[]>>>();

export const functionBehind = soleOf(FUNCTION);
export const jobBehind = soleOf(JOB);
export const taskDefinitionBehind = soleOf(TASK_DEFINITION);
export const jobDefinitionBehind = soleOf(JOB_DEFINITION);

function soleOf(kind: Kind) {
  return (value: Json | undefined, stack: Stack): Resource | undefined => {
    const found = allBehind(kind, value, stack);
    return found.length === 1 ? found[0] : undefined;
  };
}

/** There are several where resources under different conditions share a name. */
export function allBehind(kind: Kind, value: Json | undefined, stack: Stack, aliasesLeft = 2): readonly Resource[] {
  const text = asText((kind === MACHINE && machineArnOf(value, stack)) || value);
  if (text === undefined) return NONE;
  const arn = text.startsWith('arn:') ? text : undefined;
  const name = arn ? kind.arn.exec(arn)?.[1] : text.split(':', 1)[0];
  if (name === undefined) return NONE;
  const referenced = stack.references.behind(name)?.resource;
  const named = (key: string) => indexOf(kind, stack.deployment).get(key)?.filter((one) => !isKnown(key) || isReachedBy(arn, stack, one));
  const candidates = referenced ? [referenced] : named(name) ?? named(byDefault(kind, name, stack));
  return (candidates ?? NONE).flatMap((one) => {
    const property = aliasesLeft > 0 ? kind.aliases?.[one.type] : undefined;
    if (property) return allBehind(kind, Written.of(one).text(property), one.stack, aliasesLeft - 1);
    return kind.types.includes(one.type) ? one : NONE;
  });
}

/** A name with its parameters at their defaults. Not that of a state machine, since what it is given can cause an error. */
function byDefault(kind: Kind, name: string, { references }: Stack): string {
  return kind === MACHINE ? name : references.assumedText(name);
}

/** Those whose ARN or reference stands anywhere in a text, such as a mapping template. */
export function allWithin(kind: Kind, text: string, stack: Stack): Resource[] {
  return [...new Set(text.match(REFERENCE_OR_ARN)?.flatMap((part) => allBehind(kind, part, stack)))];
}

/** Whether an ARN, which may hold wildcards, or else a bare name that a stack uses, can mean a resource in that account and Region. */
export function isReachedBy(arn: string | undefined, from: Stack, { stack, environment }: Resource): boolean {
  const given = arn?.split(':', 5).slice(3) ?? [];
  const own = [asText(stack.ref('AWS::Region'))!, asText(stack.ref('AWS::AccountId'))!];
  if (given.some((part, index) => /^[\w-]+$/.test(part) && isKnown(own[index]) && part !== own[index])) return false;
  return environment === from.environment || (given[1] === own[1] && isKnown(own[1]) && ['', '*', own[0]].includes(given[0]));
}

/** How many of a function, a job or an instance can run at once, if it has a cap of its own. */
export function instancesOf(resource: Resource): number | undefined {
  return getOrCreate(instances, resource, () => capOf(resource));
}

function capOf(resource: Resource): number | undefined {
  const written = Written.of(resource);
  if (SINGLE_TYPES.includes(resource.type)) return 1;
  if (resource.type === TYPES.buildProject) return written.most('ConcurrentBuildLimit');
  if (resource.type !== TYPES.job) return functionSetting(resource, 'ReservedConcurrentExecutions')?.most('ReservedConcurrentExecutions');
  return written.has('ExecutionProperty', 'MaxConcurrentRuns') ? written.most('ExecutionProperty', 'MaxConcurrentRuns') : DEFAULT_JOB_RUNS;
}

/** How long one run can take, where the template tells. */
export function timeoutSecondsOf(resource: Resource): number | undefined {
  if (FUNCTION.types.includes(resource.type)) {
    const setting = functionSetting(resource, 'Timeout');
    return setting ? setting.most('Timeout') : DEFAULT_FUNCTION_SECONDS;
  }
  const written = Written.of(resource);
  if (resource.type === TYPES.jobDefinition) return written.most('Timeout', 'AttemptDurationSeconds');
  const minutes = written.most(resource.type === TYPES.buildProject ? 'TimeoutInMinutes' : 'Timeout');
  return minutes && minutes * 60;
}

/** Where a property of a function is set: on the function, or in SAM's `Globals`. */
export function functionSetting(resource: Resource, property: string): Written | undefined {
  const places = resource.type === TYPES.samFunction ? [Written.of(resource), Written.globals(resource.stack, 'Function')] : [Written.of(resource)];
  return places.find((place) => place.has(property));
}

function indexOf(kind: Kind, deployment: Deployment): Map<string, Resource[]> {
  return getOrCreate(indexes.get(deployment) ?? indexes.set(deployment, new Map()).get(deployment)!, kind, () => {
    const index = new Map<string, Resource[]>();
    for (const resource of deployment.ofType(...kind.types, ...Object.keys(kind.aliases ?? {}))) {
      const names = namesOf(kind, resource).flatMap((name) => (typeof name === 'string' ? [name, byDefault(kind, name, resource.stack)] : []));
      for (const name of new Set(names)) getOrCreate(index, name, () => []).push(resource);
    }
    return index;
  });
}

function namesOf({ types, nameProperty, attributes = [] }: Kind, resource: Resource): (Json | undefined)[] {
  const { stack, logicalId, type } = resource;
  const names: (Json | undefined)[] = types.includes(type) ? Written.of(resource).all(nameProperty).map(({ value }) => value) : [];
  // Of all functions, only SAM's have attributes that name an alias or a version.
  if (type !== TYPES.function) names.push(...attributes.map((attribute) => stack.attribute(logicalId, attribute)));
  const alias = type === TYPES.samFunction ? functionSetting(resource, 'AutoPublishAlias')?.assumedText('AutoPublishAlias') : undefined;
  return alias === undefined ? names : [...names, stack.ref(`${logicalId}Alias${alias}`)];
}
