import { allow, attribute, callers, deploymentWith, inProd, lambda, QUERYING, read, ref, role, starts, sub } from './support';
import { sourcesOf } from '../../../src/budget/sources/sources';
import { countHolding } from '../../../src/template/conditions';
import { isReference } from '../../../src/template/references';
import { functionBehind, jobBehind, jobDefinitionBehind, taskDefinitionBehind } from '../../../src/template/targets';
import { at, Json, JsonObject } from '../../../src/util/json';
import { ACCOUNT, deploymentOfStacks, resource, stateMachine } from '../../support/templates';

const rule = (properties: JsonObject = {}, target: JsonObject = {}) =>
  resource('Events::Rule', { ScheduleExpression: 'cron(0 2 * * ? *)', Targets: [{ Arn: ref('Flow'), ...target }], ...properties });
const schedule = (Target: JsonObject, properties: JsonObject = {}) => resource('Scheduler::Schedule', { ScheduleExpression: 'rate(1 hour)', Target, ...properties });
const universal = (api: string, request: string) => ({ Arn: `arn:aws:scheduler:::aws-sdk:${api}`, Input: sub(request), RoleArn: attribute('Role') });

describe('rules and schedules', () => {
  test('each target is a starter, with a schedule of its own and its input', () => {
    const { starters } = read({ Rule: rule({ Targets: [{ Arn: ref('Flow'), Input: '{"items":[1,2]}' }, { Arn: attribute('Flow') }] }) });
    expect(starters).toMatchObject([{ kind: 'schedule', input: { items: [1, 2] }, schedule: { expression: 'cron(0 2 * * ? *)' } }, { input: undefined }]);
    expect(starters[0].schedule).not.toBe(starters[1].schedule);
  });

  test('a pattern beside a schedule starts it too', () => {
    expect(starts(read({ Rule: rule({ EventPattern: { source: ['aws.s3'] } }) }))).toEqual(['event Rule > Flow', 'schedule Rule > Flow']);
  });

  test("a transformer's placeholders become references, and other angle brackets stay", () => {
    const InputTransformer = { InputPathsMap: { key: '$.detail.key' }, InputTemplate: '{"key": <key>, "sql": "a <b> c", "items": [1, "<key>"]}' };
    const [{ input }] = read({ Rule: rule({}, { InputTransformer }) }).starters;
    expect(input).toMatchObject({ sql: 'a <b> c', items: { length: 2 } });
    expect(isReference(at(input, 'key'))).toBe(true);
  });

  test('a disabled rule starts nothing, nor does its role', () => {
    const Role = role(allow('states:StartExecution', ref('Flow')));
    expect(starts(read({ Role, Rule: rule({ State: 'DISABLED' }, { RoleArn: attribute('Role') }) }))).toEqual([]);
  });

  test('conditions on the state, the targets and the expression carry over', () => {
    const { starters } = read({
      Live: rule({ State: inProd('ENABLED', 'DISABLED') }),
      Trial: rule({ Targets: inProd([], [{ Arn: ref('Flow') }]) }),
      Either: rule({ ScheduleExpression: inProd('rate(1 minute)', 'rate(1 day)') }),
    });
    expect(starters).toHaveLength(4);
    expect(countHolding(starters.map(({ condition }) => condition))).toEqual({ min: 2, max: 2 });
  });

  test.each([[ref('When'), 'rate(2 hours)'], [sub('rate(${Count} minutes)'), 'rate(5 minutes)']])('%j is read from its default', (ScheduleExpression, expression) => {
    const Parameters = { When: { Type: 'String', Default: 'rate(2 hours)' }, Count: { Type: 'Number', Default: 5 } };
    expect(read({ Rule: rule({ ScheduleExpression }) }, { Parameters }).starters).toMatchObject([{ assumed: true, schedule: { expression } }]);
  });

  test('an expression that cannot be read says why, and nothing is listed as unchecked here', () => {
    const deployment = deploymentWith({
      Imported: rule({ ScheduleExpression: { 'Fn::ImportValue': 'when' } }),
      Wrong: rule({ ScheduleExpression: 'daily' }),
      Other: rule({ ScheduleExpression: inProd('a', 'b'), Targets: [inProd({ Arn: 'arn:aws:sqs:::queue' })] }),
    });
    expect(sourcesOf(deployment).starters.map(({ unreadable }) => unreadable)).toEqual(['its expression is known only at deployment', 'its expression cannot be read']);
    expect(deployment.gaps).toEqual([]);
  });

  test("Scheduler's zone, window and universal target", () => {
    const settings = { ScheduleExpressionTimezone: 'Asia/Tokyo', FlexibleTimeWindow: { Mode: 'FLEXIBLE', MaximumWindowInMinutes: 15 } };
    const target = universal('sfn:startExecution', '{"StateMachineArn": "${Flow}", "Input": "{\\"days\\": [1]}"}');
    expect(read({ Hourly: schedule(target, settings) }).starters).toMatchObject([{ input: { days: [1] }, schedule: { timeZone: 'Asia/Tokyo', flexibleMinutes: 15 } }]);
  });

  test('a schedule that calls Athena is the caller, and its role is not', () => {
    const Report = schedule(universal('athena:startQueryExecution', '{"QueryString": "SELECT 1", "WorkGroup": "reports"}'));
    expect(read({ Role: QUERYING.Role, Report }).callers).toMatchObject([{ resource: { logicalId: 'Report' }, sql: 'SELECT 1', workGroup: 'reports', schedule: { kind: 'rate' } }]);
  });

  test.each<[Json, number]>([
    [ref('Live'), 1], [ref('Version'), 1], [sub('${Flow}:live'), 1], [sub('arn:aws:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${Flow.Name}'), 1],
    [`arn:aws:states:eu-west-1:${ACCOUNT}:stateMachine:named:3`, 1], [`arn:aws:states:us-east-1:${ACCOUNT}:stateMachine:named`, 0],
  ])('the target %j gives %d starters', (Arn, count) => {
    const Resources = {
      Flow: stateMachine(),
      Named: stateMachine(undefined, undefined, { StateMachineName: 'named' }),
      Version: resource('StepFunctions::StateMachineVersion', { StateMachineArn: ref('Flow') }),
      Live: resource('StepFunctions::StateMachineAlias', { RoutingConfiguration: [{ StateMachineVersionArn: ref('Version'), Weight: 100 }] }),
      Rule: rule({}, { Arn }),
    };
    expect(sourcesOf(deploymentOfStacks([{ account: ACCOUNT, region: 'eu-west-1', template: { Resources } }])).starters).toHaveLength(count);
  });

  test('two stacks of one name are one', () => {
    const stack = { stackName: 'App', template: { Resources: { Flow: stateMachine(), Rule: rule(), ...QUERYING } } };
    const sources = sourcesOf(deploymentOfStacks([stack, stack]));
    expect([starts(sources), callers(sources)]).toEqual([['schedule Rule > Flow'], ['Fn']]);
  });
});

