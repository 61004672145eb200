/** Set-ups in which something starts a state machine, or queries without one. */
import { CfnCondition, CfnDynamicReference, CfnDynamicReferenceService, CfnParameter, CfnResource, Duration, Fn, Stack, TimeZone } from 'aws-cdk-lib';
import * as apigateway from 'aws-cdk-lib/aws-apigateway';
import * as apigatewayv2 from 'aws-cdk-lib/aws-apigatewayv2';
import { HttpStepFunctionsIntegration } from 'aws-cdk-lib/aws-apigatewayv2-integrations';
import * as events from 'aws-cdk-lib/aws-events';
import * as targets from 'aws-cdk-lib/aws-events-targets';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { S3EventSource, SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import { CfnPipe } from 'aws-cdk-lib/aws-pipes';
import * as s3 from 'aws-cdk-lib/aws-s3';
import * as scheduler from 'aws-cdk-lib/aws-scheduler';
import * as schedulerTargets from 'aws-cdk-lib/aws-scheduler-targets';
import * as sqs from 'aws-cdk-lib/aws-sqs';
import * as ssm from 'aws-cdk-lib/aws-ssm';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { AwsCustomResource, AwsCustomResourcePolicy, PhysicalResourceId } from 'aws-cdk-lib/custom-resources';
import { bareQuery, batchOf, daily, distributing, handler, invoking, machine, mapping, onUpload, query, RISK, SetUp, tooMany, WATCHED } from './parts';
import { AlarmKind, AthenaQuery, GuardedWorkGroup, QueryPool, Workloads } from '../../../src';

const oneQuery = (stack: Stack, seconds?: number) => machine(stack, 'Flow', query, seconds ? { taskSeconds: { Work: seconds } } : undefined);
const UNKNOWN_FLOW = { unchecked: ['Flow'], activeQueries: 1, ...WATCHED };
const UNKNOWN_FUNCTION = { ...UNKNOWN_FLOW, unchecked: ['Fn'] };

/** 09:00 in Tokyo is midnight UTC. */
const tokyoAnd = (time: string): SetUp['build'] => (lower, upper) => {
  new scheduler.Schedule(upper, 'Morning', {
    schedule: scheduler.ScheduleExpression.cron({ hour: '9', minute: '0', timeZone: TimeZone.ASIA_TOKYO }),
    target: new schedulerTargets.StepFunctionsStartExecution(batchOf(lower, 'Sales', 12, { minutes: 10 }), {}),
  });
  daily(upper, 'Night', time, batchOf(upper, 'Stock', 9, { minutes: 10 }));
};

const timingOutAfter = (minutes: number): SetUp['build'] => (lower, upper) => {
  daily(upper, 'Late', '23:00', batchOf(lower, 'Sales', 12, { timeout: Duration.minutes(minutes) }));
  daily(upper, 'Early', '02:00', batchOf(upper, 'Stock', 9, { timeout: Duration.hours(1) }));
};

function querying(lower: Stack, upper: Stack, props?: Partial<lambda.FunctionProps>): lambda.Function {
  const fn = handler(upper, props);
  new GuardedWorkGroup(lower, 'Reports').grants.runQueries(fn);
  return fn;
}

const fromQueue = (stack: Stack, maxConcurrency: number) => ({ events: [new SqsEventSource(new sqs.Queue(stack, 'Jobs'), { maxConcurrency })] });

const throughSsm = (read: (stack: Stack) => string): SetUp['build'] => (lower, upper) => {
  new ssm.StringParameter(lower, 'Address', { parameterName: '/etl/flow', stringValue: oneQuery(lower, 120).stateMachineArn });
  const flow = sfn.StateMachine.fromStateMachineArn(upper, 'Imported', read(upper));
  for (let shop = 0; shop < 21; shop++) daily(upper, `Shop${shop}`, '05:30', flow);
};

const statement = (QueryString: string) => ({ service: 'Athena', action: 'startQueryExecution', parameters: { QueryString } });

/** `waitsFor` gives the place of the custom resource that one depends on. */
const creating = (sqls: string[], waitsFor?: (index: number) => number): SetUp['build'] => (_, upper) => {
  const [onCreate, onUpdate] = sqls.map((sql) => ({ ...statement(sql), physicalResourceId: PhysicalResourceId.of('table') }));
  const policy = AwsCustomResourcePolicy.fromSdkCalls({ resources: ['*'] });
  const calls = Array.from({ length: 21 }, (__, index) => new AwsCustomResource(upper, `Call${index}`, { onCreate, onUpdate, policy, installLatestAwsSdk: false }));
  calls.forEach((call, index) => call.node.addDependency(...[calls[waitsFor?.(index) ?? -1] ?? []].flat()));
};

export const STARTERS: Record<string, SetUp> = {
  '21 rules start a state machine whose ARN comes from an SSM parameter': {
    build: throughSsm((stack) => ssm.StringParameter.valueForStringParameter(stack, '/etl/flow')), ...tooMany(21),
  },
  'the same through a dynamic reference': {
    build: throughSsm(() => new CfnDynamicReference(CfnDynamicReferenceService.SSM, '/etl/flow').toString()), ...tooMany(21),
  },
  'of 24 AwsApi targets, two run queries and one of those DDL': {
    build(_, upper) {
      const others = Array.from({ length: 22 }, (__, index) => (index % 2 ? { service: 'Glue', action: 'startCrawler' } : { service: 'Lambda', action: 'invoke' }));
      [statement('MSCK REPAIR TABLE raw'), statement('SELECT 1'), ...others].forEach((call, index) =>
        new events.Rule(upper, `Call${index}`, { schedule: events.Schedule.cron({ hour: '2', minute: '0' }), targets: [new targets.AwsApi(call)] }));
    },
    activeQueries: 1,
  },
  '21 custom resources create views together': { build: creating(['CREATE VIEW v AS SELECT 1']), findings: [[RISK, 21]], alarms: [AlarmKind.ACTIVE_DDL_QUERIES] },
  // The CDK writes DependsOn after the alarms are chosen.
  '21 custom resources fill tables three at a time': { build: creating(['INSERT INTO t SELECT 1'], (index) => index - 3), activeQueries: 3, ...WATCHED },
  'ten wait for one, while the other ten may still run': {
    build: creating(['INSERT INTO t SELECT 1'], (index) => (index > 10 ? 0 : -1)), findings: [['near-limit', 20]], activeQueries: 20, ...WATCHED,
  },
  'they run DML when they are created, and DDL when they are updated': {
    build: creating(['CREATE TABLE t AS SELECT 1', 'MSCK REPAIR TABLE t']),
    findings: [[RISK, 21], [RISK, 21]],
    activeQueries: 21,
    alarms: [AlarmKind.ACTIVE_DML_QUERIES, AlarmKind.ACTIVE_DDL_QUERIES],
  },
  "a function's alias declares its queries": {
    build(lower, upper) {
      const alias = querying(lower, upper).addAlias('live');
      alias.addEventSource(new SqsEventSource(new sqs.Queue(upper, 'Jobs')));
      Workloads.declare(alias, { concurrentQueries: 5 });
    },
    activeQueries: 5,
    ...WATCHED,
  },
  '24 rules start one state machine together': {
    build(lower, upper) {
      const flow = oneQuery(lower, 120);
      for (let shop = 0; shop < 24; shop++) daily(upper, `Shop${shop}`, '05:30', flow);
    },
    ...tooMany(24),
  },
  'a rule starts one state machine twice': {
    build(lower, upper) {
      const flow = batchOf(lower, 'Flow', 11, { minutes: 2 });
      daily(upper, 'Night', '05:30', flow, { shop: 'north' })
        .addTarget(new targets.SfnStateMachine(flow, { input: events.RuleTargetInput.fromObject({ shop: 'south' }) }));
    },
    ...tooMany(22),
  },
  'a schedule in another time zone runs into a rule': { build: tokyoAnd('00:09'), ...tooMany(21) },
  'a schedule in another time zone ends as a rule starts': { build: tokyoAnd('00:10'), activeQueries: 12, ...WATCHED },
  'a timeout ends a job as the next starts': { build: timingOutAfter(180), activeQueries: 12, ...WATCHED },
  'a timeout lets a job run into the next': { build: timingOutAfter(181), ...tooMany(21) },
  'a rate meets a cron': {
    build(lower, upper) {
      const target = new targets.SfnStateMachine(batchOf(lower, 'Sales', 12, { minutes: 1 }));
      new events.Rule(upper, 'Weekly', { schedule: events.Schedule.rate(Duration.days(7)), targets: [target] });
      daily(upper, 'Night', '02:00', batchOf(upper, 'Stock', 9, { minutes: 1 }));
    },
    ...tooMany(21),
  },
  'conditions exclude each other': {
    build(_, upper) {
      const size = new CfnParameter(upper, 'Size');
      for (const [id, count] of [['Large', 14], ['Small', 8]] as const) {
        const condition = new CfnCondition(upper, `Is${id}`, { expression: Fn.conditionEquals(size.valueAsString, id) });
        (batchOf(upper, id, count, { minutes: 1 }).node.defaultChild as CfnResource).cfnOptions.condition = condition;
      }
    },
    activeQueries: 14,
    ...WATCHED,
  },

  "uploads start the CDK's own query task": {
    build: (lower, upper) => onUpload(upper, machine(lower, 'Flow', bareQuery)),
    findings: [['throttle-retry-missing']],
    ...UNKNOWN_FLOW,
  },
  'uploads start an AthenaQuery': {
    build(lower, upper) {
      const workGroup = new GuardedWorkGroup(lower, 'Reports');
      onUpload(upper, machine(upper, 'Flow', (scope) => new AthenaQuery(scope, 'Work', { workGroup, queryString: 'SELECT 1' })));
    },
    ...UNKNOWN_FLOW,
  },
  'uploads start a Map of queries behind a pool': {
    build(lower, upper) {
      const props = { workGroup: new GuardedWorkGroup(lower, 'Reports'), pool: new QueryPool(lower, 'Etl', { slots: 15 }), queryString: 'SELECT 1' };
      onUpload(upper, machine(upper, 'Flow', mapping((scope) => new AthenaQuery(scope, 'Work', props))));
    },
    activeQueries: 15,
    ...WATCHED,
  },
  'two pools pass the quota together': {
    build: (lower, upper) => [new QueryPool(lower, 'Etl', { slots: 15 }), new QueryPool(upper, 'Reports', { slots: 6 })],
    ...tooMany(21),
  },
  'uploads come at a declared rate': {
    build: (lower, upper) => onUpload(upper, machine(lower, 'Flow', query, { startsPerSecond: 0.2, taskSeconds: { Work: 20 } })),
    activeQueries: 4,
  },
  'uploads start nothing scarce': { build: (lower, upper) => onUpload(upper, machine(upper, 'Flow', invoking(handler(lower)))) },
  "a bucket's notifications invoke a function that starts a state machine": {
    build(lower, upper) {
      const fn = handler(upper, { events: [new S3EventSource(new s3.Bucket(upper, 'Inbox'), { events: [s3.EventType.OBJECT_CREATED] })] });
      oneQuery(lower).grantStartExecution(fn);
    },
    ...UNKNOWN_FLOW,
  },
  'a pipe from a queue': {
    build(lower, upper) {
      const [flow, queue] = [oneQuery(lower), new sqs.Queue(lower, 'Jobs')];
      const role = new iam.Role(upper, 'PipeRole', { assumedBy: new iam.ServicePrincipal('pipes.amazonaws.com') });
      flow.grantStartExecution(role);
      new CfnPipe(upper, 'Pipe', { roleArn: role.roleArn, source: queue.queueArn, target: flow.stateMachineArn });
    },
    ...UNKNOWN_FLOW,
  },

  'a REST API at three requests a second': {
    build(lower, upper) {
      const flow = oneQuery(lower, 8);
      const credentialsRole = new iam.Role(upper, 'ApiRole', { assumedBy: new iam.ServicePrincipal('apigateway.amazonaws.com') });
      flow.grantStartExecution(credentialsRole);
      const requestTemplates = { 'application/json': JSON.stringify({ stateMachineArn: flow.stateMachineArn, input: '{}' }) };
      new apigateway.RestApi(upper, 'Api', { deployOptions: { throttlingRateLimit: 3, throttlingBurstLimit: 3 } }).root
        .addMethod('POST', new apigateway.AwsIntegration({ service: 'states', action: 'StartExecution', options: { credentialsRole, requestTemplates } }));
    },
    ...tooMany(24),
  },
  'a StepFunctionsRestApi whose queries outlast its requests': {
    build(lower, upper) {
      const start = (scope: Parameters<typeof query>[0]) => query(scope, { integrationPattern: sfn.IntegrationPattern.REQUEST_RESPONSE });
      const stateMachine = machine(lower, 'Flow', start, { taskSeconds: { Work: 13 } }, { stateMachineType: sfn.StateMachineType.EXPRESS });
      new apigateway.StepFunctionsRestApi(upper, 'Api', { stateMachine, deployOptions: { throttlingRateLimit: 2, throttlingBurstLimit: 2 } });
    },
    ...tooMany(26),
  },
  'an HTTP API with a burst of 25': {
    build(lower, upper) {
      const api = new apigatewayv2.HttpApi(upper, 'Api', { createDefaultStage: false });
      api.addRoutes({ path: '/reports', integration: new HttpStepFunctionsIntegration('Start', { stateMachine: oneQuery(lower, 2) }) });
      api.addStage('Live', { throttle: { rateLimit: 1, burstLimit: 25 } });
    },
    ...tooMany(25),
  },
  'an HTTP API with no throttle': {
    build: (lower, upper) => new apigatewayv2.HttpApi(upper, 'Api')
      .addRoutes({ path: '/reports', integration: new HttpStepFunctionsIntegration('Start', { stateMachine: oneQuery(lower) }) }),
    ...UNKNOWN_FLOW,
  },

  'a function is granted runQueries': { build: querying, ...UNKNOWN_FUNCTION },
  'it reads a queue, 60 at once': { build: (lower, upper) => querying(lower, upper, fromQueue(lower, 60)), ...tooMany(60) },
  'it reads that queue with six reserved': {
    build: (lower, upper) => querying(lower, upper, { ...fromQueue(lower, 60), reservedConcurrentExecutions: 6 }),
    activeQueries: 6,
    ...WATCHED,
  },
  'a Distributed Map of 80 calls it': {
    build: (lower, upper) => machine(upper, 'Flow', distributing(invoking(querying(lower, lower))), { items: { Each: 80 }, taskSeconds: { Work: 60 } }),
    ...tooMany(80),
  },
  'it declares its queries, beside a state machine': {
    build(lower, upper) {
      Workloads.declare(querying(lower, upper), { concurrentQueries: 9 });
      batchOf(lower, 'Flow', 13, { minutes: 1 });
    },
    ...tooMany(22),
  },
  'a function is granted readResults alone': {
    build: (lower, upper) => new GuardedWorkGroup(lower, 'Reports').grants.readResults(handler(upper, fromQueue(lower, 60))),
    ...WATCHED,
  },
  '22 schedules call Athena themselves': {
    build(lower, upper) {
      for (let shop = 0; shop < 22; shop++) {
        const input = scheduler.ScheduleTargetInput.fromObject({ QueryString: 'SELECT 1', WorkGroup: 'outside' });
        new scheduler.Schedule(shop % 2 ? lower : upper, `Shop${shop}`, {
          schedule: scheduler.ScheduleExpression.cron({ hour: '7', minute: '0' }),
          target: new schedulerTargets.Universal({ service: 'athena', action: 'startQueryExecution', input }),
        });
      }
    },
    ...tooMany(22),
  },
};
