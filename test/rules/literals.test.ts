/** The limits that a literal in a definition decides. */
import { Json, JsonObject } from '../../src/util/json';
import { ref } from '../budget/sources/support';
import { check, DDL, each, fanOut, RISK, rowOf, single } from '../budget/support';
import { expressMachine, findingOf, range, rulesOf, sequence, state, stateMachine, workGroup } from '../support/templates';

describe('value-range', () => {
  const refused = (work: JsonObject, sections?: JsonObject) =>
    check({ Flow: single(work) }, { sections }).findings.filter(({ rule }) => rule === 'value-range');
  const retrier = (key: string) => (value: Json) => state.lambda({ Retry: [{ ErrorEquals: ['States.ALL'], [key]: value }] });
  const computing = (call: string) => state.pass({ Parameters: { 'value.$': call } });
  const tolerating = (key: string) => (value: number) => state.distributed('STANDARD', sequence({ Item: state.pass() }), { [key]: value });
  const token = (length: number) => state.query({ ClientRequestToken: 't'.repeat(length) });

  test.each<[string, number, number, (value: number) => JsonObject]>([
    ['TimeoutSeconds', 1, 0, (TimeoutSeconds) => state.lambda({ TimeoutSeconds })],
    ['TimeoutSeconds', 99_999_999, 100_000_000, (TimeoutSeconds) => state.lambda({ TimeoutSeconds })],
    ['HeartbeatSeconds', 1, 0, (HeartbeatSeconds) => state.lambda({ HeartbeatSeconds })],
    ['HeartbeatSeconds', 99_999_999, 100_000_000, (HeartbeatSeconds) => state.lambda({ HeartbeatSeconds })],
    ['Seconds', 0, -1, state.wait],
    ['Seconds', 99_999_999, 100_000_000, state.wait],
    ['MaxAttempts', 0, -1, retrier('MaxAttempts')],
    ['MaxAttempts', 99_999_999, 100_000_000, retrier('MaxAttempts')],
    ['IntervalSeconds', 99_999_999, 100_000_000, retrier('IntervalSeconds')],
    ['BackoffRate', 1, 0.9, retrier('BackoffRate')],
    ['MaxDelaySeconds', 1, 0, retrier('MaxDelaySeconds')],
    ['MaxDelaySeconds', 31_622_400, 31_622_401, retrier('MaxDelaySeconds')],
    ['MaxConcurrency', 0, -1, (MaxConcurrency) => state.map(sequence({ Item: state.pass() }), { MaxConcurrency })],
    ['ToleratedFailurePercentage', 100, 101, tolerating('ToleratedFailurePercentage')],
    ['ToleratedFailureCount', 0, -1, tolerating('ToleratedFailureCount')],
    ['ClientRequestToken', 32, 31, token],
    ['ClientRequestToken', 128, 129, token],
    ['States.ArrayRange', 1000, 1001, (last) => computing(`States.ArrayRange(1, ${last}, 1)`)],
    ['States.ArrayRange', 1999, 2000, (last) => computing(`States.ArrayRange(0, ${last}, 2)`)],
    ['encode or hash', 10_000, 10_001, (length) => computing(`States.Base64Encode('${'x'.repeat(length)}')`)],
    ['encode or hash', 10_000, 10_001, (length) => computing(`States.Hash('${'x'.repeat(length)}', 'MD5')`)],
    ['intrinsic functions', 10, 11, (depth) => computing(`${'States.Array('.repeat(depth)}1${')'.repeat(depth)}`)],
  ])('%s takes %d, and not %d', (setting, good, bad, build) => {
    expect(refused(build(good))).toEqual([]);
    expect(refused(build(bad))).toMatchObject([{ severity: 'error', state: 'Work', message: expect.stringContaining(setting) }]);
  });

  test('is checked inside a Map, and on a task that names its function alone', () => {
    const Item = { Type: 'Task', Resource: 'arn:aws:lambda:eu-north-1:123456789012:function:f', TimeoutSeconds: 0 };
    expect(refused(state.map(sequence({ Item })))).toMatchObject([{ state: 'Item' }]);
  });

  test("a parameter's default is no literal", () => {
    expect(refused(state.lambda({ TimeoutSeconds: ref('Patience') }), { Parameters: { Patience: { Type: 'Number', Default: 0 } } })).toEqual([]);
  });

  test('a token that the execution completes is refused only when it is too long already', () => {
    const completed = (length: number) => state.query({ 'ClientRequestToken.$': `States.Format('${'t'.repeat(length)}{}', $.id)` });
    expect([1, 128, 129].map((length) => refused(completed(length)).length)).toEqual([0, 0, 1]);
  });

  test('a UUID in a token counts as 36 characters', () => {
    const withUuid = (length: number) => state.query({ 'ClientRequestToken.$': `States.Format('${'t'.repeat(length)}{}', States.UUID())` });
    expect([0, 92, 93].map((length) => refused(withUuid(length)).length)).toEqual([0, 0, 1]);
  });
});

