import { Annotations, CfnParameter, Duration, Stack } from 'aws-cdk-lib';
import * as athena from 'aws-cdk-lib/aws-athena';
import * as kms from 'aws-cdk-lib/aws-kms';
import * as s3 from 'aws-cdk-lib/aws-s3';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { newQuery, warningsIn } from './query-support';
import { ACCOUNT, newRole, newStack } from './support';
import { AthenaQueryProps, GuardedWorkGroup, QueryParameter, ResultsBucket, ResultsEncryption } from '../../src';

type Props = Partial<AthenaQueryProps>;

const orders = { databaseName: 'sales', tableName: 'orders' };
const { format, stringAt } = sfn.JsonPath;

function warningsFor(props: Props | ((stack: Stack) => Props)): string[] {
  const stack = newStack();
  newQuery(stack, typeof props === 'function' ? props(stack) : props);
  return warningsIn(stack);
}

describe('SQL that needs more than is granted', () => {
  test.each<[string, Props, RegExp]>([
    ['INSERT INTO daily SELECT * FROM sales.orders', {}, /Add daily to writes, sales\.orders to reads\..*tableNotGranted/],
    ['SELECT * FROM orders JOIN shops USING (shop)', { reads: [orders] }, /Add shops to reads\./],
    ['SELECT * FROM orders', { databaseName: 'raw', reads: [orders] }, /Add orders to reads/],
    ['DELETE FROM orders', { reads: [orders] }, /Add orders to writes/],
    ['VACUUM sales.orders', { writes: [orders] }, /VACUUM succeeds and frees nothing.*Add sales\.orders to deletes.*deleteNotGranted/],
    ['DROP TABLE orders', {}, /DROP is denied/],
    ["ALTER TABLE orders DROP PARTITION (day = '1')", { writes: [orders] }, /Add orders to deletes/],
    [format('DROP TABLE scratch.{}', stringAt('$.t')), { deletes: [orders] }, /Add scratch\.\* to deletes/],
    ['{% "VACUUM sales." & $lookup($t, "FROM x") %}', { writes: [orders] }, /Add sales\.\* to deletes/],
    [stringAt('$.sql'), {}, /granted no table, and its SQL is not known/],
    ['{% $states.input.sql %}', {}, /granted no table/],
    ['EXECUTE by_day', {}, /granted no table/],
    ['ALTER TABLE sales.orders RENAME TO sales.old_orders', { writes: [orders] }, /Add sales\.old_orders to writes/],
    ['create database if not exists marts', {}, /needs glue:CreateDatabase.*statementNotGranted/],
    ['DROP SCHEMA marts', {}, /needs glue:DeleteDatabase/],
    ["USING EXTERNAL FUNCTION f(a INT, b INT) RETURNS INT LAMBDA 'udf' SELECT f(1, 2) FROM orders", { reads: [orders] }, /needs lambda:InvokeFunction/],
    ["UNLOAD (SELECT * FROM orders) TO 's3://out/x/' WITH (format = 'JSON')", { reads: [orders] }, /Add the folder to unloads.*unloadNotGranted/],
    ['SELECT * FROM orders', { catalogName: 'dynamo', reads: [orders] }, /catalog 'dynamo'.*connectors.*catalogUnknown/],
  ])('%s warns (%#)', (queryString, props, message) => {
    expect(warningsFor({ queryString, ...props })).toEqual([expect.stringMatching(message)]);
  });

  test.each<[string, Props]>([
    ['SELECT * FROM information_schema.tables', {}],
    ['WITH x AS (SELECT * FROM Orders) SELECT EXTRACT(DAY FROM day) FROM x', { databaseName: 'SALES', reads: [{ databaseName: 'Sales', tableName: 'ORDERS' }] }],
    ['INSERT INTO orders SELECT * FROM orders', { writes: [orders] }],
    ['OPTIMIZE orders REWRITE DATA USING BIN_PACK', { deletes: [orders] }],
    ['DROP TABLE sales.tmp_1', { deletes: [{ ...orders, tableName: 'tmp_*' }] }],
    ['SELECT * FROM sales.any', { reads: [{ ...orders, tableName: '*' }] }],
    ['SELECT * FROM orders', { databaseName: stringAt('$.db'), reads: [orders] }],
    ['SELECT * FROM ${Database}.orders', { reads: [orders] }],
    [format("SELECT * FROM orders_{} WHERE a = \\'FROM x\\'", stringAt('$.t')), { reads: [orders] }],
    ['{% "SELECT \'" & $x & " FROM x\'\\nFROM\\torders" %}', { reads: [orders] }],
    ['{% $old ? "SELECT * FROM orders" : "SELECT 1" %}', { reads: [orders] }],
    [stringAt('$.sql'), { reads: [orders] }],
    ['SELECT * FROM orders', { catalogName: 'awsdatacatalog', reads: [orders] }],
    ['SELECT * FROM shared.sales.orders', { reads: [{ ...orders, catalog: { name: 'shared', account: '444455556666' } }] }],
  ])('%s does not warn (%#)', (queryString, props) => {
    expect(warningsFor({ queryString, ...props })).toEqual([]);
  });

  test('a name that deployment gives can be any, in the SQL and in a list', () => {
    expect(warningsFor((stack) => {
      const name = new CfnParameter(stack, 'Name').valueAsString;
      return { queryString: `INSERT INTO daily SELECT * FROM ${name}.orders`, reads: [orders], writes: [{ ...orders, tableName: name }] };
    })).toEqual([]);
  });

  test('UNLOAD may write to a listed folder, or beside the results', () => {
    const unload = (bucket: s3.IBucket) => `UNLOAD (SELECT 1) TO '${bucket.s3UrlForObject('x/')}' WITH (format = 'JSON')`;
    expect(warningsFor((stack) => {
      const bucket = new s3.Bucket(stack, 'Out');
      return { queryString: unload(bucket), unloads: [{ bucket, prefix: 'x' }] };
    })).toEqual([]);
    expect(warningsFor((stack) => ({ queryString: unload(new GuardedWorkGroup(stack, 'Etl').resultsBucket!) }))).toEqual([]);
  });

  test('the warning can be acknowledged', () => {
    const stack = newStack();
    Annotations.of(newQuery(stack, { queryString: 'SELECT * FROM orders' })).acknowledgeWarning('cdk-quota-guard:tableNotGranted');
    expect(warningsIn(stack)).toEqual([]);
  });
});

