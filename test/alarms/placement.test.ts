import { Aspects, CfnCondition, CfnResource, Duration, Fn, Stack, Stage, Tags } from 'aws-cdk-lib';
import * as sns from 'aws-cdk-lib/aws-sns';
import { alarmsOf, idsOf } from './support';
import { AlarmCoverage, AlarmKind, GuardedStateMachine, GuardedWorkGroup, QuotaAlarms } from '../../src';
import { Guard } from '../../src/cdk/guard';
import { IRELAND, newApp, newStack, passing, resourcesOf, STOCKHOLM, templateOf } from '../constructs/support';

const DML = 'QuotaGuardActiveDmlQueries';
const QUEUE = 'EtlQueryQueueTimeAlarm';
const withWorkGroup = (stack: Stack) => new GuardedWorkGroup(stack, 'Etl', { managedResults: true }).stack;

describe('an account-wide alarm', () => {
  test('exists once for each Stage and environment', () => {
    const app = newApp();
    const stacks = [
      new Stack(app, 'A', { env: IRELAND }), new Stack(app, 'B', { env: IRELAND }), new Stack(app, 'C', { env: STOCKHOLM }),
      new Stack(new Stage(app, 'Prod'), 'A', { env: IRELAND }),
    ].map(withWorkGroup);

    expect(stacks.map(idsOf)).toEqual([[QUEUE, DML], [QUEUE], [QUEUE, DML], [QUEUE, DML]]);
    expect(stacks.flatMap((stack) => stack.dependencies)).toEqual([]);
    const names = stacks.flatMap((stack) => Object.values(alarmsOf(stack)).map((alarm) => alarm.AlarmName));
    expect(new Set(names).size).toBe(names.length);
  });

  test('goes to the host stack', () => {
    const lake = withWorkGroup(newStack());
    const host = new Stack(lake.node.root, 'Monitoring', { env: IRELAND });
    QuotaAlarms.apply(lake.node.root, { hostStacks: [host] });
    expect([lake, host].map(idsOf)).toEqual([[QUEUE], [DML]]);
  });

  test('cannot have two hosts', () => {
    const lake = withWorkGroup(newStack());
    QuotaAlarms.apply(lake.node.root, { hostStacks: [lake, new Stack(lake.node.root, 'Other', { env: IRELAND })] });
    expect(() => idsOf(lake)).toThrow(/hostStacks has both Lake and Other/);
  });
});

test('alarms stay as they are when the app grows', () => {
  const [small, large] = [newStack(), newStack()];
  new GuardedWorkGroup(large, 'Earlier');
  new GuardedStateMachine(large, 'Flow', { definitionBody: passing(large) });
  const [before, after] = [small, large].map((stack) => templateOf(withWorkGroup(stack)).findResources('AWS::CloudWatch::Alarm'));
  expect(Object.keys(before)).toHaveLength(2);
  expect(after).toMatchObject(before);
});

describe('options', () => {
  test.each([true, false])('come from the nearest scope, whatever the order of the calls (apply first: %s)', (applyFirst) => {
    const stack = newStack();
    const alarmTopic = new sns.Topic(stack, 'Topic');
    const apply = () => QuotaAlarms.apply(stack.node.root, { alarmTopic, alarmThresholds: { quotaShare: 0.9, queueTime: Duration.seconds(1) } });
    if (applyFirst) apply();
    new GuardedWorkGroup(stack, 'Etl', { alarmThresholds: { queueTime: Duration.minutes(5) } });
    new GuardedWorkGroup(stack, 'Quiet', { alarmCoverage: AlarmCoverage.NONE });
    if (!applyFirst) apply();

    expect(idsOf(stack)).toEqual([QUEUE, DML]);
    expect(alarmsOf(stack)).toMatchObject({ [QUEUE]: { Threshold: 300_000, AlarmActions: ['<Topic>'] }, [DML]: { Threshold: 90, AlarmActions: ['<Topic>'] } });
  });

  test('can turn off the alarms of guarded constructs too', () => {
    const stack = withWorkGroup(newStack());
    QuotaAlarms.apply(stack.node.root, { alarmCoverage: AlarmCoverage.NONE });
    expect(idsOf(stack)).toEqual([]);
  });

  test('let a customizer reach each alarm', () => {
    const stack = withWorkGroup(newStack());
    QuotaAlarms.apply(stack, { alarmCustomizer: { customize: (alarm, kind) => alarm.addOkAction({ bind: () => ({ alarmActionArn: kind }) }) } });
    expect(alarmsOf(stack)).toMatchObject({
      [QUEUE]: { OKActions: [AlarmKind.QUERY_QUEUE_TIME] },
      [DML]: { OKActions: [AlarmKind.ACTIVE_DML_QUERIES] },
    });
  });

  test.each([{ quotaShare: 80 }, { quotaShare: 0 }, { throttledEvents: 0 }, { timedOutExecutions: NaN }])('refuse %p', (alarmThresholds) => {
    expect(() => QuotaAlarms.apply(newApp(), { alarmThresholds })).toThrow(`alarmThresholds.${Object.keys(alarmThresholds)} must be above 0`);
  });
});

test("an alarm gets the app's tags and its resource's condition", () => {
  const stack = newStack();
  Tags.of(stack.node.root).add('team', 'data');
  const resource = new GuardedStateMachine(stack, 'Flow', { definitionBody: passing(stack) }).node.defaultChild as CfnResource;
  resource.cfnOptions.condition = new CfnCondition(stack, 'Wanted', { expression: Fn.conditionEquals(stack.stackId, 'x') });
  expect(resourcesOf(stack, 'AWS::CloudWatch::Alarm')).toMatchObject([{ Condition: 'Wanted', Properties: { Tags: [{ Key: 'team', Value: 'data' }] } }]);
});

test('a guarded construct that an aspect makes gets its alarms', () => {
  const stack = newStack();
  new GuardedWorkGroup(stack, 'Earlier');
  const last = new sns.Topic(stack, 'Last');
  Aspects.of(last).add({ visit: (construct) => construct === last && withWorkGroup(stack) });
  expect(idsOf(stack)).toEqual(['EarlierQueryQueueTimeAlarm', QUEUE, DML]);
});

test('each alarm is noted for the report', () => {
  const stack = withWorkGroup(newStack());
  const ids = Object.keys(templateOf(stack).findResources('AWS::CloudWatch::Alarm'));
  expect(Guard.of(stack).alarms.map(({ logicalId }) => logicalId).sort()).toEqual(ids.sort());
  expect(Guard.of(stack).alarms).toContainEqual(expect.objectContaining({
    kind: 'QueryQueueTime', stack: 'Lake', constructPath: 'Lake/Etl/QueryQueueTimeAlarm', reason: 'every guarded workgroup has it',
  }));
});

test('alarms that would overfill a stack are named, with the option', () => {
  const filled = (others: number) => {
    const stack = withWorkGroup(newStack());
    for (let index = 0; index < others; index++) new CfnResource(stack, `Filler${index}`, { type: 'AWS::SQS::Queue' });
    return stack;
  };
  expect(Object.keys(templateOf(filled(497)).toJSON().Resources)).toHaveLength(500);
  expect(() => templateOf(filled(498))).toThrow(/The 2 alarms .* to 501 resources, past the 500 allowed. Set alarmCoverage/);
});
