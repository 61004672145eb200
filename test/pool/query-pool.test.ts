import { CfnParameter, Duration, NestedStack, Stack, Validations } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { AwsSolutionsChecks } from 'cdk-nag';
import { AlarmCoverage, AthenaQueryProps, GuardedStateMachine, GuardedWorkGroup, QueryParameter, QueryPool, QuotaDashboard } from '../../src';
import { asObject, at, JsonObject } from '../../src/util/json';
import { newFlow, newQuery } from '../constructs/query-support';
import { allowed, definitionOf, IRELAND, newApp, newRole, newStack, propertiesOf, resourcesOf, STOCKHOLM, templateOf } from '../constructs/support';

const MACHINE = 'AWS::StepFunctions::StateMachine';

function taskOf(props: Partial<AthenaQueryProps>, pooled = true): JsonObject {
  const stack = newStack();
  const query = newQuery(stack, { pool: pooled ? new QueryPool(stack, 'Pool', { slots: 5 }) : undefined, ...props });
  newFlow(stack, query.addRetry({ errors: ['Mine'] }).addCatch(new sfn.Pass(stack, 'Caught')).next(new sfn.Pass(stack, 'After')));
  return asObject(at(definitionOf(stack), 'States', 'Load'));
}

describe('a pooled task', () => {
  const common = { databaseName: 'gold', resultReuseMaxAge: Duration.hours(1), comment: 'Loads' };
  test.each<[string, Partial<AthenaQueryProps>]>([
    ['Parameters', { ...common, executionParameters: [QueryParameter.string(sfn.JsonPath.stringAt('$.day'))], inputPath: '$.job', resultPath: '$.query' }],
    ['Parameters', { queryString: sfn.JsonPath.stringAt('$.sql'), resultSelector: { 'Status.$': '$.QueryExecution.Status' }, assign: { done: true } }],
    ['Arguments', { ...common, queryLanguage: sfn.QueryLanguage.JSONATA, executionParameters: [QueryParameter.string('{% $states.input.day %}')] }],
  ])('sends the same %s, and keeps every other field', (field, props) => {
    const { Resource: _sync, Retry: plainRetry, [field]: request, ...plainRest } = taskOf(props, false);
    const { Resource, Retry, HeartbeatSeconds, [field]: call, ...rest } = taskOf(props);
    expect(Resource).toBe('arn:aws:states:::states:startExecution.waitForTaskToken');
    expect(at(call, 'Input', 'Query')).toEqual(request);
    expect(rest).toEqual(plainRest);
    expect((Retry as JsonObject[]).slice(1)).toEqual(plainRetry);
    expect(HeartbeatSeconds).toBe(86_400);
  });

  test('names its runner after its token, in both languages', () => {
    expect(taskOf({}).Parameters).toMatchObject({
      'Name.$': "States.Hash($$.Task.Token, 'SHA-256')",
      'Input': { QuotaGuardPool: { 'Name': '<PoolKeeper>', 'Token.$': '$$.Task.Token' } },
    });
    expect(taskOf({ queryLanguage: sfn.QueryLanguage.JSONATA }).Arguments).toMatchObject({
      Name: "{% $hash($states.context.Task.Token, 'SHA-256') %}",
      Input: { QuotaGuardPool: { Name: '<PoolKeeper>', Token: '{% $states.context.Task.Token %}' } },
    });
  });

  test.each<[Partial<AthenaQueryProps>, object]>([
    [{ taskTimeout: sfn.Timeout.duration(Duration.minutes(10)) }, { TimeoutSeconds: 600 }],
    [{ taskTimeout: sfn.Timeout.at('$.limit') }, { 'TimeoutSeconds.$': '$.limit' }],
    [{ taskTimeout: sfn.Timeout.jsonata('{% $limit %}'), queryLanguage: sfn.QueryLanguage.JSONATA }, { TimeoutSeconds: '{% $limit %}' }],
    [{ heartbeatTimeout: sfn.Timeout.at('$.beat'), taskTimeout: sfn.Timeout.at('$.limit') }, { 'TimeoutSeconds.$': '$.beat' }],
    [{ maxWait: Duration.hours(1) }, { MaxWaitSeconds: 3600 }],
  ])('leaves its time limits to the pool: %#', (props, expected) => {
    const task = taskOf(props);
    expect(at(task.Parameters ?? task.Arguments, 'Input', 'QuotaGuardPool')).toMatchObject(expected);
    expect(Object.keys(task).filter((key) => /Seconds/.test(key))).toEqual(['HeartbeatSeconds']);
  });

  test("takes its workgroup's pool, unless it names another", () => {
    const stack = newStack();
    const [usual, other] = ['Usual', 'Other'].map((id) => new QueryPool(stack, id, { slots: 5 }));
    const workGroup = new GuardedWorkGroup(stack, 'Etl', { pool: usual });
    const imported = GuardedWorkGroup.fromWorkGroupAttributes(stack, 'Theirs', { workGroupName: 'theirs', managedResults: true, pool: other });
    newFlow(stack, newQuery(stack, { workGroup }, 'A').next(newQuery(stack, { workGroup, pool: other }, 'B')).next(newQuery(stack, { workGroup: imported }, 'C')));
    expect(['A', 'B', 'C'].map((name) => at(definitionOf(stack), 'States', name, 'Parameters', 'Input', 'QuotaGuardPool', 'Name')))
      .toEqual(['<UsualKeeper>', '<OtherKeeper>', '<OtherKeeper>']);
    expect(resourcesOf(stack, MACHINE)).toHaveLength(2);
  });

  test('finds its state machine from a Distributed Map inside a Parallel', () => {
    const stack = newStack();
    const query = newQuery(stack, { pool: new QueryPool(stack, 'Pool', { slots: 5 }) });
    newFlow(stack, new sfn.Parallel(stack, 'Both').branch(new sfn.DistributedMap(stack, 'Each', { maxConcurrency: 5 }).itemProcessor(query)));
    expect(JSON.stringify(definitionOf(stack))).toContain('"StateMachineArn":"<FlowQueryPoolRunner>"');
  });

  test('refuses what it cannot do', () => {
    const app = newApp();
    const [stack, far] = [new Stack(app, 'Lake', { env: IRELAND }), new Stack(app, 'Far', { env: STOCKHOLM })];
    const pool = new QueryPool(stack, 'Pool', { slots: 5 });
    expect(() => newQuery(stack, { pool, credentials: { role: sfn.TaskRole.fromRole(newRole(stack)) } })).toThrow('cannot have credentials');
    expect(() => newQuery(far, { pool })).toThrow('its workgroup is in 111122223333/eu-north-1');
    expect(() => newFlow(far, newQuery(stack, { pool }, 'Near'))).toThrow('its state machine is in 111122223333/eu-north-1');
    expect(() => stack.resolve(newQuery(stack, { pool }, 'Alone').toStateJson())).toThrow('must be in the chain of an sfn.StateMachine');
  });
});

