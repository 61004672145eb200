/** Starters and callers as the CDK's own constructs write them. */
import * as cdk from 'aws-cdk-lib';
import * as apigateway from 'aws-cdk-lib/aws-apigateway';
import * as apigatewayv2 from 'aws-cdk-lib/aws-apigatewayv2';
import * as integrations from 'aws-cdk-lib/aws-apigatewayv2-integrations';
import * as batch from 'aws-cdk-lib/aws-batch';
import * as codepipeline from 'aws-cdk-lib/aws-codepipeline';
import * as actions from 'aws-cdk-lib/aws-codepipeline-actions';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as ecs from 'aws-cdk-lib/aws-ecs';
import * as events from 'aws-cdk-lib/aws-events';
import * as targets from 'aws-cdk-lib/aws-events-targets';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as kinesis from 'aws-cdk-lib/aws-kinesis';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import * as eventSources from 'aws-cdk-lib/aws-lambda-event-sources';
import * as s3 from 'aws-cdk-lib/aws-s3';
import * as scheduler from 'aws-cdk-lib/aws-scheduler';
import * as schedulerTargets from 'aws-cdk-lib/aws-scheduler-targets';
import * as sns from 'aws-cdk-lib/aws-sns';
import * as sqs from 'aws-cdk-lib/aws-sqs';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import * as tasks from 'aws-cdk-lib/aws-stepfunctions-tasks';
import * as custom from 'aws-cdk-lib/custom-resources';
import { callers, starts } from './support';
import { Sources, sourcesOf } from '../../../src/budget/sources/sources';
import { Deployment } from '../../../src/template/deployment';
import { Inputs } from '../../../src/template/inputs';
import { folderOf } from '../../support/templates';

function synthesized(build: (stack: cdk.Stack) => void): Sources {
  const app = new cdk.App({ outdir: folderOf(), context: { 'aws:cdk:enable-path-metadata': true }, builtinCloudFormationValidation: false });
  build(new cdk.Stack(app, 'S'));
  return sourcesOf(new Deployment(new Inputs([app.synth().directory]).assemblies[0].stacks));
}

const machine = (stack: cdk.Stack, id = 'Flow', first: sfn.IChainable = new sfn.Pass(stack, `${id}Start`), type?: sfn.StateMachineType) =>
  new sfn.StateMachine(stack, id, { definitionBody: sfn.DefinitionBody.fromChainable(first), stateMachineType: type });
const handler = (stack: cdk.Stack, id = 'Fn', props: Partial<lambda.FunctionProps> = {}) =>
  new lambda.Function(stack, id, { runtime: lambda.Runtime.NODEJS_LATEST, handler: 'index.run', code: lambda.Code.fromInline('//'), ...props });
const mayQuery = <T extends iam.IGrantable>(grantee: T) => {
  iam.Grant.addToPrincipal({ grantee, actions: ['athena:StartQueryExecution'], resourceArns: ['*'] });
  return grantee;
};
const nightly = (stack: cdk.Stack, target: events.IRuleTarget, id = 'Nightly') =>
  new events.Rule(stack, id, { schedule: events.Schedule.cron({ hour: '2', minute: '0' }), targets: [target] });
const from = ({ starters }: Sources, label: string) => starters.find(({ resource }) => resource.label === label);

test('rules and schedules, from other stacks too, and none of their roles', () => {
  const sources = synthesized((stack) => {
    const flow = machine(stack);
    const input = events.RuleTargetInput.fromObject({ items: [1, 2], key: events.EventField.fromPath('$.detail.key'), at: `at ${events.EventField.time}` });
    nightly(new cdk.Stack(stack.node.scope, 'Other'), new targets.SfnStateMachine(flow, { input }));
    nightly(new cdk.NestedStack(stack, 'Inner'), new targets.SfnStateMachine(flow));
    new scheduler.Schedule(stack, 'Local', {
      schedule: scheduler.ScheduleExpression.cron({ hour: '9', minute: '0', timeZone: cdk.TimeZone.EUROPE_BERLIN }),
      timeWindow: scheduler.TimeWindow.flexible(cdk.Duration.minutes(10)),
      target: new schedulerTargets.StepFunctionsStartExecution(flow, {
        input: scheduler.ScheduleTargetInput.fromObject({ n: 1, id: scheduler.ContextAttribute.executionId }),
      }),
    });
    new scheduler.Schedule(stack, 'Report', {
      schedule: scheduler.ScheduleExpression.at(new Date('2030-05-01T06:00:00Z')),
      target: new schedulerTargets.Universal({ service: 'athena', action: 'startQueryExecution', input: scheduler.ScheduleTargetInput.fromObject({ QueryString: 'SELECT 1' }) }),
    });
  });
  expect(starts(sources)).toEqual(['schedule Other/Nightly > S/Flow', 'schedule S/Inner/Nightly > S/Flow', 'schedule S/Local > S/Flow']);
  expect(from(sources, 'Other/Nightly')?.input).toMatchObject({ items: [1, 2] });
  expect(from(sources, 'S/Local')).toMatchObject({ input: { n: 1 }, schedule: { timeZone: 'Europe/Berlin', flexibleMinutes: 10 } });
  expect(sources.callers).toMatchObject([{ sql: 'SELECT 1', schedule: { kind: 'at' } }]);
});

