import * as fc from 'fast-check';
import { AWAITED_QUERY, express, getAtt, ifProd, join, NO_VALUE, ref, resultsAt, sub, table } from './support';
import { readDefinition } from '../../src/template/definition';
import { parseDocument } from '../../src/template/document';
import { InputError } from '../../src/util/input-error';
import { Json, JSON_STRING_PATTERN, JsonObject, valuesIn } from '../../src/util/json';
import { checkStacks, deploymentOfStacks, resource, STAGE_CONDITIONS, stateMachine, tagList, workGroup } from '../support/templates';

const RUNS = Number(process.env.PROPERTY_RUNS ?? 500);
const ROUTE = { StateMachineVersionArn: ref('Version'), Weight: 100 };
const TEMPLATE: JsonObject = {
  Transform: ['AWS::Serverless-2016-10-31', 'AWS::LanguageExtensions'],
  Parameters: { ...STAGE_CONDITIONS.Parameters, Teams: { Type: 'CommaDelimitedList', Default: 'a,b' }, Secret: { Type: 'String', NoEcho: true } },
  Conditions: { ...STAGE_CONDITIONS.Conditions, Either: { 'Fn::Or': [{ Condition: 'IsProd' }, { 'Fn::Not': [{ Condition: 'IsTest' }] }] } },
  Mappings: { Names: { a: { Name: 'one' } } },
  Resources: {
    'Lake': resource('S3::Bucket', { Tags: [...tagList(2), ifProd({ Key: 'a', Value: 'b' })], LifecycleConfiguration: { Rules: [{ ExpirationInDays: 1 }] } }),
    'Events': table(sub('s3://${Lake}/a/'), { 'projection.enabled': true, 'projection.a.type': 'integer', 'projection.a.range': '1,9' }),
    'Crawler': resource('Glue::Crawler', { Targets: { S3Targets: [{ Path: { 'Fn::ImportValue': 'lake' } }] } }),
    'Group': { ...resultsAt(join('/', 's3:/', { 'Fn::Select': [5, { 'Fn::Split': [':', getAtt('Lake', 'Arn')] }] })), Condition: 'Either' },
    'Saved': resource('Athena::NamedQuery', { WorkGroup: ref('Group'), QueryString: 'CREATE TABLE a AS SELECT 1' }),
    'Prepared': resource('Athena::PreparedStatement', { WorkGroup: ref('Group'), StatementName: { 'Fn::FindInMap': ['Names', 'a', 'Name'] } }),
    'Reserved': resource('Athena::CapacityReservation', { CapacityAssignmentConfiguration: { CapacityAssignments: [{ WorkgroupNames: ['a'] }] } }),
    'Flow': stateMachine(undefined, { ConcurrentExecutions: 2 }),
    'Joined': express({ DefinitionString: { 'Fn::ToJsonString': AWAITED_QUERY }, DefinitionSubstitutions: { A: { 'Fn::Length': ref('Teams') } } }),
    'Version': resource('StepFunctions::StateMachineVersion', { StateMachineArn: ref('Flow') }),
    'Alias': resource('StepFunctions::StateMachineAlias', { Name: 'live', RoutingConfiguration: [ROUTE] }, {
      Metadata: { QuotaGuard: { Acknowledge: [{ Id: 'near-limit', Reason: 'Known' }] } },
    }),
    'Sam': resource('Serverless::StateMachine', {
      DefinitionUri: { Bucket: 'a', Key: 'b' },
      AutoPublishAlias: 'live',
      Tags: { a: sub('${B}', { B: { 'Fn::GetStackOutput': { StackName: 'Stack0', OutputName: 'Name' } } }) },
      Events: { Tick: { Type: 'Schedule', Properties: { Schedule: 'rate(1 minute)' } } },
    }),
    'Child': resource('CloudFormation::Stack', { TemplateURL: 'child', Parameters: { Stage: ref('Stage') }, Tags: tagList(1) }),
    'Fn::ForEach::Teams': ['Team', ['a', 'b'], { 'Group${Team}': workGroup(sub('${Team}')) }],
  },
  Outputs: { Name: { Value: getAtt('Child', 'Outputs.Name'), Export: { Name: 'lake' } } },
};
const ODD_VALUES: Json[] = [null, true, -1, 0.5, 1e308, '', [], {}, [[]], [null], NO_VALUE, 'constructor', '__proto__', '${', '\x7F1\x80', '\uFDD0', '\uD800'];
const ODD_KEYS = ['Ref', 'Condition', 'Fn::If', 'Fn::Sub', 'Fn::Join', 'Fn::GetAtt', 'Fn::Select', 'Fn::Transform', 'Fn::ForEach::X', 'constructor', ''];