describe('a pool', () => {
  test.each([0, 1001, 1.5, NaN])('refuses %d slots', (slots) => {
    expect(() => new QueryPool(newStack(), 'Pool', { slots })).toThrow('slots must be a whole number from 1 to 1000');
  });

  test('takes its limits, and refuses what is past them', () => {
    const stack = newStack();
    new QueryPool(stack, 'Least', { slots: 1, maxWait: Duration.seconds(1), queryPoolName: 'x'.repeat(64) });
    new QueryPool(stack, 'With.Dot', { slots: 1000 });
    expect(() => new QueryPool(stack, 'A', { slots: 1, queryPoolName: 'x'.repeat(65) })).toThrow('queryPoolName must be 1 to 64');
    expect(() => new QueryPool(stack, 'B', { slots: 1, maxWait: Duration.seconds(0) })).toThrow('maxWait must be');
    expect(() => new QueryPool(stack, 'C', { slots: new CfnParameter(stack, 'Slots', { type: 'Number' }).valueAsNumber })).toThrow('known at synthesis');
  });

  test('marks itself and all its machinery in the template', () => {
    const stack = newStack();
    const pool = new QueryPool(stack, 'Pool', { slots: 15, maxWait: Duration.hours(1) });
    newFlow(stack, newQuery(stack, { pool }));
    const resources = Object.entries<JsonObject>(templateOf(stack).toJSON().Resources);
    const marked = resources.filter(([, resource]) => at(resource, 'Metadata', 'QuotaGuard', 'PoolPart')).map(([id]) => id);
    expect(marked).toEqual(resources.map(([id]) => id).filter((id) => /Pool/.test(id) && !/Alarm/.test(id)));
    expect(marked).toHaveLength(8);
    expect(at(resourcesOf(stack, 'AWS::Lambda::Function')[0], 'Metadata', 'QuotaGuard', 'Pool')).toEqual({ Slots: 15, MaxWaitSeconds: 3600 });
  });

  test('is imported by name, with its size for the estimates', () => {
    const stack = newStack();
    newFlow(stack, newQuery(stack, { pool: QueryPool.fromQueryPoolAttributes(stack, 'Pool', { queryPoolName: 'etl', slots: 12 }) }));
    expect(at(definitionOf(stack), 'States', 'Load', 'Parameters', 'Input', 'QuotaGuardPool')).toMatchObject({ Name: 'etl', Slots: 12 });
    expect(allowed(stack, 'FlowRole')['arn:aws:lambda:eu-west-1:111122223333:function:etl']).toEqual(['lambda:InvokeFunction']);
  });

  test('is shared by stacks that it does not refer to, with a role from its own stack or an immutable one', () => {
    const app = newApp();
    const [shared, first, second] = ['Shared', 'First', 'Second'].map((id) => new Stack(app, id, { env: IRELAND }));
    const pool = new QueryPool(shared, 'Pool', { slots: 5 });
    const workGroup = new GuardedWorkGroup(shared, 'Etl', { pool });
    const nested = new NestedStack(second, 'Nested');
    newFlow(first, newQuery(first, { workGroup }), { role: new iam.Role(shared, 'Role', { assumedBy: new iam.ServicePrincipal('states.amazonaws.com') }) });
    newFlow(nested, newQuery(nested, { workGroup }), { role: iam.Role.fromRoleArn(nested, 'Role', 'arn:aws:iam::111122223333:role/fixed', { mutable: false }) });
    expect([first, nested].map((stack) => resourcesOf(stack, MACHINE).length)).toEqual([2, 2]);
    expect([shared, first, second].map(({ dependencies }) => dependencies.map(({ node }) => node.id))).toEqual([[], ['Shared'], ['Shared']]);
  });
});

