/** Small builders for templates and definitions, and ways to check them. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import * as path from 'node:path';
import { Options } from '../../src/engine/options';
import { reportOn } from '../../src/engine/run';
import { Finding, Report } from '../../src/report/report';
import { Deployment } from '../../src/template/deployment';
import { StackSource } from '../../src/template/source';
import { Json, JsonObject } from '../../src/util/json';

export const ACCOUNT = '123456789012';

export function range<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** `{ Prefix0: ..., Prefix1: ... }` */
export function numbered(prefix: string, count: number, make: (index: number) => JsonObject): Record<string, JsonObject> {
  return Object.fromEntries(range(count, (index) => [`${prefix}${index}`, make(index)]));
}

export function tagList(count: number): JsonObject[] {
  return range(count, (index) => ({ Key: `tag${index}`, Value: 'x' }));
}

/** A graph that runs its states in the order given. */
export function sequence(states: Record<string, JsonObject>, fields: JsonObject = {}): JsonObject {
  const names = Object.keys(states);
  const linked = names.map((name, index) => [name, { ...states[name], ...index === names.length - 1 ? { End: true } : { Next: names[index + 1] } }]);
  return { StartAt: names[0], States: Object.fromEntries(linked), ...fields };
}

export const state = {
  pass: (fields: JsonObject = {}): JsonObject => ({ Type: 'Pass', ...fields }),
  wait: (seconds: Json): JsonObject => ({ Type: 'Wait', Seconds: seconds }),
  task: (integration: string, parameters: JsonObject = {}, fields: JsonObject = {}): JsonObject =>
    ({ Type: 'Task', Resource: `arn:aws:states:::${integration}`, Parameters: parameters, ...fields }),
  lambda: (fields: JsonObject = {}) => state.task('lambda:invoke', { FunctionName: 'f' }, fields),
  query: (parameters: JsonObject = {}, fields: JsonObject = {}) =>
    state.task('athena:startQueryExecution.sync', { QueryString: 'SELECT 1', WorkGroup: 'outside', ...parameters }, fields),
  parallel: (...branches: JsonObject[]): JsonObject => ({ Type: 'Parallel', Branches: branches }),
  map: (body: JsonObject, fields: JsonObject = {}): JsonObject => ({ Type: 'Map', ItemProcessor: body, ResultPath: null, ...fields }),
  distributed: (type: 'STANDARD' | 'EXPRESS', body: JsonObject, fields: JsonObject = {}) =>
    state.map({ ...body, ProcessorConfig: { Mode: 'DISTRIBUTED', ExecutionType: type } }, fields),
};

/** Asks, and waits `seconds` before it asks again. */
export function pollingLoop(seconds: number, ask: JsonObject = state.lambda(), fields: JsonObject = {}): JsonObject {
  return {
    StartAt: 'Ask',
    States: {
      Ask: { ...ask, Next: 'IsReady' },
      IsReady: { Type: 'Choice', Choices: [{ Variable: '$.status', StringEquals: 'RUNNING', Next: 'Sleep' }], Default: 'Ready' },
      Sleep: { ...state.wait(seconds), Next: 'Ask' },
      Ready: { Type: 'Succeed' },
    },
    ...fields,
  };
}

export function resource(type: string, properties: JsonObject = {}, attributes: JsonObject = {}): JsonObject {
  return { Type: `AWS::${type}`, Properties: properties, ...attributes };
}

export function stateMachine(definition: JsonObject = sequence({ Start: state.pass() }), workload?: JsonObject, properties: JsonObject = {}) {
  const attributes = workload && { Metadata: { QuotaGuard: { Workload: workload } } };
  return resource('StepFunctions::StateMachine', { Definition: definition, ...properties }, attributes);
}

export function expressMachine(definition: JsonObject, workload?: JsonObject): JsonObject {
  return stateMachine(definition, workload, { StateMachineType: 'EXPRESS' });
}

export function workGroup(name: Json, configuration?: JsonObject, properties: JsonObject = {}): JsonObject {
  const managed = { ManagedQueryResultsConfiguration: { Enabled: true } };
  return resource('Athena::WorkGroup', { Name: name, WorkGroupConfiguration: configuration ?? managed, ...properties });
}

/** A parameter `Stage`, and conditions on it that exclude each other. */
export const STAGE_CONDITIONS = {
  Parameters: { Stage: { Type: 'String' } },
  Conditions: { IsProd: { 'Fn::Equals': [{ Ref: 'Stage' }, 'prod'] }, IsTest: { 'Fn::Equals': [{ Ref: 'Stage' }, 'test'] } },
};

export type TestStack = Partial<StackSource> & Pick<StackSource, 'template'>;

export function deploymentOfStacks(stacks: readonly TestStack[]): Deployment {
  const group = { name: '' };
  return new Deployment(stacks.map((stack, index) => ({ name: `Stack${index}`, stackName: `Stack${index}`, file: `${index}.json`, group, ...stack })));
}

export function checkStacks(stacks: readonly TestStack[], options: Options = {}): Report {
  return reportOn(deploymentOfStacks(stacks), { options, acknowledgements: [], alarms: [] });
}

/** Checks one stack. `sections` are the template's other sections. */
export function checkResources(resources: JsonObject, context: Options & { region?: string; sections?: JsonObject } = {}): Report {
  const { region, sections, ...options } = context;
  return checkStacks([{ template: { ...sections, Resources: resources }, region, account: region && ACCOUNT }], options);
}

export function rulesOf({ findings }: Pick<Report, 'findings'>): string[] {
  return findings.map(({ rule }) => rule);
}

/** The one finding of a rule. */
export function findingOf({ findings }: Pick<Report, 'findings'>, rule: string): Finding {
  const found = findings.filter((finding) => finding.rule === rule);
  if (found.length !== 1) throw new Error(`Expected one ${rule}, got: ${findings.map((one) => `${one.rule}: ${one.message}`).join('\n') || 'nothing'}`);
  return found[0];
}

const folders: string[] = [];
afterAll(() => folders.splice(0).forEach((folder) => rmSync(folder, { recursive: true, force: true })));

/** Writes files into a new folder, which is removed after the tests. */
export function folderOf(files: Record<string, string | Buffer | JsonObject> = {}): string {
  const folder = mkdtempSync(path.join(tmpdir(), 'quota-guard-'));
  folders.push(folder);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2));
  }
  return folder;
}
