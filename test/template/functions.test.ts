import { getAtt, ifProd, join, NO_VALUE, reasonsOf, ref, resolved, sub } from './support';
import { Json, JsonObject } from '../../src/util/json';
import { ACCOUNT, checkResources, checkStacks, resource, rulesOf, STAGE_CONDITIONS, workGroup } from '../support/templates';

const template: JsonObject = {
  Parameters: {
    ...STAGE_CONDITIONS.Parameters,
    Given: { Type: 'String', Default: 'default' },
    Open: { Type: 'String', Default: 'default' },
    Teams: { Type: 'CommaDelimitedList' },
    Stored: { Type: 'AWS::SSM::Parameter::Value<String>' },
    Dynamic: { Type: 'String' },
  },
  Conditions: { ...STAGE_CONDITIONS.Conditions, Yes: { 'Fn::Equals': [ref('Given'), 'given'] }, No: { 'Fn::Not': [{ Condition: 'Yes' }] } },
  Mappings: { Sizes: { given: { Name: 'found', List: ['a', 'b'] } }, Included: { 'Fn::Transform': { Name: 'AWS::Include' } } },
  Resources: {
    Named: resource('S3::Bucket', { BucketName: 'lake' }),
    Unnamed: resource('S3::Bucket'),
    Perhaps: resource('S3::Bucket', { BucketName: ifProd('lake') }),
    Circle: resource('S3::Bucket', { BucketName: sub('x${Circle}') }),
    Flow: resource('StepFunctions::StateMachine', { StateMachineName: 'flow' }),
    Setting: resource('SSM::Parameter', { Value: 'stored' }),
    Custom: { Type: 'Custom::Thing', Properties: { Name: 'in' } },
  },
};
const parameters = { Given: 'given', Teams: 'a, b', Stored: '/path', Dynamic: '{{resolve:ssm:/a}}' };
const select = (index: Json, list: Json) => ({ 'Fn::Select': [index, list] });
const split = (delimiter: string, text: Json) => ({ 'Fn::Split': [delimiter, text] });
const find = (...keys: Json[]) => ({ 'Fn::FindInMap': keys });

test.each<[string, Json, Json | undefined]>([
  ['a given parameter', ref('Given'), 'given'],
  ['a default is not the value', ref('Open'), '${Open}'],
  ['a list parameter', ref('Teams'), ['a', 'b']],
  ['an SSM parameter type is given the name of its value', ref('Stored'), '${Stored}'],
  ['a parameter that is given a dynamic reference', ref('Dynamic'), '${resolve:ssm:/a}'],
  ['the stack name', ref('AWS::StackName'), 'Stack0'],
  ['no value', NO_VALUE, undefined],
  ['no value in lists and objects', { a: NO_VALUE, b: [1, NO_VALUE] }, { b: [1] }],
  ['a named bucket', ref('Named'), 'lake'],
  ['a bucket that may have no name', ref('Perhaps'), '${Perhaps}'],
  ['a name that refers to itself', ref('Circle'), 'x${Circle.BucketName}'],
  ['the ARN of a bucket', getAtt('Unnamed', 'Arn'), 'arn:${AWS::Partition}:s3:::${Unnamed}'],
  ['a name, in the dotted form', { 'Fn::GetAtt': 'Flow.Name' }, 'flow'],
  ['the value of an SSM parameter', getAtt('Setting', 'Value'), 'stored'],
  ['an attribute of a custom resource', getAtt('Custom', 'Name'), '${Custom.Name}'],
  ['Sub', sub('${Given}-${Flow.Name}-${Open}-${!Kept}'), 'given-flow-${Open}-${Kept}'],
  ['Sub with variables', sub('${Given}${N}', { Given: ref('Named'), N: 5 }), 'lake5'],
  ['Join', join('-', 'a', 1, NO_VALUE, ref('Open')), 'a-1-${Open}'],
  ['Join of a list parameter', { 'Fn::Join': ['+', ref('Teams')] }, 'a+b'],
  ['Join drops the delimiter with an item that may be absent', join(' ', 'a', ifProd('b')), 'a${Fn::If}'],
  ['Split', split(',', 'a,,b'), ['a', '', 'b']],
  ['Select', select('1', ref('Teams')), 'b'],
  ['Select past the end', select(2, ref('Teams')), '${Fn::Select}'],
  ['Select before a reference', select(0, split('/', sub('a/${Open}/c'))), 'a'],
  ['Select after a reference, which may hold the delimiter', select(2, split('/', sub('a/${Open}/c'))), '${Fn::Select}'],
  ['Select of a bucket name from its ARN', select(5, split(':', getAtt('Unnamed', 'Arn'))), '${Unnamed}'],
  ['Select after an item that may be absent', select(1, [ifProd('a'), 'b', 'c']), '${Fn::Select}'],
  ['Select after an item that is there either way', select(1, [ifProd('a', 'z'), 'b']), 'b'],
  ['FindInMap', find('Sizes', ref('Given'), 'List'), ['a', 'b']],
  ['FindInMap with a default', find('Sizes', 'other', 'Name', { DefaultValue: 'else' }), 'else'],
  ['FindInMap with an unknown key', find('Sizes', ref('Open'), 'Name', { DefaultValue: 'else' }), '${Fn::FindInMap}'],
  ['FindInMap in a map that a macro fills', find('Included', 'a', 'b', { DefaultValue: 'else' }), '${Fn::FindInMap}'],
  ['If that holds', { 'Fn::If': ['Yes', 'a', 'b'] }, 'a'],
  ['If that does not', { 'Fn::If': ['No', 'a', 'b'] }, 'b'],
  ['If undecided', ifProd('a', 'b'), '${Fn::If}'],
  ['If undecided, with equal branches', ifProd('a', 'a'), 'a'],
  ['If undecided, within one bucket', ifProd('s3://lake/a', 's3://lake/b'), 's3://lake/${Fn::If}'],
  ['Length', { 'Fn::Length': ref('Teams') }, 2],
  ['Length of a list that may be shorter', { 'Fn::Length': ['a', ifProd('b')] }, '${Fn::Length}'],
  ['ToJsonString', { 'Fn::ToJsonString': { a: [ref('Given')] } }, '{"a":["given"]}'],
  ['Base64', { 'Fn::Base64': 'a' }, '${Fn::Base64}'],
  ['GetAZs', select(0, { 'Fn::GetAZs': '' }), '${Fn::Select}'],
  ['Cidr', { 'Fn::Cidr': ['10.0.0.0/16', 2, 8] }, '${Fn::Cidr}'],
  ['a macro among keys', { 'a': 1, 'Fn::Transform': {} }, '${Fn::Transform}'],
  ['an import from outside', { 'Fn::ImportValue': 'lake' }, '${Fn::ImportValue lake}'],
  ['a dynamic reference', 'a-{{resolve:ssm:/b:1}}', 'a-${resolve:ssm:/b:1}'],
  ['a dynamic reference that is joined', join('', '{{resolve:ssm:', ref('Open'), '}}'), '${resolve:ssm:${Open}}'],
  ['a lookup that the CDK has yet to make', 'a-dummy-value-for-/team/name', 'a-${?}'],
  ['a loop among keys', { 'Fn::ForEach::L': ['T', ['a-1'], { 'K&{T}': sub('${T}!'), 'R${T}': ref('T') }] }, { 'Ka1': 'a-1!', 'Ra-1': 'a-1' }],
  ['a loop over text that was decoded wrongly', { 'Fn::ForEach::L': ['T', ['bobâ\x80\x99s', ref('Open')], { 'K&{T}': 1 }] }, { 'Kbobs': 1, 'K${Open}': 1 }],
  ['an object with Ref among other keys', { Ref: 'Given', Other: 1 }, { Ref: 'Given', Other: 1 }],
])('%s', (_name, value, expected) => {
  expect(resolved(value, { template, parameters })).toEqual(expected);
});