describe('ctas-location-refused', () => {
  const EXTERNAL = "CREATE TABLE gold.t WITH (format = 'PARQUET', external_location = 's3://lake/t/') AS SELECT 1";
  const RESULTS = { ResultConfiguration: { OutputLocation: 's3://answers/etl/' } };
  const ENFORCED = { ...RESULTS, EnforceWorkGroupConfiguration: true };
  const refused = (QueryString: string, configuration: JsonObject, WorkGroup: Json = ref('Etl')) =>
    check({ Etl: workGroup('etl', configuration), Flow: single(state.query({ QueryString, WorkGroup })) })
      .findings.filter(({ rule }) => rule === 'ctas-location-refused');

  test.each([[EXTERNAL, ref('Etl')], [EXTERNAL, 'etl'], [`-- nightly\n${EXTERNAL.toLowerCase()}`, 'etl']])('%j in %j is an error', (sql, name) => {
    expect(refused(sql, ENFORCED, name)).toMatchObject([{ severity: 'error', logicalId: 'Flow', state: 'Work', message: expect.stringContaining('Etl') }]);
  });

  test('is an error where an earlier state gives the statement', () => {
    const Work = state.task('athena:startQueryExecution.sync', { 'QueryString.$': '$.sql', 'WorkGroup': 'etl' });
    const Flow = stateMachine(sequence({ Write: state.pass({ Result: { sql: EXTERNAL } }), Work }));
    expect(check({ Etl: workGroup('etl', ENFORCED), Flow }).findings).toMatchObject([{ rule: 'ctas-location-refused', state: 'Work' }]);
  });

  test.each<[string, string, JsonObject, Json?]>([
    ['a workgroup that does not enforce', EXTERNAL, { ...RESULTS, EnforceWorkGroupConfiguration: false }, undefined],
    ['another workgroup', EXTERNAL, ENFORCED, 'theirs'],
    ['an Iceberg table', "CREATE TABLE t WITH (table_type = 'ICEBERG', is_external = false, location = 's3://lake/t/') AS SELECT 1", ENFORCED, undefined],
    ['the word in a comment', "CREATE TABLE t /* WITH (external_location = 's3://lake/t/') */ AS SELECT 1", ENFORCED, undefined],
    ['a column of that name', "CREATE TABLE t AS SELECT * FROM s WHERE external_location = 'x'", ENFORCED, undefined],
    ['a table that no query fills', "CREATE EXTERNAL TABLE t (a int) LOCATION 's3://lake/t/'", ENFORCED, undefined],
  ])('%s is none', (_, sql, configuration, name) => {
    expect(refused(sql, configuration, name)).toEqual([]);
  });
});

describe('the name of a child execution', () => {
  const starting = (name: JsonObject, Child = stateMachine(), integration = 'states:startExecution.sync:2') =>
    check({ Child, Flow: single(state.task(integration, { StateMachineArn: ref('Child'), ...name })) });

  test.each(['states:startExecution', 'states:startExecution.sync:2', 'aws-sdk:sfn:startExecution'])('that is literal is a warning in %s', (integration) => {
    expect(findingOf(starting({ Name: 'nightly' }, stateMachine(), integration), 'execution-name-reused'))
      .toMatchObject({ severity: 'warning', logicalId: 'Flow', state: 'Work', message: expect.stringContaining("'nightly'") });
  });

  test('that is literal is one warning for a whole Map', () => {
    const Flow = fanOut(5, state.task('states:startExecution', { StateMachineArn: ref('Child'), Name: 'part' }));
    expect(rulesOf(check({ Child: stateMachine(), Flow }))).toEqual(['execution-name-reused']);
  });

  test.each<JsonObject>([{}, { 'Name.$': '$.id' }, { 'Name.$': '$$.Execution.Name' }, { 'Name.$': 'States.UUID()' }])('%j is no finding', (name) => {
    expect(starting(name).findings).toEqual([]);
  });

  test('may be used again in Express', () => {
    expect(starting({ Name: 'nightly' }, expressMachine(sequence({ Start: state.pass() })), 'states:startExecution').findings).toEqual([]);
  });

  test.each([[44, []], [45, ['name-format']]])('of %d characters and a UUID gives %j', (length, rules) => {
    const prefix = 'n'.repeat(length);
    expect(rulesOf(starting({ 'Name.$': `States.Format('${prefix}{}', States.UUID())` }))).toEqual(rules);
    const Arguments = { StateMachineArn: ref('Child'), Name: `{% '${prefix}' & $uuid() %}` };
    const Work = { Type: 'Task', QueryLanguage: 'JSONata', Resource: 'arn:aws:states:::states:startExecution', Arguments };
    expect(rulesOf(check({ Child: stateMachine(), Flow: single(Work) }))).toEqual(rules);
  });

  test('with a UUID is still refused for a character beside it', () => {
    expect(rulesOf(starting({ 'Name.$': "States.Format('run:{}', States.UUID())" }))).toEqual(['name-format']);
  });
});

describe.each(['SHOW PARTITIONS t', 'DESCRIBE t', '/* what is it */ desc t'])('%s', (QueryString) => {
  test.each([[20, 'near-limit'], [21, RISK]])('%d at once give %s, and never an error', (count, rule) => {
    const report = check({ Flow: fanOut(count, state.query({ QueryString })) });
    expect(rulesOf(report).sort()).toEqual([rule, 'throttle-retry-missing']);
    expect(rowOf(report, DDL)!.used).toBe(count);
  });
});

test.each([[20, 0], [21, 1]])('among literal statements only certain DDL makes an error: %d beside five of SHOW', (count, errors) => {
  const Result = [...range(count, (i) => `DROP TABLE t${i}`), ...range(5, (i) => `SHOW PARTITIONS t${i}`)];
  const Each = each(state.task('athena:startQueryExecution.sync', { 'QueryString.$': '$', 'WorkGroup': 'outside' }));
  expect(check({ Flow: stateMachine(sequence({ Statements: state.pass({ Result }), Each })) }).summary.errors).toBe(errors);
});
