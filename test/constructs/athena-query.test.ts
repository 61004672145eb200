import { CfnParameter, Stack } from 'aws-cdk-lib';
import * as kms from 'aws-cdk-lib/aws-kms';
import * as s3 from 'aws-cdk-lib/aws-s3';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import fc from 'fast-check';
import jsonata from 'jsonata';
import { ACCOUNT, allowed, definitionOf, newStack } from './support';
import { AthenaQuery, AthenaQueryProps, GuardedWorkGroup, QueryParameter } from '../../src';
import { asObject, at, JsonObject } from '../../src/util/json';

const { JSONATA, JSON_PATH } = sfn.QueryLanguage;
const HOSTILE = "x' OR '1'='1";

function machineWith(props: (stack: Stack) => Partial<AthenaQueryProps>, queryLanguage?: sfn.QueryLanguage): Stack {
  const stack = newStack();
  const query = new AthenaQuery(stack, 'Load', { workGroup: new GuardedWorkGroup(stack, 'Etl'), queryString: 'SELECT 1', ...props(stack) });
  new sfn.StateMachine(stack, 'Flow', { definitionBody: sfn.DefinitionBody.fromChainable(query), queryLanguage });
  return stack;
}

function stateWith(props: Partial<AthenaQueryProps>, queryLanguage?: sfn.QueryLanguage): JsonObject {
  return asObject(at(definitionOf(machineWith(() => props, queryLanguage)), 'States', 'Load'));
}

describe('the state', () => {
  test('waits for its query, and retries only what is refused at the start', () => {
    const backOff = { BackoffRate: 2, MaxDelaySeconds: 300, JitterStrategy: 'FULL' };
    expect(stateWith({ databaseName: 'sales' })).toEqual({
      Type: 'Task',
      Resource: 'arn:aws:states:::athena:startQueryExecution.sync',
      Parameters: { QueryString: 'SELECT 1', WorkGroup: '<Etl>', QueryExecutionContext: { Database: 'sales' } },
      Retry: [
        { ErrorEquals: ['Athena.TooManyRequestsException', 'Athena.ThrottlingException'], IntervalSeconds: 10, MaxAttempts: 8, ...backOff },
        { ErrorEquals: ['Athena.AmazonAthenaException'], IntervalSeconds: 4, MaxAttempts: 3, ...backOff },
      ],
      ResultSelector: { QueryExecution: { 'QueryExecutionId.$': '$.QueryExecution.QueryExecutionId' } },
      End: true,
    });
  });

  test("gives the query's id alone, unless the result is shaped", () => {
    expect(stateWith({}, JSONATA).Output).toEqual({ QueryExecution: { QueryExecutionId: '{% $states.result.QueryExecution.QueryExecutionId %}' } });
    expect(stateWith({ outputs: '{% $states.result %}' }, JSONATA).Output).toBe('{% $states.result %}');
    expect(stateWith({ outputPath: '$.QueryExecution.Statistics' })).not.toHaveProperty('ResultSelector');
  });

  test('can do without retries', () => {
    expect(stateWith({ throttleRetries: 0 })).not.toHaveProperty('Retry');
  });

  test("speaks the state machine's language, or its own", () => {
    expect(stateWith({}, JSONATA).Arguments).toEqual({ QueryString: 'SELECT 1', WorkGroup: '<Etl>' });
    expect(stateWith({ queryLanguage: JSONATA })).toMatchObject({ QueryLanguage: 'JSONata', Arguments: { QueryString: 'SELECT 1' } });
    expect(stateWith({ queryString: sfn.JsonPath.stringAt('$.sql') }).Parameters).toMatchObject({ 'QueryString.$': '$.sql' });
  });

  test.each<[Partial<AthenaQueryProps>, RegExp]>([
    [{ integrationPattern: sfn.IntegrationPattern.REQUEST_RESPONSE }, /always waits/],
    [{ throttleRetries: -1 }, /whole number, 0 or more, got -1/],
    [{ executionParameters: ['raw' as unknown as QueryParameter] }, /QueryParameter\.string/],
    [{ executionParameters: [QueryParameter.string('{% $day %}')] }, /JSONPath state.*is a JSONata expression/],
    [{ queryLanguage: JSONATA, executionParameters: [QueryParameter.string(sfn.JsonPath.stringAt('$.day'))] }, /JSONata state.*is a JsonPath field/],
  ])('refuses misuse (%#)', (props, message) => {
    expect(() => stateWith(props)).toThrow(message);
  });
});

