import { Stack } from 'aws-cdk-lib';
import * as athena from 'aws-cdk-lib/aws-athena';
import { alarmsOf } from './support';
import { GuardedWorkGroup, QuotaDashboard } from '../../src';
import { asList, asObject, at, JsonObject } from '../../src/util/json';
import { ACCOUNT, IRELAND, newStack, propertiesOf, STOCKHOLM } from '../constructs/support';

function widgets(stack: Stack, title: string): JsonObject[] {
  const body = JSON.parse(String(propertiesOf(stack, 'AWS::CloudWatch::Dashboard')[0].DashboardBody));
  return asList(body.widgets).map((widget) => asObject(at(widget, 'properties'))).filter((widget) => widget.title === title);
}

test('shows the alarms and workgroups of its environment, made before or after it, with no dependency', () => {
  const stack = newStack();
  new QuotaDashboard(stack, 'Quotas');
  const [other, north] = [new Stack(stack.node.root, 'Other', { env: IRELAND }), new Stack(stack.node.root, 'North', { env: STOCKHOLM })];
  new GuardedWorkGroup(other, 'Etl', { workGroupName: 'etl' });
  new GuardedWorkGroup(north, 'Etl', { workGroupName: 'far' });
  new athena.CfnWorkGroup(stack, 'Plain', { name: 'plain', workGroupConfiguration: { publishCloudWatchMetricsEnabled: true } });

  const arns = Object.values(alarmsOf(other)).map(({ AlarmName }) => `arn:aws:cloudwatch:eu-west-1:${ACCOUNT}:alarm:${AlarmName}`);
  expect(asList(widgets(stack, 'Quota alarms')[0].alarms).sort()).toEqual(arns.sort());
  expect(asList(widgets(stack, 'Longest queue time of DML queries')[0].metrics).map((metric) => asList(metric).slice(0, 8))).toEqual(
    ['plain', 'etl'].map((name) => ['AWS/Athena', 'QueryQueueTime', 'QueryState', 'SUCCEEDED', 'QueryType', 'DML', 'WorkGroup', name]));
  expect(stack.dependencies).toEqual([]);
});

test.each([[IRELAND, 6000], [STOCKHOLM, 1200]])('draws the limits in %p', (env, callsPerMinute) => {
  const { stack } = new QuotaDashboard(newStack(env), 'Quotas');
  expect(widgets(stack, 'Athena StartQueryExecution calls a minute')).toMatchObject([{ annotations: { horizontal: [{ value: callsPerMinute }] } }]);
  expect(widgets(stack, 'Active DML queries')[0].metrics).toEqual([
    ['AWS/Usage', 'ResourceCount', 'Class', 'DML', 'Resource', 'ActiveQueryCount', 'Service', 'Athena', 'Type', 'Resource', { id: 'used', label: 'Active', stat: 'Maximum' }],
    [expect.objectContaining({ expression: 'SERVICE_QUOTA(used)' })],
  ]);
  expect(asList(widgets(stack, 'Open Map Runs')[0].metrics).map((metric) => asList(metric)[1])).toEqual(['ApproximateOpenMapRunCount', 'OpenMapRunLimit']);
});

test('gives a status widget no more than 100 alarms', () => {
  const { stack } = new QuotaDashboard(newStack(), 'Quotas');
  for (let index = 0; index < 100; index++) new GuardedWorkGroup(stack, `Group${index}`, { managedResults: true });
  expect(widgets(stack, 'Quota alarms').map(({ alarms }) => asList(alarms).length)).toEqual([100, 1]);
});
