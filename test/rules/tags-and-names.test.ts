import { Json, JsonObject } from '../../src/util/json';
import {
  ACCOUNT, checkResources, checkStacks, findingOf, numbered, range, resource, rulesOf, sequence, STAGE_CONDITIONS, state, stateMachine, tagList,
  workGroup,
} from '../support/templates';

const sections = STAGE_CONDITIONS;
const NO_VALUE = { Ref: 'AWS::NoValue' };
const bucket = (Tags: Json) => ({ Bucket: resource('S3::Bucket', { Tags }) });

describe('tag-count', () => {
  test.each(['Athena::DataCatalog', 'Athena::CapacityReservation', 'S3::Bucket', 'StepFunctions::Activity'])('allows 50 on %s', (type) => {
    expect(rulesOf(checkResources({ R: resource(type, { Tags: tagList(50) }) }))).toEqual(['near-limit']);
    expect(checkResources({ R: resource(type, { Tags: tagList(51) }) }).findings).toMatchObject([{
      rule: 'tag-count', logicalId: 'R', observed: 51, limit: 50, message: 'The resource has 51 tags; the limit is 50 (default; cannot be raised).',
    }]);
  });

  test('leaves other types alone', () => {
    expect(rulesOf(checkResources({ R: resource('SQS::Queue', { Tags: tagList(51) }) }))).toEqual([]);
  });

  test('counts a key that both the stack and the resource have once', () => {
    const withStackTags = (keys: string[]) =>
      rulesOf(checkStacks([{ tags: Object.fromEntries(keys.map((key) => [key, 'v'])), template: { Resources: bucket(tagList(50)) } }]));
    expect(withStackTags(range(50, (i) => `tag${i}`))).toEqual(['near-limit']);
    expect(withStackTags(['other'])).toEqual(['tag-count-risk']);
  });

  test('weighs conditional tags', () => {
    const only = (condition: string, Key: string) => ({ 'Fn::If': [condition, { Key, Value: 'x' }, NO_VALUE] });
    const rules = (tags: Json) => rulesOf(checkResources(bucket(tags), { sections }));
    expect(rules([...tagList(49), only('IsProd', 'a'), only('IsTest', 'b')])).toEqual(['near-limit']);
    expect(rules([...tagList(49), only('IsProd', 'a'), only('IsProd', 'b')])).toEqual(['tag-count-risk']);
    expect(rules({ 'Fn::If': ['IsProd', tagList(51), tagList(52)] })).toEqual(['tag-count']);
  });

  test('counts a key once, however often it is repeated under conditions', () => {
    const Parameters = numbered('P', 8, () => ({ Type: 'String' }));
    const Conditions = numbered('C', 8, (i) => ({ 'Fn::Equals': [{ Ref: `P${i}` }, 'yes'] }));
    const rules = (tags: Json) => rulesOf(checkResources(bucket(tags), { sections: { Parameters, Conditions } }));
    const either = (i: number) => ({ 'Fn::If': [`C${i}`, { Key: 'k', Value: 'a' }, { Key: 'k', Value: 'b' }] });
    expect(rules([...tagList(50), ...range(8, either)])).toEqual(['tag-count']);
    expect(rules(range(3000, () => either(0)))).toEqual([]);
  });
});

describe("a stack's tag", () => {
  const rules = (tags: JsonObject, Resources: JsonObject = bucket([])) => rulesOf(checkStacks([{ tags, template: { Resources } }]));

  test('is judged like one on the resource', () => {
    expect([rules({ k: 'v'.repeat(256) }), rules({ k: 'v'.repeat(257) }), rules({ k: 'aws:x' })]).toEqual([[], ['tag-format'], ['tag-value-reserved']]);
  });

  test('does not matter where no checked resource gets it', () => {
    expect([rules({ k: 'R&D' }, bucket([{ Key: 'k', Value: 'own' }])), rules({ k: 'R&D' }, { Q: resource('SQS::Queue') })]).toEqual([[], []]);
  });
});

