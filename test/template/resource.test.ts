import { getAtt, ifProd, join, NO_VALUE, ref, resolved } from './support';
import { isKnown, knownPrefix } from '../../src/template/references';
import { Json, JsonObject } from '../../src/util/json';
import { deploymentOfStacks, resource, STAGE_CONDITIONS } from '../support/templates';

function tableWith(TableInput: Json) {
  const Resources = { Table: resource('Glue::Table', { TableInput }), Lake: resource('S3::Bucket', { BucketName: 'lake' }) };
  return deploymentOfStacks([{ template: { ...STAGE_CONDITIONS, Resources } }]).resources[0];
}

test('reads a value below a property without resolving those beside it', () => {
  const tooDeep = JSON.parse(`${'['.repeat(1000)}${']'.repeat(1000)}`);
  const table = tableWith({ StorageDescriptor: { Location: join('', 's3://', ref('Lake')), Columns: tooDeep } });
  expect(table.get('TableInput', 'StorageDescriptor', 'Location')).toBe('s3://lake');
  expect(table.get('TableInput', 'Parameters', 'missing')).toBeUndefined();
  expect(table.get('TableInput', 'constructor')).toBeUndefined();
});

test('follows a path through a condition', () => {
  const table = tableWith({ StorageDescriptor: ifProd({ Location: 'a' }, { Location: 'b' }) });
  const location = table.get('TableInput', 'StorageDescriptor', 'Location');
  expect(table.stack.references.alternatives(location).map(({ value }) => value)).toEqual(['a', 'b']);
});

test.each<[string, Json, boolean]>([
  ['written out', { Name: ref('Stage') }, false],
  ['a parameter', ref('Stage'), true],
  ['changed by a macro', { 'Name': 'a', 'Fn::Transform': { Name: 'AWS::Include' } }, true],
])('tells whether a property that is %s is unknown', (_, value, isUnknown) => {
  expect(tableWith(value).isUnknown('TableInput')).toBe(isUnknown);
});

test('resolving leaves the template as it was', () => {
  const written: JsonObject = JSON.parse(`{"__proto__": ${JSON.stringify(ref('Lake'))}, "Kept": {"a": 1}, "Gone": ${JSON.stringify(NO_VALUE)}}`);
  const before = JSON.stringify(written);
  expect(JSON.stringify(tableWith(written).get('TableInput'))).toBe('{"__proto__":"lake","Kept":{"a":1}}');
  expect(JSON.stringify(written)).toBe(before);
});

test.each<[Json, string]>([
  [join('', 'a{{resolve:ssm:', 'name}}b'), 'a${resolve:ssm:name}b'],
  [join('-', '{{resolve:ssm:name}}', 5), '${resolve:ssm:name}-5'],
  [join(':', 'dummy-value-for-stage', 'jobs'), '${?}:jobs'],
  [join('', '{{resolve:secretsmanager:', '{{resolve:ssm:x}}', '}}'), '${resolve:secretsmanager:${resolve:ssm:x}}'],
  [join('', getAtt('Lake', 'Arn'), '/*'), '${Lake.Arn}/*'],
])('%j is %s', (value, text) => {
  expect(resolved(value, { template: { Resources: {} } })).toBe(text);
});

test.each(['a\x7Fb', '\x7F1', 'a\x80b', '1\x80'])("a user's control character in %j is no reference", (text) => {
  expect([isKnown(text), knownPrefix(text)]).toEqual([true, text]);
});
