// What an AthenaQuery refuses at synthesis, since every run would be denied.
import { Stack } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as s3 from 'aws-cdk-lib/aws-s3';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { newFlow, newQuery } from './query-support';
import { ACCOUNT, allowed, newStack } from './support';
import { GuardedWorkGroup, QueryTable } from '../../src';

let stack: Stack;
let bucket: s3.IBucket;
const reading = (table: Partial<QueryTable>) => newQuery(stack, { reads: [{ databaseName: 'sales', tableName: 'orders', bucket, ...table }] });

beforeEach(() => {
  stack = newStack();
  bucket = s3.Bucket.fromBucketName(stack, 'Lake', 'lake');
});

describe('a workgroup', () => {
  function flowWith(region: string, account: string, credentials?: sfn.Credentials): sfn.StateMachine {
    const arn = `arn:aws:athena:${region}:${account}:workgroup/etl`;
    return newFlow(stack, newQuery(stack, { workGroup: GuardedWorkGroup.fromWorkGroupArn(stack, 'Far', arn), credentials }));
  }
  const theirRole = () => ({ role: sfn.TaskRole.fromRole(iam.Role.fromRoleArn(stack, 'Theirs', 'arn:aws:iam::444455556666:role/query')) });

  test('in another Region is refused, with credentials too', () => {
    expect(() => flowWith('eu-north-1', ACCOUNT, theirRole())).toThrow(/Load: its workgroup is in eu-north-1.*own Region, eu-west-1/);
  });

  test('in another account is refused', () => {
    expect(() => flowWith('eu-west-1', '444455556666')).toThrow(/Load: .*account 444455556666.*Give credentials/);
  });

  test('in another account is taken with credentials', () => {
    expect(() => flowWith('eu-west-1', '444455556666', theirRole())).not.toThrow();
  });

  test('anywhere is taken by a stack with no environment', () => {
    stack = newStack({});
    expect(() => flowWith('eu-north-1', '444455556666')).not.toThrow();
  });
});

describe('a table', () => {
  test.each(['orders', '/orders/', 'orders/*'])('with the prefix %s is granted its folder', (prefix) => {
    newFlow(stack, reading({ prefix }));
    expect(allowed(stack, 'Flow')['arn:aws:s3:::lake/orders/*']).toEqual(['s3:GetObject']);
  });

  test.each<[Partial<QueryTable>, RegExp]>([
    [{ prefix: 's3://lake/orders/' }, /Give only the folder within the bucket/],
    [{ prefix: sfn.JsonPath.stringAt('$.folder') }, /Give the folder above it/],
    [{ tableName: sfn.JsonPath.stringAt('$.table') }, /only the execution gives.*use \*/],
    [{ databaseName: '{% $states.input.database %}' }, /only the execution gives/],
  ])('that no policy can name is refused (%#)', (table, message) => {
    expect(() => reading(table)).toThrow(message);
  });

  test('and a folder to unload to have the same kind of prefix', () => {
    expect(() => newQuery(stack, { unloads: [{ bucket, prefix: 's3://lake/out' }] })).toThrow(/a folder in unloads has the prefix/);
  });
});
