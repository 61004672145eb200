import { Aspects, Duration, Stack } from 'aws-cdk-lib';
import * as events from 'aws-cdk-lib/aws-events';
import * as targets from 'aws-cdk-lib/aws-events-targets';
import * as scheduler from 'aws-cdk-lib/aws-scheduler';
import * as schedulerTargets from 'aws-cdk-lib/aws-scheduler-targets';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import * as tasks from 'aws-cdk-lib/aws-stepfunctions-tasks';
import { IRELAND, newApp, passing, propertiesOf, statementsOf } from './support';
import { AliasDeployment, GuardedStateMachine } from '../../src';
import { at } from '../../src/util/json';

let stack: Stack;
let flow: GuardedStateMachine;
const alias = () => propertiesOf(stack, 'AWS::StepFunctions::StateMachineAlias')[0];

beforeEach(() => {
  stack = new Stack(newApp({ '@aws-cdk/aws-iam:minimizePolicies': true }), 'Lake', { env: IRELAND });
  flow = new GuardedStateMachine(stack, 'Flow', { definitionBody: passing(stack) });
});

describe('routing', () => {
  test('follows the current version', () => {
    flow.addAlias('live');
    expect(alias()).toEqual({ Name: 'live', RoutingConfiguration: [{ StateMachineVersionArn: '<FlowCurrentVersion>', Weight: 100 }] });
  });

  test('splits between two versions', () => {
    flow.addAlias('live', { routes: [{ version: flow.currentVersion, weight: 10 }, { version: flow.publishedVersion(3), weight: 90 }] });
    expect(alias().RoutingConfiguration).toEqual([{ StateMachineVersionArn: '<FlowCurrentVersion>', Weight: 10 }, { StateMachineVersionArn: '<Flow>:3', Weight: 90 }]);
  });

  test('goes with neither a deployment nor rollback alarms', () => {
    const routes = [{ version: flow.currentVersion, weight: 100 }];
    expect(() => flow.addAlias('a', { routes, deployment: AliasDeployment.allAtOnce() })).toThrow(/either routes, or one version/);
    const rollbackAlarms = [flow.metricFailed().createAlarm(stack, 'Failed', { threshold: 1, evaluationPeriods: 1 })];
    expect(() => flow.addAlias('b', { routes, rollbackAlarms })).toThrow(/takes no rollback alarms/);
  });
});

describe('deployment', () => {
  test.each([['CANARY', AliasDeployment.canary], ['LINEAR', AliasDeployment.linear]])("%s rolls back on the alias's own failures", (Type, deployment) => {
    const live = flow.addAlias('live', { deployment: deployment(10, Duration.hours(1)) });
    live.addRollbackAlarm(live.metricFailed().createAlarm(stack, 'Failed', { threshold: 1, evaluationPeriods: 1 }));

    expect(alias()).toEqual({
      Name: 'live',
      DeploymentPreference: { Type, Percentage: 10, Interval: 60, StateMachineVersionArn: '<FlowCurrentVersion>', Alarms: ['<Failed>'] },
    });
    expect(propertiesOf(stack, 'AWS::CloudWatch::Alarm').find(({ MetricName }) => MetricName === 'ExecutionsFailed'))
      .toMatchObject({ Statistic: 'Sum', Dimensions: [{ Name: 'Alias', Value: 'live' }, { Name: 'StateMachineArn', Value: '<Flow>' }] });
  });

  test('a rollback alarm alone makes it all at once', () => {
    flow.addAlias('live', { rollbackAlarms: [flow.metricFailed().createAlarm(stack, 'Failed', { threshold: 1, evaluationPeriods: 1 })] });
    expect(alias().DeploymentPreference).toEqual({ Type: 'ALL_AT_ONCE', StateMachineVersionArn: '<FlowCurrentVersion>', Alarms: ['<Failed>'] });
  });

  test('takes the ranges that CloudFormation does', () => {
    for (const [percentage, minutes] of [[1, 1], [99, 2100]]) {
      expect(() => AliasDeployment.canary(percentage, Duration.minutes(minutes))).not.toThrow();
    }
    for (const [percentage, minutes] of [[0, 1], [100, 1], [1, 0], [1, 2101], [1, 1.5]]) {
      expect(() => AliasDeployment.canary(percentage, Duration.minutes(minutes))).toThrow(/whole number from 1 to/);
    }
  });
});

describe("as a target, it is started on the state machine's ARN and through this alias alone", () => {
  const START = {
    Action: 'states:StartExecution',
    Effect: 'Allow',
    Resource: expect.arrayContaining(['<Flow>']),
    Condition: { 'ForAnyValue:StringEquals': { 'states:StateMachineQualifier': ['live'] } },
  };

  test('by a rule', () => {
    new events.Rule(stack, 'Daily', { schedule: events.Schedule.rate(Duration.days(1)), targets: [new targets.SfnStateMachine(flow.addAlias('live'))] });
    expect(propertiesOf(stack, 'AWS::Events::Rule')).toMatchObject([{ Targets: [{ Arn: '<FlowAliaslive>' }] }]);
    expect(statementsOf(stack, 'FlowAliasliveEventsRole')).toEqual([START]);
  });

  test('by a schedule', () => {
    const target = new schedulerTargets.StepFunctionsStartExecution(flow.addAlias('live'), {});
    new scheduler.Schedule(stack, 'Daily', { schedule: scheduler.ScheduleExpression.rate(Duration.days(1)), target });
    expect(at(propertiesOf(stack, 'AWS::Scheduler::Schedule')[0], 'Target', 'Arn')).toBe('<FlowAliaslive>');
    expect(statementsOf(stack, 'SchedulerRole')).toEqual([START]);
  });

  test.each([false, true])("by the CDK's own task, in a plain state machine (made by an aspect: %s)", (inAspect) => {
    const build = () => {
      const start = new tasks.StepFunctionsStartExecution(stack, 'Start', { stateMachine: flow.addAlias('live'), integrationPattern: sfn.IntegrationPattern.RUN_JOB });
      new sfn.StateMachine(stack, 'Parent', { definitionBody: sfn.DefinitionBody.fromChainable(start) });
    };
    if (inAspect) Aspects.of(stack.node.root).add({ visit: (construct) => construct === stack && build() });
    else build();
    expect(statementsOf(stack, 'ParentRole').filter(({ Action }) => String(Action).includes('StartExecution'))).toEqual([START]);
  });
});