describe('execution parameters', () => {
  const render = (language: sfn.QueryLanguage, ...parameters: QueryParameter[]) => Object.values(QueryParameter._render(parameters, language, 'Load'))[0];
  const evaluate = (parameter: QueryParameter, input: object) => jsonata((render(JSONATA, parameter) as string[])[0].slice(2, -2)).evaluate(input);
  /** The text of an SQL string literal, or nothing if `sql` is anything more. */
  const textOf = (sql: string) => /^'((?:[^']|'')*)'$/s.exec(sql)?.[1].replaceAll("''", "'");
  const text = fc.string({ unit: fc.constantFrom("'", '"', '\\', '{', '}', '$', '&', '1', ' ', '\n', 'é', '--') });

  test('literals are quoted, cast or left as they are', () => {
    const executionParameters = [QueryParameter.string(HOSTILE), QueryParameter.number(-1.5), QueryParameter.cast('2027-01-02', 'DATE'), QueryParameter.sql('NULL')];
    expect(at(stateWith({ executionParameters }), 'Parameters', 'ExecutionParameters')).toEqual(["'x'' OR ''1''=''1'", '-1.5', "CAST('2027-01-02' AS DATE)", 'NULL']);
  });

  test('any text stays one string, written out or read by JSONata', () => fc.assert(fc.asyncProperty(text, async (value) => {
    expect(textOf((render(JSON_PATH, QueryParameter.string(value)) as string[])[0])).toBe(value);
    expect(textOf(await evaluate(QueryParameter.string('{% value %}'), { value }))).toBe(value);
  }), { seed: 5 }));

  test('JSONata casts a value, and fails on a missing one', async () => {
    expect(await evaluate(QueryParameter.cast('{% n %}', 'BIGINT'), { n: 7 })).toBe("CAST('7' AS BIGINT)");
    await expect(evaluate(QueryParameter.string('{% absent %}'), {})).rejects.toMatchObject({ message: 'A query parameter has no value' });
  });

  test('JSONPath sends a value in Base64, and escapes the literals beside it', () => {
    const encoded = (path: string) => `States.Format('from_utf8(from_base64(\\'{}\\'))', States.Base64Encode(States.Format('{}', ${path})))`;
    const executionParameters = [QueryParameter.string(sfn.JsonPath.stringAt('$.name')), QueryParameter.string("{a'\\"), QueryParameter.number(sfn.JsonPath.numberAt('$.n'))];
    expect(asObject(stateWith({ executionParameters }).Parameters)['ExecutionParameters.$'])
      .toBe(`States.Array(${encoded('$.name')}, '\\'\\{a\\'\\'\\\\\\'', States.Format('CAST({} AS DOUBLE)', ${encoded('$.n')}))`);
  });

  test('CloudFormation doubles the quotes in a value that only it knows', () => {
    const stack = newStack();
    const [rendered] = render(JSON_PATH, QueryParameter.string(`o'${new CfnParameter(stack, 'Team').valueAsString}`)) as string[];
    expect(stack.resolve(rendered)).toEqual({ 'Fn::Join': ['', ["'o''", { 'Fn::Join': ["''", { 'Fn::Split': ["'", { Ref: 'Team' }] }] }, "'"]] });
  });

  test('refuses what Athena would', () => {
    expect(() => QueryParameter.string('x'.repeat(1022))).not.toThrow();
    expect(() => QueryParameter.string('x'.repeat(1023))).toThrow(/1 to 1024 characters long, quotes included, got 1025/);
    expect(() => QueryParameter.number(NaN)).toThrow(/finite/);
    expect(() => QueryParameter.cast('1', 'INT) OR (1')).toThrow(/not an SQL type/);
  });
});

describe('permissions', () => {
  const arn = (service: string, resource: string) => `arn:aws:${service}:eu-west-1:${ACCOUNT}:${resource}`;

  test('are those of running one query, and no more', () => {
    expect(allowed(machineWith(() => ({})), 'FlowRole')).toEqual({
      [arn('athena', 'workgroup/<Etl>')]: ['athena:BatchGetQueryExecution', 'athena:GetQueryExecution', 'athena:GetWorkGroup', 'athena:StartQueryExecution', 'athena:StopQueryExecution'],
      [arn('athena', 'datacatalog/AwsDataCatalog')]: ['athena:GetDataCatalog'],
      '<EtlResults.Arn>': ['s3:GetBucketLocation', 's3:ListBucket', 's3:ListBucketMultipartUploads'],
      '<EtlResults.Arn>/*': ['s3:AbortMultipartUpload', 's3:GetObject', 's3:ListMultipartUploadParts', 's3:PutObject'],
    });
  });

  test('include a prepared statement that it executes', () => {
    expect(allowed(machineWith(() => ({ queryString: 'execute by_day' })), 'FlowRole')[arn('athena', 'workgroup/<Etl>')]).toContain('athena:GetPreparedStatement');
  });

  test('include the tables that it reads and writes', () => {
    const actions = allowed(machineWith((stack) => {
      const bucket = new s3.Bucket(stack, 'Data', { encryptionKey: new kms.Key(stack, 'Key') });
      return {
        reads: [{ databaseName: 'raw', tableName: 'orders', bucket, prefix: 'raw/orders' }, { databaseName: 'hr', tableName: 'staff', lakeFormation: true }],
        writes: [{ databaseName: 'sales', tableName: 'daily', bucket, prefix: 'sales/daily/' }],
      };
    }), 'FlowRole');

    expect(actions).toMatchObject({ '<Data.Arn>/raw/orders/*': ['s3:GetObject'], '<Key.Arn>': ['kms:Decrypt', 'kms:GenerateDataKey'], '*': ['lakeformation:GetDataAccess'] });
    expect(actions['<Data.Arn>/sales/daily/*']).toContain('s3:PutObject');
    expect(actions[arn('glue', 'table/raw/orders')].filter((action) => !action.includes('Get'))).toEqual([]);
    expect(actions[arn('glue', 'table/sales/daily')]).toContain('glue:BatchCreatePartition');
    expect(Object.values(actions).flat().filter((action) => /Delete|\*/.test(action))).toEqual([]);
  });
});
