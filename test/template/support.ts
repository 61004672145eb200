import * as path from 'node:path';
import { check, CheckFlags } from '../../src/cli/check';
import { Report } from '../../src/report/report';
import { Inputs } from '../../src/template/inputs';
import { Json, JsonObject } from '../../src/util/json';
import { deploymentOfStacks, folderOf, resource, sequence, state, TestStack } from '../support/templates';

export const ref = (name: Json): JsonObject => ({ Ref: name });
export const sub = (text: string, variables?: JsonObject): JsonObject => ({ 'Fn::Sub': variables ? [text, variables] : text });
export const join = (separator: string, ...items: Json[]): JsonObject => ({ 'Fn::Join': [separator, items] });
export const getAtt = (logicalId: string, attribute: string): JsonObject => ({ 'Fn::GetAtt': [logicalId, attribute] });
export const NO_VALUE = ref('AWS::NoValue');
export const ifProd = (yes: Json, no: Json = NO_VALUE): JsonObject => ({ 'Fn::If': ['IsProd', yes, no] });

/** What Express refuses, so that `express-unsupported` shows that the definition was read. */
export const AWAITED_QUERY = sequence({ Query: state.query() });

export function express(properties: JsonObject): JsonObject {
  return resource('StepFunctions::StateMachine', { StateMachineType: 'EXPRESS', ...properties });
}

export function table(location: Json, parameters?: Json): JsonObject {
  return resource('Glue::Table', { DatabaseName: 'lake', TableInput: { StorageDescriptor: { Location: location }, Parameters: parameters } });
}

export function resultsAt(location: Json): JsonObject {
  return resource('Athena::WorkGroup', { Name: 'analysts', WorkGroupConfiguration: { ResultConfiguration: { OutputLocation: location } } });
}

/** A value as the first stack resolves it, with each reference as `${Label}`. */
export function resolved(value: Json, ...stacks: TestStack[]): Json | undefined {
  const [stack] = deploymentOfStacks(stacks).stacks;
  const result = stack.resolve(value);
  return result === undefined ? result : JSON.parse(stack.references.show(JSON.stringify(result)));
}

export type Files = Parameters<typeof folderOf>[0];

/** Writes files, and checks their folder or the given paths in it. */
export function checkFiles(files: Files, paths = ['.'], flags: CheckFlags = {}): Report {
  const folder = folderOf(files);
  return check(new Inputs(paths.map((given) => path.join(folder, given))), flags);
}

export function reasonsOf({ unchecked }: Report): string[] {
  return unchecked.map(({ logicalId, reason }) => `${logicalId ?? ''}: ${reason}`);
}