test('APIs and pipelines', () => {
  const sources = synthesized((stack) => {
    const flow = machine(stack, 'Flow', undefined, sfn.StateMachineType.EXPRESS);
    const rest = new apigateway.RestApi(stack, 'Rest', {
      deployOptions: { throttlingRateLimit: 100, throttlingBurstLimit: 200, methodOptions: { '/runs/{id}/POST': { throttlingRateLimit: 5, throttlingBurstLimit: 6 } } },
    });
    rest.root.resourceForPath('runs/{id}').addMethod('POST', apigateway.StepFunctionsIntegration.startExecution(flow));
    rest.root.addMethod('GET', new apigateway.LambdaIntegration(mayQuery(handler(stack))));
    const http = new apigatewayv2.HttpApi(stack, 'Http', { createDefaultStage: false });
    http.addRoutes({ path: '/go', integration: new integrations.HttpStepFunctionsIntegration('Go', { stateMachine: flow }) });
    http.addStage('Live', { throttle: { rateLimit: 7, burstLimit: 8 } });
    const source = new actions.S3SourceAction({ actionName: 'Get', bucket: s3.Bucket.fromBucketName(stack, 'Code', 'code'), bucketKey: 'a.zip', output: new codepipeline.Artifact() });
    const run = new actions.StepFunctionInvokeAction({ actionName: 'Run', stateMachine: flow, stateMachineInput: actions.StateMachineInput.literal({ n: 2 }) });
    new codepipeline.Pipeline(stack, 'Release', { stages: [{ stageName: 'Source', actions: [source] }, { stageName: 'Run', actions: [run] }] });
  });
  expect(starts(sources)).toEqual(['api S/Http > S/Flow', 'api S/Rest > S/Flow', 'api S/Rest > S/Fn', 'pipeline S/Release > S/Flow']);
  expect(Object.fromEntries(sources.starters.map(({ route = '', throttle, input }) => [route, throttle ?? input])))
    .toEqual({ 'POST /runs/{id}': { rate: 5, burst: 6 }, 'GET /': { rate: 100, burst: 200 }, 'ANY /go': { rate: 7, burst: 8 }, '': { n: 2 } });
});

test('a function that queries and starts a state machine, and all that invokes it', () => {
  const sources = synthesized((stack) => {
    const fn = handler(stack);
    mayQuery(fn);
    machine(stack).grantStartExecution(fn);
    const live = fn.addAlias('live');
    nightly(stack, new targets.LambdaFunction(live));
    live.addEventSource(new eventSources.SqsEventSource(new sqs.Queue(stack, 'Queue'), { maxConcurrency: 12 }));
    fn.addEventSource(new eventSources.KinesisEventSource(new kinesis.Stream(stack, 'Stream', { shardCount: 4 }), { startingPosition: lambda.StartingPosition.LATEST }));
    fn.addEventSource(new eventSources.SnsEventSource(new sns.Topic(stack, 'Topic')));
    fn.addEventSource(new eventSources.S3EventSource(new s3.Bucket(stack, 'Inbox'), { events: [s3.EventType.OBJECT_CREATED] }));
    fn.addFunctionUrl({ authType: lambda.FunctionUrlAuthType.NONE });
    fn.grantInvoke(handler(stack, 'Front'));
  });
  expect(sources.starters.map(({ kind, resource, concurrency }) => `${kind} ${concurrency ?? resource.label}`).sort()).toEqual([
    'api S/Fn/FunctionUrl', 'event S/Inbox', 'event S/Topic', 'principal S/Fn', 'principal S/Front', 'queue 12', 'schedule S/Nightly', 'stream 4',
  ]);
});

