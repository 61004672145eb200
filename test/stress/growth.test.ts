import { Files, nestedLists, nestedStack, refusalOf, reportOn, template } from './support';
import { Json, JsonObject } from '../../src/util/json';
import { findingOf, numbered, range, resource, rulesOf, tagList, workGroup } from '../support/templates';
import { AWAITED_QUERY, express, getAtt, join, NO_VALUE, ref, sub } from '../template/support';

const bucket = (Tags: Json) => resource('S3::Bucket', { Tags });
const doubling = (twice: (earlier: string) => Json) => template(numbered('G', 60, (i) => workGroup(i === 0 ? 'a' : twice(`G${i - 1}`))));
const entry = (key: string) => ({ 'Fn::FindInMap': ['Map', 'a', key] });
const manyConditions = (count: number) => ({
  Parameters: numbered('P', count, () => ({ Type: 'String' })),
  Conditions: numbered('C', count, (i) => ({ 'Fn::Equals': [ref(`P${i}`), 'yes'] })),
});

test.each<[string, () => Files, RegExp]>([
  ['Sub that doubles', () => doubling((earlier) => sub(`\${${earlier}}\${${earlier}}`)), /t\.json: .* characters/],
  ['Join that doubles', () => doubling((earlier) => join('', ref(earlier), ref(earlier))), /t\.json: .* characters/],
  ['a long name referred to often', () => template({
    Lake: resource('S3::Bucket', { BucketName: 'x'.repeat(1e6) }), Flow: express({ Definition: { A: range(1e4, () => ref('Lake')) } }),
  }), /t\.json: .* characters/],
  ['a long attribute asked for often', () => template({ Lake: bucket(range(1e3, () => entry('name'))) }, {
    Mappings: { Map: { a: { name: getAtt('Other', 'x'.repeat(1e6)) } } },
  }), /t\.json: .* characters/],
  ['mappings that double', () => template({ Lake: bucket(entry('k49')) }, {
    Mappings: { Map: { a: Object.fromEntries(range(50, (i) => [`k${i}`, [entry(`k${i - 1}`), entry(`k${i - 1}`)]])) } },
  }), /t\.json: .* values/],
  ['loops in loops', () => template(range(8, (i) => `L${i}`).reduce<JsonObject>((body, name) =>
    ({ [`Fn::ForEach::${name}`]: [name, range(30, String), body] }), { 'Lake${L0}': bucket([]) })), /t\.json: .* values/],
  ['empty loops over long lists', () => template({ 'Fn::ForEach::A': ['A', entry('all'), { 'Fn::ForEach::B': ['B', entry('all'), {}] }] }, {
    Mappings: { Map: { a: { all: range(1e5, String) } } },
  }), /t\.json: .* values/],
  ['nested stacks that multiply', () => Object.fromEntries(range(21, (i) =>
    [`${i}.json`, { Resources: numbered('Child', i < 20 ? 5 : 0, () => nestedStack(`${i + 1}.json`)) }])), /\d\.json: .* stacks/],
  ['many stack tags on many resources', () => ({
    ...template({ Child: resource('CloudFormation::Stack', { TemplateURL: 'child.json', Tags: tagList(1e4) }) }),
    'child.json': { Resources: numbered('Lake', 1e4, () => bucket([])) },
  }), /child\.json: .* values/],
  ['a template that includes itself', () => template({ Child: nestedStack('t.json') }), /t\.json: .* include itself/],
  ['aliases that multiply', () => ({ 't.yaml': range(30, (i) => `a${i}: &a${i} [${i === 0 ? 'x' : range(9, () => `*a${i - 1}`)}]\n`).join('') }), /t\.yaml: .* aliases/],
  ['an alias inside its anchor', () => ({ 't.yaml': 'Resources: &a { A: *a }' }), /t\.yaml: nested more/],
  ['a long circle of references', () => template(numbered('G', 5000, (i) => workGroup(ref(`G${(i + 1) % 5000}`)))), /t\.json: nested more/],
  ['a definition 100,000 levels deep', () => template({ Flow: express({ DefinitionString: nestedLists(1e5) }) }), /t\.json: the definition of Flow/],
])('%s is refused', (_name, files, message) => {
  expect(refusalOf(files())).toMatch(message);
});