test.each<[string, JsonObject, string[]]>([
  ['a pipe', resource('Pipes::Pipe', { Target: ref('Flow'), Enrichment: attribute('Fn') }), ['pipe It > Flow', 'pipe It > Fn']],
  ['a stopped pipe', resource('Pipes::Pipe', { Target: ref('Flow'), DesiredState: 'STOPPED' }), []],
  ['an IoT rule', resource('IoT::TopicRule', { TopicRulePayload: { Actions: [{ StepFunctions: { StateMachineName: attribute('Flow', 'Name') } }] } }), ['iot It > Flow']],
  ['a disabled IoT rule', resource('IoT::TopicRule', { TopicRulePayload: { RuleDisabled: true, Actions: [{ Lambda: { FunctionArn: attribute('Fn') } }] } }), []],
  ['a disabled mapping', resource('Lambda::EventSourceMapping', { FunctionName: ref('Fn'), EventSourceArn: 'queue', Enabled: 'false' }), []],
  ['another account', resource('Lambda::Permission', { FunctionName: ref('Fn'), Principal: ACCOUNT }), ['event It > Fn']],
  ["another account's rule", resource('Lambda::Permission', { FunctionName: ref('Fn'), Principal: 'events.amazonaws.com' }), ['event It > Fn']],
  ['a custom resource', { Type: 'Custom::Views', Properties: { ServiceToken: attribute('Fn') } }, ['deployment It > Fn']],
])('%s', (_, It, expected) => {
  expect(starts(read({ ...QUERYING, It }))).toEqual(expected);
});

test('an AppSync data source starts what its role may', () => {
  const Source = resource('AppSync::DataSource', { ServiceRoleArn: attribute('Role'), HttpConfig: { Endpoint: sub('https://sync-states.${AWS::Region}.amazonaws.com') } });
  expect(starts(read({ Source, Role: role(allow('states:StartSyncExecution', ref('Flow'))) }))).toEqual(['api Source > Flow']);
});

test('a function that neither queries nor starts anything has no starters listed', () => {
  expect(read({ Role: role(allow('s3:GetObject')), Fn: lambda(), Rule: rule({}, { Arn: attribute('Fn') }) })).toMatchObject({ starters: [], callers: [] });
});

