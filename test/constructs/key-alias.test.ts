import { Stack } from 'aws-cdk-lib';
import * as athena from 'aws-cdk-lib/aws-athena';
import * as kms from 'aws-cdk-lib/aws-kms';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { ACCOUNT, newRole, newStack, statementsOf } from './support';
import { AthenaQuery, GuardedStateMachine, GuardedWorkGroup, WorkGroupGrants } from '../../src';

const BY_ALIAS = { Resource: `arn:aws:kms:eu-west-1:${ACCOUNT}:key/*`, Condition: { 'ForAnyValue:StringEquals': { 'kms:ResourceAliases': 'alias/lake' } } };
const encryptedBy = (stack: Stack, encryptionKey: kms.IKey) => new GuardedWorkGroup(stack, 'Etl', { encryptionKey });
const resultConfiguration = { outputLocation: 's3://results/', encryptionConfiguration: { encryptionOption: 'SSE_KMS', kmsKey: 'alias/lake' } };

test.each<[string, (stack: Stack) => athena.IWorkGroupRef, object]>([
  ["the app's own alias", (stack) => encryptedBy(stack, new kms.Key(stack, 'Key').addAlias('lake')), { Resource: '<Key.Arn>' }],
  ['an imported alias', (stack) => encryptedBy(stack, kms.Alias.fromAliasName(stack, 'Key', 'alias/lake')), BY_ALIAS],
  ['an alias in a CfnWorkGroup', (stack) => new athena.CfnWorkGroup(stack, 'Etl', { name: 'etl', workGroupConfiguration: { resultConfiguration } }), BY_ALIAS],
])('a task and a grant allow the key behind %s', (_, workGroupIn, expected) => {
  const stack = newStack();
  const workGroup = workGroupIn(stack);
  new GuardedStateMachine(stack, 'Flow', { definitionBody: sfn.DefinitionBody.fromChainable(new AthenaQuery(stack, 'Load', { workGroup, queryString: 'SELECT 1' })) });
  WorkGroupGrants.fromWorkGroup(workGroup).runQueries(newRole(stack));
  for (const role of ['FlowRole', 'Caller']) {
    expect(statementsOf(stack, role).filter(({ Action }) => String(Action).includes('kms:'))).toMatchObject([expected]);
  }
});