function orRefusal(run: () => void): void {
  try {
    run();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
}

test('a mutated template gives a report or a refusal', () => {
  const mutation = fc.record({
    place: fc.nat(),
    kind: fc.constantFrom('replace', 'remove', 'rename', 'condition'),
    value: fc.oneof(fc.constantFrom(...ODD_VALUES), fc.constantFrom(...valuesIn(TEMPLATE) as Json[])),
    newKey: fc.constantFrom(...ODD_KEYS),
  });
  let reports = 0;
  fc.assert(fc.property(fc.array(mutation, { minLength: 1, maxLength: 8 }), (mutations) => {
    const copy = <T>(value: T): T => JSON.parse(JSON.stringify(value));
    const template = copy(TEMPLATE);
    const places = valuesIn(template).flatMap((holder) =>
      (typeof holder === 'object' && holder !== null ? Object.keys(holder).map((key) => ({ holder: holder as JsonObject, key })) : []));
    for (const { place, kind, value, newKey } of mutations) {
      const { holder, key } = places[place % places.length];
      if (kind === 'rename') holder[newKey] = holder[key];
      holder[key] = { replace: copy(value), condition: ifProd(holder[key] ?? null, copy(value)), remove: undefined, rename: undefined }[kind];
    }
    const child = { name: 'Child', file: 'child.json', template: copy(template) };
    orRefusal(() => {
      const { findings, unchecked } = checkStacks([{ template: child.template, nestedTemplate: () => child, parameters: { Secret: 'hunter 2' } }]);
      expect(JSON.stringify([findings, unchecked])).not.toContain('hunter');
      reports++;
    });
  }), { seed: 1, numRuns: RUNS });
  expect(reports).toBeGreaterThan(RUNS * 0.9);
});

const textOf = (...pieces: string[]) => fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((chosen) => chosen.join(''));

test('any text is a document or is refused', () => {
  const text = textOf('Resources', ': ', '\n', '  ', '- ', '{', '}', '[', ']', '"', '\\', ',', '!Ref ', '!!int ', '! ', '&a ', '*a', '<<', '---', '%', '\0', '? ');
  fc.assert(fc.property(text, fc.constantFrom('a.json', 'a.yaml'), (content, file) =>
    orRefusal(() => expect(parseDocument(content, file).lineOf('A') ?? 1).toBeGreaterThan(0))), { seed: 1, numRuns: RUNS });
});

test('the pattern for strings ends where JSON does', () => {
  fc.assert(fc.property(textOf('"', '\\', 'a', '\n'), textOf('"', '\\', 'a'), (value, rest) => {
    expect(new RegExp(JSON_STRING_PATTERN).exec(JSON.stringify(value) + rest)?.[0]).toBe(JSON.stringify(value));
  }), { seed: 1, numRuns: RUNS });
});

describe('substitutions', () => {
  const read = (properties: JsonObject) =>
    readDefinition(deploymentOfStacks([{ template: { Resources: { Flow: express(properties) } } }]).resources[0]);
  const value = textOf('"', '\\', 'u', '00', 'n', '\n', '\t', ',', ':', '}', '${X}', '$&', 'é');

  test('in a string never break the JSON', () => {
    fc.assert(fc.property(value, value, (X, Y) => {
      expect(read({ Definition: { Comment: '${X} ${Y}' }, DefinitionSubstitutions: { X, Y } })?.json).toHaveProperty('Comment');
    }), { seed: 1, numRuns: RUNS });
  });

  test('anywhere give a size', () => {
    fc.assert(fc.property(textOf('{', '}', '"', '\\', ':', ',', '[', ']', '1', '${X}', '${Y}', '${', ' '), value, (DefinitionString, X) => {
      expect(read({ DefinitionString, DefinitionSubstitutions: { X } })?.bytes).toBeGreaterThanOrEqual(0);
    }), { seed: 1, numRuns: RUNS });
  });
});
