// Judges with an IAM evaluator what the callers of an alias may do. A call through an alias is made on the state machine's ARN.
import { runSimulation } from '@cloud-copilot/iam-simulate';
import { AspectPriority, Aspects, Duration, Fn, Stack } from 'aws-cdk-lib';
import * as apigateway from 'aws-cdk-lib/aws-apigateway';
import * as apigwv2 from 'aws-cdk-lib/aws-apigatewayv2';
import { HttpStepFunctionsIntegration } from 'aws-cdk-lib/aws-apigatewayv2-integrations';
import * as events from 'aws-cdk-lib/aws-events';
import * as targets from 'aws-cdk-lib/aws-events-targets';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as scheduler from 'aws-cdk-lib/aws-scheduler';
import * as schedulerTargets from 'aws-cdk-lib/aws-scheduler-targets';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import * as tasks from 'aws-cdk-lib/aws-stepfunctions-tasks';
import { Construct } from 'constructs';
import { ACCOUNT, IRELAND, newApp, newRole, passing, templateOf } from './support';
import { GuardedStateMachine, IStateMachineAlias, StateMachineAlias } from '../../src';
import { asList, asObject, at, isObject, Json } from '../../src/util/json';

const ARN = `arn:aws:states:eu-west-1:${ACCOUNT}:stateMachine:flow`;
const EXECUTION = `arn:aws:states:eu-west-1:${ACCOUNT}:execution:flow:1`;
let stack: Stack;
let flow: GuardedStateMachine;

beforeEach(() => {
  stack = new Stack(newApp({ '@aws-cdk/aws-iam:minimizePolicies': true }), 'Lake', { env: IRELAND });
  flow = new GuardedStateMachine(stack, 'Flow', { definitionBody: passing(stack), stateMachineType: sfn.StateMachineType.EXPRESS });
});

/** A template's value as CloudFormation would deploy it. */
function deployed(value: Json | undefined): Json {
  if (Array.isArray(value)) return value.map(deployed);
  if (!isObject(value)) return value as Json;
  const [[name, argument] = ['', null]] = Object.entries(value);
  const [first, second] = name.startsWith('Fn::') ? asList(deployed(argument)) : [];
  if (name === 'Ref') return argument === 'AWS::Partition' ? 'aws' : String(argument).startsWith('FlowAlias') ? `${ARN}:live` : ARN;
  if (name === 'Fn::ImportValue') return `${ARN}:live`;
  if (name === 'Fn::Join') return asList(second).join(String(first));
  if (name === 'Fn::Split') return String(second).split(String(first));
  if (name === 'Fn::Select') return asList(second)[Number(first)];
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, deployed(item)]));
}

const propertiesOf = (type: string) => Object.values(templateOf(stack).findResources(type)).map(({ Properties }) => asObject(deployed(Properties)));

/** Whether any policy but the state machine's own allows the call. */
async function allows(action: string, resource: string, qualifier?: string): Promise<boolean> {
  const identityPolicies = [...propertiesOf('AWS::IAM::Policy'), ...propertiesOf('AWS::IAM::ManagedPolicy')]
    .filter(({ PolicyName }) => !String(PolicyName).startsWith('FlowRole'))
    .map(({ PolicyDocument }, index) => ({ name: `policy${index}`, policy: PolicyDocument }));
  const result = await runSimulation({
    request: {
      principal: `arn:aws:iam::${ACCOUNT}:role/caller`,
      action: `states:${action}`,
      resource: { resource, accountId: ACCOUNT },
      contextVariables: qualifier ? { 'states:StateMachineQualifier': [qualifier] } : {},
    },
    identityPolicies,
    serviceControlPolicies: [],
    resourceControlPolicies: [],
  }, {});
  if (result.resultType === 'error') throw new Error(JSON.stringify(result.errors));
  return result.overallResult === 'Allowed';
}

const startsThrough = (action = 'StartExecution') => Promise.all(['live', 'beta', undefined].map((qualifier) => allows(action, ARN, qualifier)));
const ONLY_LIVE = [true, false, false];

function parentOf(alias: IStateMachineAlias): sfn.StateMachine {
  const start = new tasks.StepFunctionsStartExecution(stack, 'Start', { stateMachine: alias, integrationPattern: sfn.IntegrationPattern.RUN_JOB });
  return new sfn.StateMachine(stack, 'Parent', { definitionBody: sfn.DefinitionBody.fromChainable(start) });
}

function route(props: ConstructorParameters<typeof HttpStepFunctionsIntegration>[1]): void {
  new apigwv2.HttpApi(stack, 'Api').addRoutes({ path: '/run', integration: new HttpStepFunctionsIntegration('Run', props) });
}