describe('a bucket that is written to', () => {
  const keyOf = (stack: Stack, id: string) => stack.node.tryFindChild(id) as kms.Key | undefined ?? new kms.Key(stack, id);
  const byArn = (stack: Stack, id: string, keyId: string) => kms.Key.fromKeyArn(stack, id, `arn:aws:kms:eu-west-1:${ACCOUNT}:key/${keyId}`);
  const encrypted = (stack: Stack, encryptionKey: kms.IKey = keyOf(stack, 'A')) => new s3.Bucket(stack, 'Data', { encryptionKey });
  const keyed = (stack: Stack, encryptionKey: kms.IKey = keyOf(stack, 'B')) => new GuardedWorkGroup(stack, 'Etl', { encryptionKey });
  const plain = (stack: Stack, encryptionConfiguration: athena.CfnWorkGroup.EncryptionConfigurationProperty) =>
    new athena.CfnWorkGroup(stack, 'Etl', { name: 'etl', workGroupConfiguration: { resultConfiguration: { outputLocation: 's3://out/', encryptionConfiguration } } });

  test.each<[string, boolean, (stack: Stack) => [athena.IWorkGroupRef, s3.IBucket]]>([
    ['another key', true, (stack) => [keyed(stack), encrypted(stack)]],
    ['another imported key', true, (stack) => [keyed(stack, byArn(stack, 'X', '1')), encrypted(stack, byArn(stack, 'Y', '2'))]],
    ['no key, where the workgroup has one', true, (stack) => [keyed(stack), new s3.Bucket(stack, 'Data')]],
    ['a key, where the workgroup asks for SSE_S3', true, (stack) => [plain(stack, { encryptionOption: 'SSE_S3' }), encrypted(stack)]],
    ['another key than an imported workgroup', true, (stack) => [GuardedWorkGroup.fromWorkGroupAttributes(stack, 'Etl', {
      workGroupName: 'etl', resultsBucket: s3.Bucket.fromBucketName(stack, 'Out', 'out'), encryptionKey: keyOf(stack, 'B'),
    }), encrypted(stack)]],
    ['a key, in the default workgroup', false, (stack) => [new GuardedWorkGroup(stack, 'Etl'), encrypted(stack)]],
    ['the same key', false, (stack) => [keyed(stack, keyOf(stack, 'A')), encrypted(stack)]],
    ['the same key, by its alias', false, (stack) => [keyed(stack, keyOf(stack, 'A').addAlias('a')), encrypted(stack)]],
    ['the same key, imported twice', false, (stack) => [plain(stack, { encryptionOption: 'SSE_KMS', kmsKey: '12ab' }), encrypted(stack, byArn(stack, 'Y', '12ab'))]],
    ['a key that an imported alias may name', false, (stack) => [keyed(stack, kms.Alias.fromAliasName(stack, 'X', 'alias/a')), encrypted(stack)]],
    ['an unknown key', false, (stack) => [keyed(stack), s3.Bucket.fromBucketName(stack, 'Data', 'data')]],
    ['another key than managed results', false, (stack) => [new GuardedWorkGroup(stack, 'Etl', { managedResults: true, encryptionKey: keyOf(stack, 'B') }), encrypted(stack)]],
    ['another key, left to the bucket', false, (stack) => [
      new GuardedWorkGroup(stack, 'Etl', { encryptionKey: keyOf(stack, 'B'), resultsEncryption: ResultsEncryption.BUCKET_DEFAULT }), encrypted(stack),
    ]],
  ])('with %s warns: %s', (_, warns, build) => {
    expect(warningsFor((stack) => {
      const [workGroup, bucket] = build(stack);
      return { workGroup, writes: [{ ...orders, bucket }] };
    })).toEqual(warns ? [expect.stringMatching(/sales\.orders as the workgroup Lake\/Etl says, and not as the bucket Lake\/Data does/)] : []);
  });

  test('is pointed out by a grant and for an UNLOAD too, but not one that is only read', () => {
    const stack = newStack();
    const [{ grants }, bucket, role] = [keyed(stack), encrypted(stack), newRole(stack)];
    grants.runQueries(role, { reads: [{ ...orders, bucket }] });
    expect(warningsIn(stack)).toEqual([]);
    grants.runQueries(role, { unloads: [{ bucket }] });
    expect(warningsIn(stack)).toEqual([expect.stringMatching(/an UNLOAD.*writeEncryptionDiffers/)]);
  });

  test('is emptied only by a prefix that says so', () => {
    const deleting = (prefix?: string) => () => warningsFor((stack) => ({ deletes: [{ ...orders, bucket: encrypted(stack), prefix }] }));
    expect(deleting()).toThrow(/in deletes with no prefix/);
    expect(deleting('')).not.toThrow();
  });
});

