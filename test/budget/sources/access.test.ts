import { allow, attribute, callers, deny, deploymentWith, inProd, lambda, QUERYING, read, ref, role, starts, sub } from './support';
import { sourcesOf } from '../../../src/budget/sources/sources';
import { countHolding } from '../../../src/template/conditions';
import { Json, JsonObject } from '../../../src/util/json';
import { numbered, resource, sequence, state, stateMachine } from '../../support/templates';

const QUERY = allow('athena:StartQueryExecution');
const START = 'states:StartExecution';
const document = (...Statement: Json[]) => ({ PolicyDocument: { Statement } });

describe('who may run queries', () => {
  test.each<[Json[], boolean]>([
    [[allow('ATHENA:startqueryexecution')], true],
    [[allow(['s3:GetObject', 'athena:*'])], true],
    [[allow('athena:*Query?xecution')], true],
    [[allow(ref('Actions'))], true],
    [[allow(['athena:Get*', 'athena:StartSession'])], false],
    [[allow('*')], false],
    [[{ Effect: 'Allow', NotAction: 'iam:*', Resource: '*' }], false],
    [[QUERY, deny('athena:Start*')], false],
    [[QUERY, deny('*')], false],
    [[QUERY, { Effect: 'Deny', NotAction: 's3:*', Resource: '*' }], false],
    [[QUERY, deny('athena:*', 'arn:aws:athena:*:*:workgroup/primary')], true],
    [[QUERY, deny('athena:*', '*', { Condition: { Bool: { 'aws:SecureTransport': false } } })], true],
  ])('%j: %s', (statements, isCaller) => {
    const Parameters = { Actions: { Type: 'CommaDelimitedList', Default: 's3:*,athena:*' } };
    expect(callers(read({ Role: role(...statements), Fn: lambda() }, { Parameters }))).toEqual(isCaller ? ['Fn'] : []);
  });

  const Bare = resource('IAM::Role', { RoleName: 'worker' });
  test.each<[string, JsonObject]>([
    ['a separate policy', { Role: Bare, Policy: resource('IAM::Policy', { Roles: [ref('Role')], ...document(QUERY) }) }],
    ['a role policy, by name', { Role: Bare, Policy: resource('IAM::RolePolicy', { RoleName: 'worker', PolicyDocument: { Statement: QUERY } }) }],
    ['a policy in text', { Role: Bare, Policy: resource('IAM::Policy', { Roles: [ref('Role')], PolicyDocument: JSON.stringify({ Statement: [QUERY] }) }) }],
    ['a managed policy', { Role: resource('IAM::Role', { ManagedPolicyArns: [ref('Policy')] }), Policy: resource('IAM::ManagedPolicy', document(QUERY)) }],
    ["AWS's policy", { Role: resource('IAM::Role', { ManagedPolicyArns: [sub('arn:${AWS::Partition}:iam::aws:policy/AmazonAthenaFullAccess')] }) }],
    ['an imported role', { Fn: lambda({ Role: 'arn:aws:iam::123456789012:role/team/worker' }), Policy: resource('IAM::Policy', { Roles: ['worker'], ...document(QUERY) }) }],
  ])('through %s', (_, resources) => {
    expect(callers(read({ Fn: lambda(), ...resources }))).toEqual(['Fn']);
  });

  test('a principal that nothing runs as stands for itself, and a policy for an imported one', () => {
    const Policy = resource('IAM::Policy', { Roles: ['elsewhere'], Groups: [ref('Analysts')], ...document(QUERY) });
    const Unused = resource('IAM::ManagedPolicy', document(QUERY));
    expect(callers(read({ Role: role(QUERY), Analysts: resource('IAM::Group'), Policy, Unused }))).toEqual(['Analysts', 'Policy', 'Role']);
  });

  test("a state machine's role, a function that is switched off and a pool's parts are none", () => {
    expect(callers(read({ Role: role(QUERY), Flow: stateMachine(undefined, undefined, { RoleArn: attribute('Role') }) }))).toEqual([]);
    expect(callers(read({ ...QUERYING, Fn: lambda({ ReservedConcurrentExecutions: 0 }) }))).toEqual([]);
    const part = (one: JsonObject) => ({ ...one, Metadata: { QuotaGuard: { PoolPart: true } } });
    expect(callers(read({ Role: part(QUERYING.Role), Fn: part(QUERYING.Fn) }))).toEqual([]);
  });

  test('a caller has the conditions of its statements', () => {
    const found = read({ Role: role(inProd(QUERY)), Fn: lambda(), Other: role(QUERY, inProd(deny('athena:*'))) }).callers;
    expect([found.length, countHolding(found.map(({ condition }) => condition))]).toEqual([2, { min: 1, max: 1 }]);
  });

  test.each<[JsonObject, number | undefined, number | undefined]>([
    [lambda(), undefined, 3],
    [lambda({ ReservedConcurrentExecutions: inProd(50, 5), Timeout: '60' }), 50, 60],
    [lambda({ ReservedConcurrentExecutions: inProd(5) }), undefined, 3],
    [resource('Glue::Job', { Role: ref('Role'), Timeout: 10 }), 1, 600],
    [resource('Glue::Job', { Role: ref('Role'), ExecutionProperty: { MaxConcurrentRuns: 8 } }), 8, undefined],
    [resource('CodeBuild::Project', { ServiceRole: attribute('Role'), ConcurrentBuildLimit: 2, TimeoutInMinutes: 5 }), 2, 300],
    [resource('Batch::JobDefinition', { ContainerProperties: { JobRoleArn: attribute('Role') }, Timeout: { AttemptDurationSeconds: 90 } }), undefined, 90],
    [resource('EC2::Instance', { IamInstanceProfile: ref('Profile') }), 1, undefined],
  ])('the cap and timeout of %j', (It, instances, timeoutSeconds) => {
    expect(read({ Role: role(QUERY), Profile: resource('IAM::InstanceProfile', { Roles: [ref('Role')] }), It }).callers)
      .toMatchObject([{ resource: { logicalId: 'It' }, instances, timeoutSeconds }]);
  });
});

