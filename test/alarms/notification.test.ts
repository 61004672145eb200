import { NestedStack, Stack, Stage } from 'aws-cdk-lib';
import { Annotations, Match } from 'aws-cdk-lib/assertions';
import * as kms from 'aws-cdk-lib/aws-kms';
import * as sns from 'aws-cdk-lib/aws-sns';
import { alarmsOf } from './support';
import { GuardedWorkGroup } from '../../src';
import { asList, at } from '../../src/util/json';
import { ACCOUNT, allowed, IRELAND, newApp, newStack, propertiesOf, STOCKHOLM } from '../constructs/support';

const CLOUDWATCH = { Principal: { Service: 'cloudwatch.amazonaws.com' }, Effect: 'Allow', Condition: { StringEquals: { 'aws:SourceAccount': ACCOUNT } } };
const actionsOf = (stack: Stack) => Object.values(alarmsOf(stack)).map((alarm) => alarm.AlarmActions);

function expectRelay(from: Stack, to: Stack): void {
  const rules = propertiesOf(to, 'AWS::Events::Rule');
  expect(rules).toMatchObject([{
    EventPattern: { 'source': ['aws.cloudwatch'], 'detail-type': ['CloudWatch Alarm State Change'], 'detail': { state: { value: ['ALARM'] } } },
    Targets: [{ Arn: '<Topic>', RoleArn: '<TopicQuotaAlarmRelayRole.Arn>' }],
  }]);
  const suffix = String(at(asList(at(rules[0], 'EventPattern', 'detail', 'alarmName'))[0], 'suffix'));
  const matched = (stack: Stack) => new Set(Object.values(alarmsOf(stack)).map(({ AlarmName }) => String(AlarmName).endsWith(suffix)));
  expect(matched(from)).toEqual(new Set([true]));
  expect(matched(to)).not.toContain(true);
}

test("the topic's policy and its key's let CloudWatch publish, once", () => {
  const stack = newStack();
  const alarmTopic = new sns.Topic(stack, 'Topic', { masterKey: new kms.Key(stack, 'Key') });
  for (const id of ['A', 'B']) new GuardedWorkGroup(stack, id, { alarmTopic });

  expect(actionsOf(stack)).toEqual([['<Topic>'], ['<Topic>'], ['<Topic>']]);
  expect(at(propertiesOf(stack, 'AWS::SNS::TopicPolicy')[0], 'PolicyDocument', 'Statement')).toMatchObject([{ ...CLOUDWATCH, Action: 'sns:Publish' }]);
  expect(asList(at(propertiesOf(stack, 'AWS::KMS::Key')[0], 'KeyPolicy', 'Statement')).slice(1))
    .toMatchObject([{ ...CLOUDWATCH, Action: ['kms:Decrypt', 'kms:GenerateDataKey*'] }]);
});

test("a topic under SNS's own key is refused", () => {
  const stack = newStack();
  const alarmTopic = new sns.Topic(stack, 'Topic', { masterKey: kms.Alias.fromAliasName(stack, 'Key', 'alias/aws/sns') });
  expect(() => new GuardedWorkGroup(stack, 'Etl', { alarmTopic })).toThrow(/alias\/aws\/sns. Give the topic a customer key/);
});

test('an imported key, whose policy is out of reach, gives a warning', () => {
  const stack = newStack();
  const masterKey = kms.Key.fromKeyArn(stack, 'Key', `arn:aws:kms:eu-west-1:${ACCOUNT}:key/1`);
  new GuardedWorkGroup(stack, 'Etl', { alarmTopic: new sns.Topic(stack, 'Topic', { masterKey }) });
  Annotations.fromStack(stack).hasWarning('/Lake/Topic', Match.stringLikeRegexp('cloudwatch.amazonaws.com kms:Decrypt'));
});