test.each<[string, number, boolean]>([
  ['SELECT ?, ?', 1, true],
  ['SELECT ?, ?', 2, false],
  ['SELECT ?, ?', 3, true],
  ['SELECT ?', 0, true],
  ["SELECT '?', \"a?\" -- why?", 0, false],
  ['PREPARE one FROM SELECT ?', 0, false],
  ['EXECUTE one', 1, false],
  [format('SELECT ? {}', stringAt('$.rest')), 2, false],
])('%s with %d parameters warns of their count: %s', (queryString, count, warns) => {
  const executionParameters = Array.from({ length: count }, () => QueryParameter.number(1));
  expect(warningsFor({ queryString, executionParameters }).some((warning) => warning.includes('parameterCountDiffers'))).toBe(warns);
});

test.each([[7, 'writes', 1], [7, 'reads', 0], [undefined, 'writes', 0]])('a ResultsBucket that expires after %s days, in %s, gives %d warnings', (days, list, count) => {
  const bucketIn = (stack: Stack) => new ResultsBucket(stack, 'Short', { expiration: days === undefined ? undefined : Duration.days(days) });
  expect(warningsFor((stack) => ({ [list]: [{ ...orders, bucket: bucketIn(stack), prefix: 'orders' }] })))
    .toEqual(Array(count).fill(expect.stringContaining('tableDataExpires')));
});

describe('JSONata within other text', () => {
  const asParameter = (value: string) => ({ queryString: 'SELECT ?', executionParameters: [QueryParameter.string(value)] });

  test.each(['dt={% $states.input.day %}', 'dt={% ($day) %}'])('warns: %s', (value) => {
    expect([warningsFor(asParameter(value)), warningsFor({ queryString: `SELECT '${value}'` })].flat())
      .toEqual(new Array(2).fill(expect.stringMatching(/within other text.*jsonataNotEvaluated/)));
  });

  test('is refused where a parameter would become an expression that is not valid', () => {
    expect(() => QueryParameter.string('{% $year %}-{% $month %}')).toThrow(/several JSONata expressions/);
  });

  test.each(['%{%', '{%}', 'a {% if b %} c', '{% $name & "%}" %}', '{% /* don\'t */ "\'%}\'" & $name %}'])('is not seen in %s', (value) => {
    expect(warningsFor(asParameter(value))).toEqual([]);
  });
});