describe('tag-format', () => {
  const rules = (Key: Json, Value: Json) => rulesOf(checkResources(bucket([{ Key, Value }]), { sections }));

  test.each<[Json, Json]>([
    ['k'.repeat(128), 'v'.repeat(256)], ['𝒳'.repeat(128), 'é'.repeat(256)], ['a _.:/=+-@', ''], ['हिंदी', 5], ['k', { Ref: 'Stage' }],
    ['k', { 'Fn::If': ['IsProd', 'a,b', 'a'] }],
  ])('takes %j = %j', (key, value) => expect(rules(key, value)).toEqual([]));

  test.each<[Json, Json]>([
    ['k'.repeat(129), 'v'], ['k', 'v'.repeat(257)], ['', 'v'], ['AWS:x', 'v'], ['k', 'R&D'], ['k*', 'v'], ['k', { 'Fn::Sub': '${Stage},b' }],
    ['k', { 'Fn::If': ['IsProd', 'a,b', 'c,d'] }],
  ])('refuses %j = %j', (key, value) => expect(rules(key, value)).toEqual(['tag-format']));

  test('warns of aws: in a value', () => expect(rules('k', 'aws:x')).toEqual(['tag-value-reserved']));

  test('reports a tag that is on many resources once', () => {
    const report = checkResources(numbered('B', 300, () => resource('S3::Bucket', { Tags: [{ Key: 'team', Value: 'R&D' }] })));
    expect(findingOf(report, 'tag-format').message).toBe("The value of the tag 'team' holds '&', which AWS refuses there. The same holds for 299 more resources.");
  });

  test('lists a fault under a condition as unchecked', () => {
    const report = checkResources(bucket([{ 'Fn::If': ['IsProd', { Key: 'k', Value: 'a,b' }, NO_VALUE] }]), { sections });
    expect(report).toMatchObject({ findings: [], unchecked: [{ logicalId: 'Bucket', reason: expect.stringContaining("holds ','") }] });
  });
});

describe.each<[string, number, string[], string[], (name: string) => JsonObject]>([
  ['state machine', 80, ["a+b(1)!@.='"], ['a b', 'a/b', 'a:b', 'a\u007f', ''], (name) => stateMachine(undefined, undefined, { StateMachineName: name })],
  ['activity', 80, ['a_b-c'], ['a|b', 'a$b'], (Name) => resource('StepFunctions::Activity', { Name })],
  ['alias', 80, ['v1.2', '1a'], ['12', 'a+b'], (Name) => resource('StepFunctions::StateMachineAlias', { Name })],
  ['workgroup', 128, ['a.b_c-1'], ['a b', 'é'], (name) => workGroup(name)],
  ['named query', 128, ['Top 10: shops'], [], (Name) => resource('Athena::NamedQuery', { Name })],
  ['prepared statement', 256, ['_a@b:1'], ['by-day', '1st'], (StatementName) => resource('Athena::PreparedStatement', { StatementName })],
  ['state', 80, ['Is it done? / 完了'], [], (name) => stateMachine(sequence({ Both: state.parallel(sequence({ [name]: state.pass() })) }))],
  ['Map label', 40, ['a/b'], ['a b'], (Label) => stateMachine(sequence({ Each: state.distributed('EXPRESS', sequence({ P: state.pass() }), { Label }) }))],
  ['execution', 80, ['run-1'], ['run 1'], (Name) => stateMachine(sequence({ Go: state.task('aws-sdk:sfn:startSyncExecution', { Name }) }))],
])('the name of a %s', (_, length, good, bad, make) => {
  test(`may have ${length} characters`, () => {
    expect(rulesOf(checkResources({ R: make('n'.repeat(length)) }))).toEqual([]);
    expect(checkResources({ R: make('n'.repeat(length + 1)) }).findings).toMatchObject([{ rule: 'name-format', observed: length + 1, limit: length }]);
  });

  test('has its own characters', () => {
    expect(good.flatMap((name) => rulesOf(checkResources({ R: make(name) })))).toEqual([]);
    expect(bad.map((name) => rulesOf(checkResources({ R: make(name) })))).toEqual(bad.map(() => ['name-format']));
  });
});