test('a Stage that lists itself is refused', () => {
  const artifacts = { Stage: { type: 'cdk:cloud-assembly', properties: { directoryName: '.' } } };
  expect(refusalOf({ 'out/manifest.json': { artifacts } }, 'out')).toMatch(/out: the assembly lists this Stage twice/);
});

test('circles of names, imports, outputs and conditions leave values unknown', () => {
  const report = reportOn({
    ...template({
      A: workGroup(ref('B')),
      B: workGroup(ref('A')),
      Imports: { ...workGroup({ 'Fn::ImportValue': 'name' }), Condition: 'One' },
      Left: nestedStack('child.json', { In: getAtt('Right', 'Outputs.Out') }),
      Right: nestedStack('child.json', { In: getAtt('Left', 'Outputs.Out') }),
    }, {
      Conditions: { One: { 'Fn::Not': [{ Condition: 'Other' }] }, Other: { Condition: 'One' } },
      Outputs: { Name: { Value: ref('Imports'), Export: { Name: 'name' } } },
    }),
    'child.json': { Parameters: { In: { Type: 'String' } }, Resources: { Group: workGroup(ref('In')) }, Outputs: { Out: { Value: ref('In') } } },
  });
  expect(report.unchecked.map(({ logicalId }) => logicalId)).toEqual(['A', 'B', 'Imports', 'Group', 'Group']);
});

test('100,000 tags are counted', () => {
  expect(findingOf(reportOn(template({ Lake: bucket(tagList(1e5)) })), 'tag-count').observed).toBe(1e5);
});

test('10,000 tags, each under a condition of its own, are a risk', () => {
  const tags = tagList(1e4).map((tag, i) => ({ 'Fn::If': [`C${i}`, tag, NO_VALUE] }));
  expect(findingOf(reportOn(template({ Lake: bucket(tags) }, manyConditions(1e4))), 'tag-count-risk').observed).toBe(1e4);
});

test('5,000 conditions that each use the one before twice cause no error', () => {
  const Conditions = numbered('C', 5000, (i) => ({ 'Fn::And': [{ Condition: `C${i - 1}` }, { Condition: `C${i - 1}` }] }));
  const groups = numbered('G', 5000, (i) => ({ ...workGroup(`g${i}`), Condition: `C${i}` }));
  expect(rulesOf(reportOn(template(groups, { Conditions })))).toEqual(['near-limit']);
});

test.each(['${', '${a', '{{resolve:', '"\\', '\\n', '\\\\', ' ', '\uFFFD'])('a definition of millions of %j is read', (piece) => {
  const DefinitionString = sub(`{"a":\${Open},"b":"\${!X}${piece.repeat(15e6 / Buffer.byteLength(JSON.stringify(piece).slice(1, -1)))}",}`);
  expect(reportOn(template({ Flow: express({ DefinitionString, DefinitionSubstitutions: { X: '"' } }), Group: workGroup('a b') })).unchecked).toHaveLength(1);
});

test('an assembly with 50,000 assets gives the one that is a definition', () => {
  const names = range(50_000, (i) => `asset.${i}.json`);
  const files = Object.fromEntries(names.map((name) => [name, { source: { path: name }, destinations: { all: { objectKey: name } } }]));
  const report = reportOn({
    ...Object.fromEntries(names.map((name) => [name, ''])),
    [names[49_999]]: AWAITED_QUERY,
    ...template({ Flow: express({ DefinitionS3Location: { Bucket: 'assets', Key: names[49_999] } }) }),
    'assets.json': { files },
    'manifest.json': {
      artifacts: {
        Assets: { type: 'cdk:asset-manifest', properties: { file: 'assets.json' } },
        App: { type: 'aws:cloudformation:stack', properties: { templateFile: 't.json' }, dependencies: ['Assets'] },
      },
    },
  }, '.');
  expect(rulesOf(report)).toEqual(['express-unsupported']);
});
