import * as fc from 'fast-check';
import { AWAITED_QUERY, express, ifProd, join, reasonsOf, ref, resultsAt, sub, table } from './support';
import { allOf, anyOf, Condition, countHolding, implies, not } from '../../src/template/conditions';
import { JsonObject } from '../../src/util/json';
import { checkResources, range, resource, rulesOf, STAGE_CONDITIONS, tagList, workGroup } from '../support/templates';

const is = (subject: string, literal = 'yes'): Condition => ({ subject, literal });
const check = (resources: JsonObject, sections: JsonObject = {}) => checkResources(resources, { sections: { ...STAGE_CONDITIONS, ...sections } });

describe('counting conditions', () => {
  test('one subject has one value', () => {
    expect(countHolding([is('stage', 'prod'), is('stage', 'test'), true, false])).toEqual({ min: 1, max: 2 });
    expect(countHolding([is('stage'), not(is('stage'))])).toEqual({ min: 1, max: 1 });
  });

  test('stays exact with thousands of subjects', () => {
    expect(countHolding(range(3000, (i) => [is(`s${i}`), not(is(`s${i}`))]).flat())).toEqual({ min: 3000, max: 3000 });
  });

  test('gives the widest range where too many hang together', () => {
    expect(countHolding(range(100, (i) => allOf([is(`s${i}`), not(is(`s${i + 1}`))])))).toEqual({ min: 0, max: 100 });
  });

  test('implication', () => {
    expect(implies(allOf([is('a'), is('b')]), is('a'))).toBe(true);
    expect(implies(anyOf([is('a'), is('b')]), is('a'))).toBe(false);
  });

  test('agrees with trying every value', () => {
    const term = fc.record({ subject: fc.nat(2), literal: fc.nat(1), negated: fc.boolean() });
    fc.assert(fc.property(fc.array(fc.array(term, { minLength: 1, maxLength: 3 }), { maxLength: 6 }), (clauses) => {
      const counts = range(27, (scenario) => clauses.filter((clause) =>
        clause.some(({ subject, literal, negated }) => (Math.floor(scenario / 3 ** subject) % 3 === literal) !== negated)).length);
      const conditions = clauses.map((clause) => anyOf(clause.map(({ subject, literal, negated }) =>
        (negated ? not(is(`${subject}`, `${literal}`)) : is(`${subject}`, `${literal}`)))));
      expect(countHolding(conditions)).toEqual({ min: Math.min(...counts), max: Math.max(...counts) });
    }), { seed: 1 });
  });
});

describe('the Conditions section', () => {
  const sometimes = { Group: workGroup('a', undefined, { Tags: [...tagList(50), { 'Fn::If': ['C', { Key: 'x', Value: 'y' }, ref('AWS::NoValue')] }] }) };
  const [yes, no] = [{ 'Fn::Equals': [1, '1'] }, { 'Fn::Equals': ['a', 'b'] }];

  test.each<[JsonObject, string]>([
    [yes, 'tag-count'],
    [no, 'near-limit'],
    [{ 'Fn::Or': [{ Condition: 'IsProd' }, yes] }, 'tag-count'],
    [{ 'Fn::And': [{ Condition: 'IsProd' }, no] }, 'near-limit'],
    [{ 'Fn::And': [{ Condition: 'IsProd' }, { Condition: 'IsTest' }] }, 'near-limit'],
    [{ 'Fn::Equals': [ref('Defaulted'), 'on'] }, 'tag-count-risk'],
    [{ Condition: 'C' }, 'tag-count-risk'],
    [{ Condition: 'Missing' }, 'tag-count-risk'],
  ])('%j gives %s', (C, rule) => {
    const Parameters = { ...STAGE_CONDITIONS.Parameters, Defaulted: { Type: 'String', Default: 'on' } };
    expect(rulesOf(check(sometimes, { Parameters, Conditions: { ...STAGE_CONDITIONS.Conditions, C } }))).toEqual([rule]);
  });

  test('a resource that is never created is not checked', () => {
    expect(check({ Group: { ...workGroup('a b'), Condition: 'C' } }, { Conditions: { C: no } }).findings).toEqual([]);
  });
});