describe('names that are partly known', () => {
  const starting = (parameters: JsonObject) => rulesOf(checkResources({ R: stateMachine(sequence({ Go: state.task('states:startExecution', parameters) })) }));

  test('are checked as far as they are known', () => {
    const report = checkResources({ R: workGroup({ 'Fn::Sub': 'data team ${Stage}' }) }, { sections });
    expect(findingOf(report, 'name-format').message).toBe("The workgroup name 'data team ${Stage}' holds a space, which AWS refuses there.");
    expect(starting({ 'Name.$': "States.Format('run:{}', $.id)" })).toEqual(['name-format']);
  });

  test.each([[['2024-01', '2024-02'], []], [['2024-01', '2024/02', '2024 03'], ['name-format']], [['a', 'n'.repeat(38)], []], [['a', 'n'.repeat(39)], ['name-format']]])(
    'are checked with each literal item that goes into them: %j', (Result, rules) => {
      const Go = state.task('aws-sdk:sfn:startSyncExecution', { 'Name.$': "States.Format('load-{}-{}', $, States.UUID())" });
      const R = stateMachine(sequence({ Months: state.pass({ Result }), Each: state.map(sequence({ Go })) }));
      expect(rulesOf(checkResources({ R }))).toEqual(rules);
    });

  test.each([
    ['$$.State.EnteredTime', ['name-format']], ['$$.Execution.StartTime', ['name-format']], ['$$.Execution.Id', ['name-format']], ['$$.Execution.Name', []],
    ["States.ArrayGetItem(States.StringSplit($$.Execution.StartTime, 'T'), 0)", []], ["States.Hash($$.Execution.Id, 'MD5')", []],
  ])('with %s in them give %j', (part, rules) => {
    expect(starting({ 'Name.$': `States.Format('load-{}', ${part})` })).toEqual(rules);
  });

  test('cause no error through what is not known', () => {
    expect(starting({ 'Name.$': "States.Format('run-{}', $.id)" })).toEqual([]);
    expect(starting({ 'Name.$': '$.id' })).toEqual([]);
    expect(checkResources({ R: workGroup({ Ref: 'Stage' }) }, { sections })).toMatchObject({ findings: [], unchecked: [{ logicalId: 'R' }] });
  });

  test('are not taken for text outside ASCII', () => {
    const named = (StateMachineName: Json) => rulesOf(checkResources({ R: stateMachine(undefined, undefined, { StateMachineName }) }, { sections }));
    expect(named({ 'Fn::Sub': 'etl-${Stage}' })).toEqual([]);
    expect(named('größe')).toEqual(['name-not-ascii']);
  });
});

describe('name-unique', () => {
  const twice = (environment: object, name: Json = 'etl') => rulesOf(checkStacks(range(2, () => ({ ...environment, template: { Resources: { G: workGroup(name) } } }))));

  test('compares two stacks only in a known environment', () => {
    expect(twice({ account: ACCOUNT, region: 'eu-west-1' })).toEqual(['name-unique']);
    expect(twice({ account: ACCOUNT, region: 'eu-west-1' }, { Ref: 'AWS::StackName' })).toEqual([]);
    expect(twice({ account: ACCOUNT, region: 'eu-west-1', stackName: 'Same' })).toEqual([]);
    expect(twice({ account: ACCOUNT })).toEqual([]);
    expect(twice({})).toEqual([]);
  });

  test('finds one parameter used for two names', () => {
    expect(rulesOf(checkResources(numbered('G', 3, () => workGroup({ Ref: 'Stage' })), { sections }))).toEqual(['name-unique']);
  });

  test('needs both to exist together', () => {
    const under = (first?: string, second?: string) =>
      checkResources({ A: { ...workGroup('etl'), Condition: first }, B: { ...workGroup('etl'), Condition: second } }, { sections });
    expect(rulesOf(under('IsProd', 'IsProd'))).toEqual(['name-unique']);
    expect(under('IsProd', 'IsTest')).toMatchObject({ findings: [], unchecked: [] });
    expect(under('IsProd')).toMatchObject({ findings: [], unchecked: [{ logicalId: 'B' }] });
  });

  test('keeps statements apart by workgroup, and aliases by state machine', () => {
    const statement = (WorkGroup: string) => resource('Athena::PreparedStatement', { StatementName: 'by_day', WorkGroup });
    const alias = (machine: string) => resource('StepFunctions::StateMachineAlias', {
      Name: 'live', DeploymentPreference: { StateMachineVersionArn: `arn:aws:states:eu-west-1:${ACCOUNT}:stateMachine:${machine}:1` },
    });
    for (const make of [statement, alias]) {
      expect(rulesOf(checkResources({ A: make('a'), B: make('b') }))).toEqual([]);
      expect(rulesOf(checkResources({ A: make('a'), B: make('a') }))).toEqual(['name-unique']);
    }
  });

  test('finds a state name or a label that two branches share', () => {
    const labelled = (name: string) => sequence({ [name]: state.distributed('EXPRESS', sequence({ [`In${name}`]: state.pass() }), { Label: 'L' }) });
    const branches = (...graphs: JsonObject[]) => checkResources({ R: stateMachine(sequence({ Both: state.parallel(...graphs) })) });
    expect(findingOf(branches(sequence({ A: state.pass() }), sequence({ A: state.pass() })), 'name-unique').state).toBe('A');
    expect(findingOf(branches(labelled('A'), labelled('B')), 'name-unique').message).toContain("label 'L'");
  });
});