describe('access', () => {
  function twoFlows(pooled: boolean): Stack {
    const stack = newStack();
    const pool = pooled ? new QueryPool(stack, 'Pool', { slots: 5 }) : undefined;
    for (const id of ['Sales', 'Staff']) {
      const query = newQuery(stack, { pool, workGroup: new GuardedWorkGroup(stack, `${id}Group`), reads: [{ databaseName: id, tableName: 'all' }] }, `${id}Query`);
      new GuardedStateMachine(stack, id, { definitionBody: sfn.DefinitionBody.fromChainable(query) });
    }
    return stack;
  }

  test("each runner has its caller's role, which gains only the runner and the pool", () => {
    const stack = twoFlows(true);
    expect(propertiesOf(stack, MACHINE).map(({ RoleArn }) => RoleArn)).toEqual(['<SalesRole.Arn>', '<SalesRole.Arn>', '<StaffRole.Arn>', '<StaffRole.Arn>']);
    const [runnerName] = propertiesOf(stack, MACHINE).flatMap(({ StateMachineName }) => StateMachineName ?? []);
    expect(allowed(stack, 'SalesRole')).toEqual({
      ...allowed(twoFlows(false), 'SalesRole'),
      [`arn:aws:states:eu-west-1:111122223333:stateMachine:${runnerName}`]: ['states:StartExecution'],
      'arn:aws:lambda:eu-west-1:111122223333:function:<PoolKeeper>': ['lambda:InvokeFunction'],
    });
  });

  test("a role that many pooled state machines share stays within IAM's size for inline policies", () => {
    const stack = newStack();
    const pool = new QueryPool(stack, 'Pool', { slots: 5 });
    const role = newRole(stack, 'Shared');
    for (let index = 0; index < 40; index++) {
      new sfn.StateMachine(stack, `Flow${index}`, { role, definitionBody: sfn.DefinitionBody.fromChainable(newQuery(stack, { pool }, `Load${index}`)) });
    }
    const inline = propertiesOf(stack, 'AWS::IAM::Policy').filter(({ Roles }) => String(Roles).includes('Shared'));
    expect(inline.map(({ PolicyName }) => PolicyName)).toEqual([expect.stringContaining('SharedDefaultPolicy')]);
  });

  test('a state machine may depend on its role, and on another that shares it', () => {
    const stack = newStack();
    const pool = new QueryPool(stack, 'Pool', { slots: 5 });
    const role = newRole(stack, 'Shared');
    const [first, second] = ['First', 'Second'].map((id) =>
      new sfn.StateMachine(stack, id, { role, definitionBody: sfn.DefinitionBody.fromChainable(newQuery(stack, { pool }, `${id}Load`)) }));
    second.node.addDependency(role, first);
    // The CDK's Template refuses a cycle.
    expect(resourcesOf(stack, MACHINE)).toHaveLength(4);
  });

  test('the keeper can start nothing and read no data', () => {
    expect(allowed(twoFlows(true), 'PoolKeeperRole')).toEqual({
      '<PoolKeeperLogs.Arn>': ['logs:CreateLogStream', 'logs:PutLogEvents'],
      '<PoolTable.Arn>': ['dynamodb:DeleteItem', 'dynamodb:GetItem', 'dynamodb:Query', 'dynamodb:UpdateItem'],
      '*': ['states:SendTaskFailure', 'states:SendTaskHeartbeat', 'states:SendTaskSuccess'],
      'arn:aws:states:eu-west-1:111122223333:execution:QuotaGuardPool-*': ['states:DescribeExecution'],
      'arn:aws:athena:eu-west-1:111122223333:workgroup/*': ['athena:BatchGetQueryExecution', 'athena:GetQueryExecution', 'athena:ListQueryExecutions'],
    });
  });

  test('passes AwsSolutionsChecks', () => {
    const stack = twoFlows(true);
    const checks = new AwsSolutionsChecks(stack.node.root);
    const validate = jest.spyOn(checks, 'validate');
    Validations.of(stack.node.root).addPlugins(checks);
    templateOf(stack);
    expect(validate).toHaveLastReturnedWith(expect.objectContaining({ success: true, violations: [] }));
  });
});