test('pseudo parameters follow the environment', () => {
  const arn = sub('${AWS::Partition}:${AWS::Region}:${AWS::AccountId}');
  expect(resolved(arn, { template, account: ACCOUNT, region: 'cn-north-1' })).toBe(`aws-cn:cn-north-1:${ACCOUNT}`);
});

describe('imports', () => {
  const imported = { 'Fn::ImportValue': 'name' };
  const exporting = (value: Json, more: JsonObject = {}) => ({ template: { Outputs: { Out: { Value: value, Export: { Name: 'name' } } }, ...more } });

  test('find the one export of their environment', () => {
    expect(resolved(imported, { template }, exporting('lake'))).toBe('lake');
    expect(resolved(imported, { template }, { ...exporting('lake'), region: 'eu-west-1' })).toBe('${Fn::ImportValue name}');
    expect(resolved(imported, { template }, exporting('a'), exporting('b'))).toBe('${Fn::ImportValue name}');
  });

  test('in a circle are unknown', () => {
    expect(resolved(imported, exporting(join('', 'a', imported)))).toBe('a${Fn::ImportValue name}');
  });
});

test('a NoEcho value is in no report, whether given or the default', () => {
  const report = checkStacks([{
    template: {
      Parameters: { Given: { Type: 'String', NoEcho: true }, Left: { Type: 'String', NoEcho: 'true', Default: 'hunter 3' } },
      Resources: {
        A: workGroup(ref('Given')),
        B: workGroup(sub('bad name ${Given} ${Left}'), undefined, { Tags: [{ Key: sub('${Given}!'), Value: ref('Left') }] }),
      },
    },
    parameters: { Given: 'hunter 2' },
  }]);
  expect(rulesOf(report).sort()).toEqual(['name-format', 'tag-format']);
  expect(JSON.stringify(report)).not.toContain('hunter');
});

describe('Fn::ForEach among resources', () => {
  const loop = (list: Json) => ({ 'Fn::ForEach::Teams': ['Team', list, { 'Group${Team}': workGroup(sub('a ${Team}')) }] });

  test('nests', () => {
    const { findings } = checkResources({ 'Fn::ForEach::Outer': ['Outer', ['x', 'y'], loop([sub('${Outer}1'), sub('${Outer}2')])] });
    expect(findings.map(({ logicalId }) => logicalId)).toEqual(['Groupx1', 'Groupx2', 'Groupy1', 'Groupy2']);
  });

  test('names an unchecked resource whose logical id is partly known', () => {
    const named = { 'Fn::ForEach::Teams': ['Team', [ref('Stage')], { 'Group${Team}': workGroup(ref('Stage')) }] };
    expect(checkResources(named, { sections: STAGE_CONDITIONS }).unchecked).toMatchObject([{ logicalId: 'Group${Stage}' }]);
  });

  test.each<Json>([[ref('Stage')], [['a', ifProd('b')]]])('over %j is unchecked', (list) => {
    const report = checkResources(loop(list), { sections: STAGE_CONDITIONS });
    expect(report.findings).toEqual([]);
    expect(reasonsOf(report)).toEqual(['Fn::ForEach::Teams: The resources of a loop whose list is not known']);
  });
});