describe.each<[string, () => IStateMachineAlias]>([
  ['a new alias', () => flow.addAlias('live')],
  ['one imported by name', () => StateMachineAlias.fromAliasName(stack, 'Live', sfn.StateMachine.fromStateMachineName(stack, 'Other', 'flow'), 'live')],
  ['one imported by ARN', () => StateMachineAlias.fromAliasArn(stack, 'Live', `${ARN}:live`)],
  ['one whose ARN is an export', () => StateMachineAlias.fromAliasArn(stack, 'Live', Fn.importValue('live'))],
])('%s', (_, make) => {
  test.each<[string, (alias: IStateMachineAlias) => unknown]>([
    ['its grants', (alias) => alias.grants.startExecution(newRole(stack))],
    ['StateMachineGrants', (alias) => sfn.StateMachineGrants.fromStateMachine(alias).startExecution(newRole(stack))],
    ['a managed policy', (alias) => sfn.StateMachineGrants.fromStateMachine(alias).startExecution(new iam.ManagedPolicy(stack, 'Start'))],
    ['a rule', (alias) => new events.Rule(stack, 'Daily', { schedule: events.Schedule.rate(Duration.days(1)), targets: [new targets.SfnStateMachine(alias)] })],
    ['a schedule', (alias) => new scheduler.Schedule(stack, 'Daily', {
      schedule: scheduler.ScheduleExpression.rate(Duration.days(1)), target: new schedulerTargets.StepFunctionsStartExecution(alias, {}),
    })],
    ['a task', parentOf],
    ['an HTTP integration', (alias) => route({ stateMachine: alias as unknown as sfn.StateMachine })],
  ])('is started, and no other alias, through %s', async (__, use) => {
    use(make());
    expect(await startsThrough()).toEqual(ONLY_LIVE);
  });

  test('has executions that a waiting task can follow', async () => {
    parentOf(make());
    expect([await allows('DescribeExecution', EXECUTION), await allows('DescribeExecution', EXECUTION.replace('flow', 'other'))]).toEqual([true, false]);
  });

  test('runs behind a REST API', async () => {
    new apigateway.RestApi(stack, 'Api').root.addMethod('POST', apigateway.StepFunctionsIntegration.startExecution(make()));
    expect(at(propertiesOf('AWS::ApiGateway::Method')[0], 'Integration', 'RequestTemplates', 'application/json')).toContain(`"stateMachineArn": "${ARN}:live"`);
    expect(await startsThrough('StartSyncExecution')).toEqual(ONLY_LIVE);
  });
});

test('an HTTP API starts the alias that its mapping names', async () => {
  const live = flow.addAlias('live');
  route({ stateMachine: flow, parameterMapping: new apigwv2.ParameterMapping().custom('StateMachineArn', live.stateMachineArn).custom('Input', '$request.body') });
  expect(propertiesOf('AWS::ApiGatewayV2::Integration')[0].RequestParameters).toEqual({ StateMachineArn: `${ARN}:live`, Input: '$request.body' });
  expect(await allows('StartExecution', ARN, 'live')).toBe(true);
});

test('an HTTP API stops the executions of an alias', async () => {
  route({ stateMachine: flow.addAlias('live') as unknown as sfn.StateMachine, subtype: apigwv2.HttpIntegrationSubtype.STEPFUNCTIONS_STOP_EXECUTION });
  expect(await allows('StopExecution', EXECUTION)).toBe(true);
});

test('an alias that an aspect makes is started too', async () => {
  Aspects.of(stack.node.root).add({ visit: (construct) => construct === stack && parentOf(flow.addAlias('live')) });
  expect(await startsThrough()).toEqual(ONLY_LIVE);
});

test.each([undefined, AspectPriority.MUTATING])('a permission that an aspect of priority %s adds takes effect, once', async (priority) => {
  const live = flow.addAlias('live');
  const role = newRole(stack);
  role.addToPolicy(new iam.PolicyStatement({ actions: ['states:StartSyncExecution'], resources: [live.stateMachineArn] }));
  const start = new iam.PolicyStatement({ actions: ['states:StartExecution'], resources: [live.stateMachineArn] });
  Aspects.of(stack).add({ visit: (construct) => construct === role && role.addToPolicy(start) }, { priority });
  expect([await startsThrough(), await startsThrough('StartSyncExecution')]).toEqual([ONLY_LIVE, ONLY_LIVE]);
  expect(JSON.stringify(propertiesOf('AWS::IAM::Policy')).match(/StateMachineQualifier/g)).toHaveLength(1);
});

test('a permission that an aspect adds to a role that it has passed takes effect', async () => {
  const live = flow.addAlias('live');
  const role = newRole(stack);
  role.addToPolicy(new iam.PolicyStatement({ actions: ['s3:GetObject'], resources: ['*'] }));
  const later = new Construct(stack, 'Later');
  const start = new iam.PolicyStatement({ actions: ['states:StartExecution'], resources: [live.stateMachineArn] });
  Aspects.of(stack).add({ visit: (construct) => construct === later && role.addToPolicy(start) });
  expect(await startsThrough()).toEqual(ONLY_LIVE);
});

test("a policy below a role has its own statements, though the role's default policy has the same", () => {
  const live = flow.addAlias('live');
  const role = newRole(stack);
  const start = () => new iam.PolicyStatement({ actions: ['states:StartExecution'], resources: [live.stateMachineArn] });
  role.addToPolicy(start());
  new iam.ManagedPolicy(role, 'Shared', { roles: [newRole(stack, 'Other')], statements: [start()] });
  expect(JSON.stringify(propertiesOf('AWS::IAM::ManagedPolicy'))).toContain('StateMachineQualifier');
});

test('a denial of an alias takes effect', async () => {
  const role = newRole(stack);
  flow.grantStartExecution(role);
  role.addToPolicy(new iam.PolicyStatement({ effect: iam.Effect.DENY, actions: ['states:StartExecution'], resources: [flow.addAlias('live').stateMachineArn] }));
  expect(await startsThrough()).toEqual([false, true, true]);
});

test('the grants on executions and callbacks are those of the state machine', async () => {
  const live = flow.addAlias('live');
  const role = newRole(stack);
  live.grants.read(role);
  live.grants.redriveExecution(role);
  sfn.StateMachineGrants.fromStateMachine(live).taskResponse(role);
  expect(await Promise.all(['GetExecutionHistory', 'RedriveExecution', 'StopExecution'].map((action) => allows(action, EXECUTION)))).toEqual([true, true, false]);
  expect(propertiesOf('AWS::IAM::Policy').flatMap((policy) => asList(at(policy, 'PolicyDocument', 'Statement'))))
    .toContainEqual({ Effect: 'Allow', Action: expect.arrayContaining(['states:SendTaskSuccess']), Resource: ARN });
});