describe('a topic in another stack', () => {
  function twoStacks(topic: sns.TopicProps = {}, env = IRELAND) {
    const lake = newStack();
    const ops = new Stack(lake.node.root, 'Ops', { env });
    new GuardedWorkGroup(lake, 'Etl', { alarmTopic: new sns.Topic(ops, 'Topic', topic) });
    return { lake, ops };
  }

  test('is reached by its name, with no dependency', () => {
    const { lake, ops } = twoStacks({ topicName: 'pager' });
    expect(actionsOf(lake)[0]).toEqual([`arn:aws:sns:eu-west-1:${ACCOUNT}:pager`]);
    expect([lake.dependencies, ops.dependencies]).toEqual([[], []]);
  });

  test('admits the account of the alarms', () => {
    const { lake, ops } = twoStacks({ topicName: 'pager' }, { ...IRELAND, account: '444455556666' });
    expect(actionsOf(lake)[0]).toEqual(['arn:aws:sns:eu-west-1:444455556666:pager']);
    expect(at(propertiesOf(ops, 'AWS::SNS::TopicPolicy')[0], 'PolicyDocument', 'Statement')).toContainEqual(expect.objectContaining(CLOUDWATCH));
  });

  test('without a name hosts the account-wide alarm, and gets the others by a rule that matches their names', () => {
    const { lake, ops } = twoStacks();
    expect(actionsOf(ops)).toEqual([['<Topic>']]);
    expectRelay(lake, ops);
    expect(allowed(ops, 'TopicQuotaAlarmRelayRole')).toEqual({ '<Topic>': ['sns:Publish'] });
    expect([lake.dependencies, ops.dependencies]).toEqual([[], []]);
  });

  test('without a name is reached from a Stage, by one rule that may use its key', () => {
    const app = newApp();
    const ops = new Stack(app, 'Ops', { env: IRELAND });
    const lake = new Stack(new Stage(app, 'Prod'), 'Lake', { env: IRELAND });
    new GuardedWorkGroup(lake, 'Etl', { alarmTopic: new sns.Topic(ops, 'Topic', { masterKey: new kms.Key(ops, 'Key') }) });
    app.synth();
    expect(actionsOf(lake)).toHaveLength(2);
    expectRelay(lake, ops);
    expect(allowed(ops, 'TopicQuotaAlarmRelayRole')['<Key.Arn>']).toEqual(['kms:Decrypt', 'kms:GenerateDataKey']);
  });

  test('without a name is refused in another account, whose rules see no alarm of this one', () => {
    expect(() => actionsOf(twoStacks({}, { ...IRELAND, account: '444455556666' }).lake)).toThrow(/different environments. Give the topic a topicName/);
  });

  test('without a name is referred to where the user declared the dependency', () => {
    const { lake, ops } = twoStacks();
    lake.addStackDependency(ops);
    expect(actionsOf(lake)[0]).toEqual([{ 'Fn::ImportValue': expect.stringMatching(/^Ops:/) }]);
  });

  test('is refused in another Region', () => {
    expect(() => actionsOf(twoStacks({ topicName: 'pager' }, STOCKHOLM).lake)).toThrow(/it is in eu-north-1.*own Region, eu-west-1/);
  });

  test('is refused when its policy can no longer change', () => {
    const app = newApp();
    const stage = new Stage(app, 'Shared');
    const alarmTopic = new sns.Topic(new Stack(stage, 'Ops'), 'Topic', { topicName: 'pager' });
    stage.synth();
    expect(() => new GuardedWorkGroup(new Stack(app, 'Lake'), 'Etl', { alarmTopic })).toThrow(/its Stage is already synthesized/);
  });
});

test("a nested stack uses its parent's topic", () => {
  const stack = newStack();
  const nested = new NestedStack(stack, 'Inner');
  new GuardedWorkGroup(nested, 'Etl', { alarmTopic: new sns.Topic(stack, 'Topic') });
  expect(actionsOf(nested)).toEqual([[expect.stringMatching(/^<referenceto/)]]);
});

test('a nested stack is not made to depend on its sibling', () => {
  const stack = newStack();
  const [lake, ops] = ['A', 'B'].map((id) => new NestedStack(stack, id));
  new GuardedWorkGroup(lake, 'Etl', { alarmTopic: new sns.Topic(ops, 'Topic') });
  expectRelay(lake, ops);
  expect(propertiesOf(stack, 'AWS::CloudFormation::Stack').map(({ Parameters }) => Parameters)).toEqual([undefined, undefined]);
});

test('stacks with a topic each keep to themselves', () => {
  const app = newApp();
  const stacks = ['A', 'B'].map((id) => new Stack(app, id));
  for (const stack of stacks) new GuardedWorkGroup(stack, 'Etl', { alarmTopic: new sns.Topic(stack, 'Topic') });
  expect(stacks.map(actionsOf)).toEqual([[['<Topic>'], ['<Topic>']], [['<Topic>']]]);
});