describe('who may start a state machine', () => {
  const Named = stateMachine(undefined, undefined, { StateMachineName: 'etl-orders' });
  const startedWith = (...statements: Json[]) =>
    read({ Named, Role: role(...statements), Fn: lambda() }).starters.map(({ target }) => target.logicalId);

  test.each<[Json, string[]]>([
    [ref('Flow'), ['Flow']],
    [[ref('Flow'), sub('${Flow}:*')], ['Flow']],
    [sub('${Flow}*'), ['Flow']],
    ['arn:aws:states:*:*:stateMachine:etl-*', ['Named']],
    ['arn:aws:states:*:*:stateMachine:Flow*', ['Flow']],
    ['arn:aws:states:*:*:stateMachine:other-*', []],
    ['arn:aws:states:*:*:execution:*', []],
    [{ 'Fn::ImportValue': 'other' }, []],
  ])('on %j', (target, expected) => {
    expect(startedWith(allow(START, target))).toEqual(expected);
  });

  test('a denial takes one away, and other actions give none', () => {
    expect(startedWith(allow('states:Start*', [ref('Flow'), ref('Named')]), deny(START, ref('Flow')))).toEqual(['Named']);
    expect(startedWith(allow(START), deny(START, ref('Flow')))).toEqual(['Named']);
    expect(startedWith(allow(['states:SendTaskSuccess', '*'], ref('Flow')))).toEqual([]);
  });

  test("a state machine's permission to start itself or a child is none", () => {
    const Flow = stateMachine(undefined, undefined, { RoleArn: attribute('Role') });
    expect(starts(read({ Flow, Named, Role: role(allow(START, [ref('Flow'), ref('Named')])) }))).toEqual([]);
  });

  describe('on every resource', () => {
    const Role = role(allow(START));

    test('means the ones that its environment names', () => {
      const Fn = lambda({ Environment: { Variables: { FLOW: ref('Flow') } } });
      expect(starts(read({ Role, Fn, Named }))).toEqual(['principal Fn > Flow']);
    });

    test('else those that nothing else starts, once each', () => {
      const Rule = resource('Events::Rule', { EventPattern: {}, Targets: [{ Arn: ref('Named') }] });
      const parent = sequence({ Go: state.task('states:startExecution', { StateMachineArn: ref('Child') }) });
      const sources = read({ Role, Fn: lambda(), Second: lambda(), Named, Rule, Flow: stateMachine(parent), Child: stateMachine() });
      expect(starts(sources)).toEqual(['event Rule > Named', 'principal Fn > Flow']);
      expect(sources.starters.filter(({ broad }) => broad)).toHaveLength(1);
    });

    test("means none for an administrator, a shared role, or a state machine's own function", () => {
      expect(starts(read({ Role }))).toEqual([]);
      expect(starts(read({ Role, Fn: lambda(), Flow: stateMachine(undefined, undefined, { RoleArn: attribute('Role') }) }))).toEqual([]);
      expect(starts(read({ Role, Fn: lambda(), Flow: stateMachine(sequence({ Work: state.task('lambda:invoke', { FunctionName: ref('Fn') }) })) }))).toEqual([]);
    });
  });

  test('what invokes such a function is not read, since it bounds nothing', () => {
    const invoke = (id: string) => allow('lambda:InvokeFunction', attribute(id));
    expect(starts(read({ Role: role(allow(START, ref('Flow')), invoke('Other')), Fn: lambda(), OtherRole: role(invoke('Fn')), Other: lambda({ Role: attribute('OtherRole') }) })))
      .toEqual(['principal Fn > Flow']);
  });
});

test('policies that cannot match are not resolved', () => {
  const policy = () => resource('IAM::Policy', { Roles: [ref('Role')], ...document(allow(['s3:GetObject', 'athena:GetQueryResults'], sub('${Bucket.Arn}/*'))) });
  const deployment = deploymentWith(numbered('Policy', 300, policy));
  const resolve = jest.spyOn(deployment.stacks[0], 'resolve');
  expect(sourcesOf(deployment)).toMatchObject({ starters: [], callers: [] });
  expect(resolve).not.toHaveBeenCalled();
});
