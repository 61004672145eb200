import { Files, nestedLists, nestedStack, refusalOf, reportOn, template } from './support';
import { Bounds, MAX_CHARACTERS, MAX_NESTING, MAX_RESOURCES, MAX_STACK_NESTING, MAX_STACKS, MAX_VALUES } from '../../src/template/bounds';
import { MAX_FILE_BYTES } from '../../src/util/files';
import { numbered, range, resource, workGroup } from '../support/templates';

const withTags = (tags: string) => `{"Resources":{"Lake":{"Type":"AWS::S3::Bucket","Properties":{"Tags":${tags}}}}}`;
const machine = (DefinitionString: string) => template({ Flow: resource('StepFunctions::StateMachine', { DefinitionString }) });

/** One mapping's entry, read `times` over. */
function repeating(entry: string | number[], times: number): Files {
  const name = { 'Fn::Length': [{ 'Fn::FindInMap': ['Map', 'a', 'b'] }] };
  return template(numbered('Group', times, () => workGroup('a', undefined, { Description: name })), { Mappings: { Map: { a: { b: entry } } } });
}

test.each<[string, number, (amount: number) => Files, RegExp]>([
  ['bytes of a file', MAX_FILE_BYTES, (bytes) => ({ 't.json': withTags('[]').padEnd(bytes) }), /t\.json: larger than the limit of 16 MiB/],
  ['levels in a property', MAX_NESTING, (levels) => ({ 't.json': withTags(nestedLists(levels)) }), /t\.json: nested more than 400 levels/],
  ['levels in a definition', MAX_NESTING, (levels) => machine(nestedLists(levels)), /t\.json: the definition of Flow: nested more than 400/],
  ['levels in a condition', MAX_NESTING, (levels) => ({
    't.json': `{"Conditions":{"C":${'{"Fn::Not":['.repeat(levels)}true${']}'.repeat(levels)}},"Resources":{"A":{"Type":"A","Condition":"C"}}}`,
  }), /t\.json: nested more than 400 levels/],
  ['levels of YAML', MAX_NESTING, (levels) => ({ 't.yaml': `Resources: {}\nA: ${nestedLists(levels - 1)}` }), /t\.yaml: nested more than 400 levels/],
  ['levels of nested stacks', MAX_STACK_NESTING, (levels) => Object.fromEntries(range(levels + 1, (i) =>
    [`${i}.json`, { Resources: i < levels ? { Child: nestedStack(`${i + 1}.json`) } : {} }])), /26\.json: stacks are nested more than 25 deep/],
  ['stacks', MAX_STACKS, (stacks) => ({
    ...template(numbered('Child', stacks - 1, () => nestedStack('child.json'))), 'child.json': { Resources: {} },
  }), /child\.json: passes the limit of 10,000 stacks/],
  ['resources', MAX_RESOURCES, (count) => template(numbered('B', count, () => ({ Type: 'AWS::SQS::Queue' }))), /t\.json: passes the limit of 200,000 resources/],
  // The rest of the template takes a part of the last million.
  ['millions of characters', MAX_CHARACTERS / 1e6 - 1, (millions) => repeating('x'.repeat(1e6), millions), /t\.json: passes the limit of 128,000,000 characters/],
  ['hundred thousands of values', MAX_VALUES / 1e5 - 1, (times) => repeating(range(1e5, () => 0), times), /t\.json: passes the limit of 4,000,000 values/],
  ['MiB that aliases make', MAX_FILE_BYTES / 2 ** 20 - 1, (mebibytes) => ({
    't.yaml': `Resources: {}\nA: [&a ${'x'.repeat(2 ** 20)}${', *a'.repeat(mebibytes - 1)}]`,
  }), /t\.yaml: its YAML aliases expand past the limit of 16 MiB/],
])('%s: %d are read, and one more is refused', (_name, most, filesOf, message) => {
  expect(reportOn(filesOf(most)).version).toBe(1);
  expect(refusalOf(filesOf(most + 1))).toMatch(message);
});

test('values and characters can be read to the last one', () => {
  const bounds = new Bounds();
  bounds.read(MAX_VALUES, MAX_CHARACTERS, 'a.json');
  expect(() => bounds.read(0, 1, 'b.json')).toThrow('b.json: passes the limit of 128,000,000 characters');
  expect(() => bounds.read(1, 0, 'b.json')).toThrow('b.json: passes the limit of 4,000,000 values');
});

test('a file in a folder that is too large is listed as unchecked', () => {
  const { unchecked } = reportOn({ 'data.json': ' '.repeat(MAX_FILE_BYTES + 1), 't.json': withTags('[]') }, '.');
  expect(unchecked).toEqual([{ stack: 'data.json', reason: 'The file, which is larger than 16 MiB' }]);
});