describe('behind an undecided Fn::If', () => {
  const withProperties = (yes: JsonObject, no: JsonObject) => ({ It: { Type: yes.Type, Properties: ifProd(yes.Properties!, no.Properties!) } });
  const cutoff = (bytes: number) => ({ BytesScannedCutoffPerQuery: bytes, ResultConfiguration: { OutputLocation: 's3://out/' } });
  const text = JSON.stringify(AWAITED_QUERY);

  test.each<[string, JsonObject, string]>([
    ['a name', { It: workGroup(ifProd('a b', 'c d')) }, 'name-format'],
    ['whole Properties', withProperties(workGroup('a b'), workGroup('c d')), 'name-format'],
    ['tags in whole Properties', withProperties(resource('S3::Bucket', { Tags: tagList(51) }), resource('S3::Bucket', { Tags: tagList(52) })), 'tag-count'],
    ['a configuration', { It: workGroup('a', ifProd(cutoff(1), cutoff(2))) }, 'workgroup-settings'],
    ['locations', { Events: table(ifProd('s3://lake/a/', 's3://lake/b/')), It: resultsAt(ifProd('s3://lake/c/', 's3://lake/d/')) }, 'results-bucket-shared'],
  ])('a fault in both branches of %s is an error', (_name, resources, rule) => {
    expect(rulesOf(check(resources))).toEqual([rule]);
  });

  test.each<[string, JsonObject]>([
    ['a name', { It: workGroup(ifProd('a b', 'fine')) }],
    ['a part of a name', { It: workGroup(join('', 'team', ifProd(' a', '-b'))) }],
    ['a part of one branch of a name', { It: workGroup(ifProd('a', join('', 'team', ifProd(' a', '-b')))) }],
    ['a list to select from', { It: resource('S3::Bucket', { Tags: [{ Key: 'a', Value: { 'Fn::Select': [0, ifProd(['!'], ['b'])] } }] }) }],
    ['whole Properties', withProperties(workGroup('a b'), workGroup('fine'))],
    ['a results location', { Events: table('s3://lake/a/'), It: resultsAt(ifProd('s3://lake/b/', 's3://out/')) }],
    ['a results bucket', { Events: table('s3://lake/a/'), It: resultsAt(sub('s3://${Name}/', { Name: ifProd('lake', 'out') })) }],
    ['a table location', { It: table(ifProd('s3://lake/a/', 's3://other/')), Group: resultsAt('s3://lake/b/') }],
    ['crawler targets', { It: resource('Glue::Crawler', { Targets: { S3Targets: ifProd([{ Path: 's3://lake/a' }], []) } }), Group: resultsAt('s3://lake/b/') }],
    ['table parameters', { It: table('s3://lake/', ifProd({ 'projection.enabled': 'true' })) }],
    ['a DefinitionString', { It: express({ DefinitionString: ifProd(text, '{}') }) }],
    ['a Definition', { It: express({ Definition: ifProd(AWAITED_QUERY, {}) }) }],
    ['the end of a DefinitionString', { It: express({ DefinitionString: join('', '{"Comment":"', ifProd(`a",${text.slice(1)}`, 'b"}')) }) }],
    ['a part of a query', { It: resource('Athena::NamedQuery', { QueryString: join('', 'SELECT ', ifProd('1'.repeat(300_000), '1')) }) }],
  ])('a fault in one branch of %s is listed as unchecked', (_name, resources) => {
    const report = check(resources);
    expect(report.findings).toEqual([]);
    expect(report.unchecked.map(({ logicalId }) => logicalId)).toContain('It');
  });

  test('what was checked in both branches, or is never checked, is not listed', () => {
    const report = check({
      Lake: resource('S3::Bucket', { BucketName: ifProd('lake'), VersioningConfiguration: ifProd({}), Tags: [ifProd({ Key: 'a', Value: ifProd('b', 'c') })] }),
      Group: workGroup('a', { BytesScannedCutoffPerQuery: ifProd(1e9, 1e8), ManagedQueryResultsConfiguration: { Enabled: true }, RequesterPaysEnabled: ifProd(true, false) }),
    });
    expect(reasonsOf(report)).toEqual([]);
  });
});

test.each<[string, JsonObject, JsonObject, RegExp]>([
  ['a macro on the template', { A: workGroup('a') }, { Transform: ['AWS::LanguageExtensions', 'Count'] }, /macro Count/],
  ['a macro among resources', { 'Fn::Transform': { Name: 'AWS::Include' } }, {}, /resources that a macro adds/],
  ['a macro among properties', { A: table('s3://lake/', { 'Fn::Transform': {} }) }, {}, /^A: The part of TableInput.Parameters/],
  ['a module', { A: { Type: 'My::Data::Lake::MODULE' } }, {}, /^A: The resources of a module/],
  ['a results bucket from a parameter, beside data', { A: resultsAt(sub('s3://${Stage}/')), B: table('s3://lake/') }, {}, /^A: Whether the results bucket/],
])('%s is listed as unchecked', (_name, resources, sections, reason) => {
  expect(reasonsOf(check(resources, sections))).toEqual([expect.stringMatching(reason)]);
});