test("a state machine's tasks make no starter and no caller", () => {
  expect(synthesized((stack) => {
    const query = new tasks.AthenaStartQueryExecution(stack, 'Query', { queryString: 'SELECT 1' });
    const child = new tasks.StepFunctionsStartExecution(stack, 'Go', { stateMachine: machine(stack, 'Child', query) });
    machine(stack, 'Flow', new sfn.DistributedMap(stack, 'Each').itemProcessor(child));
  })).toMatchObject({ starters: [], callers: [] });
});

test('imported roles and managed policies', () => {
  expect(callers(synthesized((stack) => {
    mayQuery(handler(stack, 'Imported', { role: iam.Role.fromRoleArn(stack, 'Shared', cdk.Fn.importValue('role')) }));
    mayQuery(handler(stack, 'Named', { role: iam.Role.fromRoleName(stack, 'Worker', 'worker') }));
    handler(stack, 'Managed').role!.addManagedPolicy(iam.ManagedPolicy.fromAwsManagedPolicyName('AmazonAthenaFullAccess'));
    mayQuery(iam.Role.fromRoleName(stack, 'Analyst', 'analyst'));
  }))).toEqual(['S/Analyst/Policy', 'S/Imported', 'S/Managed', 'S/Named']);
});

test('what runs at deployment', () => {
  const sources = synthesized((stack) => {
    const provider = new custom.Provider(stack, 'Provider', { onEventHandler: mayQuery(handler(stack)), isCompleteHandler: handler(stack, 'Check') });
    new cdk.CustomResource(stack, 'Views', { serviceToken: provider.serviceToken });
    const policy = custom.AwsCustomResourcePolicy.fromSdkCalls({ resources: ['*'] });
    for (const [service, action] of [['Athena', 'startQueryExecution'], ['SSM', 'getParameter']]) {
      new custom.AwsCustomResource(stack, service, { policy, installLatestAwsSdk: false, onCreate: { service, action, physicalResourceId: custom.PhysicalResourceId.of('id') } });
    }
  });
  expect(starts(sources)).toEqual([
    expect.stringMatching(/^deployment S\/Athena\/Resource > S\/AWS/), 'deployment S/Views > S/Fn', 'deployment S/Views > S/Provider/waiter-state-machine',
  ]);
});

test('tasks and jobs', () => {
  const sources = synthesized((stack) => {
    const vpc = new ec2.Vpc(stack, 'Vpc');
    const cluster = new ecs.Cluster(stack, 'Cluster', { vpc });
    const image = ecs.ContainerImage.fromRegistry('work');
    const task = (id: string) => {
      const taskDefinition = new ecs.FargateTaskDefinition(stack, id);
      taskDefinition.addContainer('Main', { image });
      mayQuery(taskDefinition.taskRole);
      return { cluster, taskDefinition };
    };
    new ecs.FargateService(stack, 'Steady', { ...task('Api'), desiredCount: 3 });
    new ecs.FargateService(stack, 'Scaled', task('Worker')).autoScaleTaskCount({ maxCapacity: 30 });
    nightly(stack, new targets.EcsTask({ ...task('Export'), taskCount: 4 }));
    const jobRole = mayQuery(new iam.Role(stack, 'JobRole', { assumedBy: new iam.ServicePrincipal('ecs-tasks.amazonaws.com') }));
    const job = new batch.EcsJobDefinition(stack, 'Job', { container: new batch.EcsFargateContainerDefinition(stack, 'Box', { image, cpu: 1, memory: cdk.Size.gibibytes(2), jobRole }) });
    const queue = batch.JobQueue.fromJobQueueArn(stack, 'Queue', 'arn:aws:batch:eu-west-1:123456789012:job-queue/work');
    nightly(stack, new targets.BatchJob(queue.jobQueueArn, stack, job.jobDefinitionArn, job, { size: 50 }), 'Array');
  });
  expect(Object.fromEntries(sources.callers.map(({ resource, instances }) => [resource.label, instances ?? 'no cap'])))
    .toEqual({ 'S/Api': 3, 'S/Worker': 30, 'S/Export': 'no cap', 'S/Job': 'no cap' });
  expect([from(sources, 'S/Nightly'), from(sources, 'S/Array')]).toMatchObject([{ count: 4, target: { label: 'S/Export' } }, { count: 50, target: { label: 'S/Job' } }]);
});