describe('APIs', () => {
  const START = sub('arn:aws:apigateway:${AWS::Region}:states:action/StartExecution');
  const requestTemplates = { 'application/json': sub('{"input": "{\\"n\\": 1}", "stateMachineArn": "${Flow}"}') };
  const limits = (ThrottlingRateLimit: Json, ThrottlingBurstLimit?: number) => ({ ThrottlingRateLimit, ThrottlingBurstLimit });
  const everywhere = (settings: JsonObject) => ({ HttpMethod: '*', ResourcePath: '/*', ...settings });
  const rest = (...stages: Json[]) => read({
    Api: resource('ApiGateway::RestApi'),
    Path: resource('ApiGateway::Resource', { ParentId: attribute('Api', 'RootResourceId'), PathPart: 'runs' }),
    Post: resource('ApiGateway::Method', { RestApiId: ref('Api'), ResourceId: ref('Path'), HttpMethod: 'POST', Integration: { Uri: START, RequestTemplates: requestTemplates } }),
    ...Object.fromEntries(stages.map((MethodSettings, i) => [`Stage${i}`, resource('ApiGateway::Stage', { RestApiId: ref('Api'), StageName: `s${i}`, MethodSettings })])),
  }).starters;

  test('a method has its route and literal input, and no throttle unless a stage sets one', () => {
    expect(rest()).toMatchObject([{ kind: 'api', resource: { logicalId: 'Api' }, route: 'POST /runs', input: { n: 1 } }]);
    expect(rest()[0].throttle).toBeUndefined();
  });

  test.each<[string, Json, object | undefined]>([
    ["the method's comes first", [everywhere(limits(100, 200)), { HttpMethod: 'POST', ResourcePath: '/~1runs', ...limits(5) }], { rate: 5, burst: 200 }],
    ["another method's does not count", [{ HttpMethod: 'GET', ResourcePath: '/~1runs', ...limits(5, 5) }], undefined],
    ['the higher of two', inProd([everywhere(limits(5, 5))], [everywhere(limits(9, 9))]), { rate: 9, burst: 9 }],
    ['one that may be absent bounds nothing', [inProd(everywhere(limits(5, 5)))], undefined],
    ['-1 is none', [everywhere(limits(-1, -1))], undefined],
  ])('throttles: %s', (_, settings, throttle) => {
    expect(rest(settings).map((starter) => starter.throttle)).toEqual([throttle]);
  });

  test('each stage has buckets of its own', () => {
    expect(rest([everywhere(limits(1, 2))], [everywhere(limits(3, 4))]).map(({ throttle }) => throttle?.rate)).toEqual([1, 3]);
  });

  test('an HTTP API gives a starter for each route', () => {
    const route = (RouteKey: string) => resource('ApiGatewayV2::Route', { ApiId: ref('Api'), RouteKey, Target: sub('integrations/${Start}') });
    const { starters } = read({
      Api: resource('ApiGatewayV2::Api'),
      Start: resource('ApiGatewayV2::Integration', { ApiId: ref('Api'), IntegrationSubtype: 'StepFunctions-StartExecution', RequestParameters: { StateMachineArn: ref('Flow'), Input: '$request.body' } }),
      Post: route('POST /runs'),
      Rest: route('$default'),
      Stage: resource('ApiGatewayV2::Stage', { ApiId: ref('Api'), StageName: 'live', DefaultRouteSettings: limits(50, 60), RouteSettings: { $default: limits(1, 2) } }),
    });
    expect(starters.map(({ route: key, throttle, input }) => [key, throttle?.rate, input])).toEqual([['POST /runs', 50, undefined], ['$default', 1, undefined]]);
  });

  test('where the request names the state machine, the role tells which it can be', () => {
    const Body = { paths: { '/run': { post: { 'x-amazon-apigateway-integration': { uri: START, credentials: attribute('Role') } } } } };
    const Role = role(allow('states:StartExecution', ref('Flow')));
    expect(starts(read({ Role, Other: stateMachine(), Api: resource('ApiGateway::RestApi', { Body }) }))).toEqual(['api Api > Flow']);
  });
});

test('functions, jobs and tasks are found by name, ARN, alias and version', () => {
  const { stacks: [stack] } = deploymentWith({
    Fn: lambda({ FunctionName: 'work' }),
    Alias: resource('Lambda::Alias', { FunctionName: ref('Fn') }),
    Version: resource('Lambda::Version', { FunctionName: 'work' }),
    Ring: resource('Lambda::Alias', { FunctionName: ref('Ring') }),
    Job: resource('Glue::Job', { Name: 'work' }),
    Task: resource('ECS::TaskDefinition', { Family: 'work' }),
    Batch: resource('Batch::JobDefinition', { JobDefinitionName: 'work' }),
  });
  const names = ['work', 'work:live', ref('Fn'), ref('Alias'), attribute('Alias', 'AliasArn'), ref('Version'), sub('${Fn.Arn}:$LATEST'), sub('arn:aws:lambda:${AWS::Region}:${AWS::AccountId}:function:${Fn}:1')];
  expect(names.map((name) => functionBehind(stack.resolve(name), stack)?.logicalId)).toEqual(names.map(() => 'Fn'));
  expect(['other', ref('Job'), ref('Ring')].map((name) => functionBehind(stack.resolve(name), stack))).toEqual([undefined, undefined, undefined]);
  expect([jobBehind('work', stack), taskDefinitionBehind('work:3', stack), jobDefinitionBehind('work:1', stack)].map((one) => one?.logicalId)).toEqual(['Job', 'Task', 'Batch']);
});
