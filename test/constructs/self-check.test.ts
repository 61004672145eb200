import { Size, Stack, Tags } from 'aws-cdk-lib';
import * as sns from 'aws-cdk-lib/aws-sns';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { newStack, passing, resourcesOf, templateOf } from './support';
import { AthenaQuery, GuardedStateMachine, GuardedWorkGroup, QuotaAlarms, QuotaDashboard, QuotaGuard, ResultsBucket } from '../../src';

test('the constructs work together', () => {
  const stack = newStack();
  QuotaGuard.apply(stack.node.root, { strict: true });
  QuotaAlarms.apply(stack.node.root, { alarmTopic: new sns.Topic(stack, 'Alarms') });

  const workGroup = new GuardedWorkGroup(stack, 'Analysts');
  const each = new sfn.Map(stack, 'EachDay', { maxConcurrency: 10 })
    .itemProcessor(new AthenaQuery(stack, 'Load', { workGroup, queryString: 'INSERT INTO ...' }));
  const flow = new GuardedStateMachine(stack, 'Backfill', {
    definitionBody: sfn.DefinitionBody.fromChainable(each),
    workload: { items: { EachDay: 365 }, concurrentExecutions: 2 },
  });
  flow.addAlias('live');
  new QuotaDashboard(stack, 'Quotas');

  expect(resourcesOf(stack, 'AWS::CloudWatch::Alarm')).toHaveLength(3);
});

const flowIn = (stack: Stack) => new GuardedStateMachine(stack, 'Flow', { definitionBody: passing(stack) });

test.each<[string, (stack: Stack) => unknown]>([
  ['workgroup-settings', (stack) => new GuardedWorkGroup(stack, 'Etl', { bytesScannedCutoff: Size.mebibytes(1) })],
  ['name-format', (stack) => new GuardedWorkGroup(stack, 'Etl', { workGroupName: 'two words' })],
  ['name-format', (stack) => GuardedWorkGroup.fromWorkGroupName(stack, 'Etl', 'etl').addPreparedStatement('by-day', { queryString: 'SELECT 1' })],
  ['name-format', (stack) => flowIn(stack).addAlias('123')],
  ['alias-routing', (stack) => {
    const flow = flowIn(stack);
    flow.addAlias('live', { routes: [{ version: flow.currentVersion, weight: 10 }, { version: flow.publishedVersion(1), weight: 80 }] });
  }],
  ['tag-count', (stack) => {
    const bucket = new ResultsBucket(stack, 'Results');
    for (let index = 0; index < 51; index++) Tags.of(bucket).add(`key${index}`, 'value');
  }],
])('a guarded construct fails on %s without QuotaGuard.apply (%#)', (rule, build) => {
  const stack = newStack();
  build(stack);
  expect(() => templateOf(stack)).toThrow(`QuotaGuard::${rule}`);
});