describe('watching', () => {
  const waitAlarms = (stack: Stack) => propertiesOf(stack, 'AWS::CloudWatch::Alarm').filter(({ MetricName }) => MetricName === 'LongestWait');

  test('each pool has an alarm on long waits, unless it is told otherwise', () => {
    const stack = newStack();
    new QueryPool(stack, 'Usual', { slots: 5 });
    new QueryPool(stack, 'Urgent', { slots: 5, alarmThresholds: { poolWait: Duration.minutes(2) } });
    new QueryPool(stack, 'Quiet', { slots: 5, alarmCoverage: AlarmCoverage.NONE });
    expect(waitAlarms(stack)).toMatchObject([
      { Namespace: 'QuotaGuard', Statistic: 'Maximum', Threshold: 1800, Dimensions: [{ Name: 'QueryPool', Value: '<UsualKeeper>' }] },
      { Threshold: 120, Dimensions: [{ Name: 'QueryPool', Value: '<UrgentKeeper>' }] },
    ]);
  });

  test('a dashboard shows the pools of other stacks without referring to them', () => {
    const app = newApp();
    const [shared, watch] = ['Shared', 'Watch'].map((id) => new Stack(app, id, { env: IRELAND }));
    new QueryPool(shared, 'Pool', { slots: 7 });
    new QuotaDashboard(watch, 'Quotas');
    const [{ FunctionName }] = propertiesOf(shared, 'AWS::Lambda::Function');
    const { widgets } = JSON.parse(String(propertiesOf(watch, 'AWS::CloudWatch::Dashboard')[0].DashboardBody));
    const { properties } = widgets.find((widget: JsonObject) => at(widget, 'properties', 'title') === `Pool ${FunctionName}`);
    expect(properties.metrics.map((metric: string[]) => metric.slice(0, 4)))
      .toEqual([['QuotaGuard', 'SlotsInUse', 'QueryPool', FunctionName], ['QuotaGuard', 'LongestWait', 'QueryPool', FunctionName]]);
    expect(properties.annotations.horizontal).toMatchObject([{ value: 7 }]);
    expect(watch.dependencies).toEqual([]);
  });
});
