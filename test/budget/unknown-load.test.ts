import { allow, attribute, lambda, QUERYING, ref, role, sub } from './sources/support';
import {
  active, check, daily, fanOut, invoking, onEvent, queueFeeding, restApi, retriedQuery, retrying, RISK, rowOf, single, STARTS_FLOW,
  taking, wideFanOut, withMetadata,
} from './support';
import { JsonObject } from '../../src/util/json';
import { findingOf, numbered, resource, rulesOf, state } from '../support/templates';

describe('starts that nothing bounds', () => {
  const Orders = onEvent('Flow');

  test('are unchecked, with the starter, what fills the quota, and the line to declare', () => {
    const report = check({ Flow: fanOut(3), Orders });
    expect(report.findings).toEqual([]);
    expect(report.unchecked).toMatchObject([{ logicalId: 'Flow', reason: expect.stringMatching(/Orders starts it\. 7 executions .*ConcurrentExecutions/) }]);
    expect(rowOf(report)).toMatchObject({ used: 3, unknown: ['Flow'] });
  });

  test.each([1, 3, 8, 15])('the line that is offered for %d queries an execution leaves nothing to report', (queries) => {
    const [, executions] = /ConcurrentExecutions\D*(\d+)/.exec(check({ Flow: fanOut(queries), Orders }).unchecked[0].reason)!;
    const report = check({ Flow: fanOut(queries, retriedQuery(), { ConcurrentExecutions: Number(executions) }), Orders });
    expect([...report.findings, ...report.unchecked]).toEqual([]);
    expect(rowOf(report)!.unknown).toBeUndefined();
  });

  test.each([[2, 'near-limit'], [2.1, RISK]])('are bounded by a declared rate: %d a second for 10 s gives %s', (StartsPerSecond, rule) => {
    const report = check({ Flow: single(retriedQuery(), { StartsPerSecond, ...taking(10) }), Orders });
    expect(rulesOf(report)).toEqual([rule]);
    expect(report.unchecked).toEqual([]);
  });

  test('stay unchecked beside a schedule, and add to it', () => {
    expect(rowOf(check({ Flow: fanOut(3, retriedQuery(), taking(60)), Orders, Night: daily('03:00', 'Flow') }))).toMatchObject({ used: 6, unknown: ['Flow'] });
  });

  test("are a parent's, where only its child queries", () => {
    const Flow = single(state.task('states:startExecution.sync:2', { StateMachineArn: ref('Child') }));
    const report = check({ Flow, Child: single(state.query()), Orders });
    expect(report.unchecked).toMatchObject([{ logicalId: 'Flow' }]);
    expect(rulesOf(report)).toEqual(['throttle-retry-missing']);
  });

  test('are no matter where nothing is scarce', () => {
    const { findings, unchecked } = check({ Flow: single(invoking('Fn')), Fn: lambda(), Orders });
    expect([...findings, ...unchecked]).toEqual([]);
  });

  test('with no retry are a warning that names the starter and the state', () => {
    const { message, state: name, fix } = findingOf(check({ Flow: single(state.query()), Orders }), 'throttle-retry-missing');
    expect(name).toBe('Work');
    expect(message).toContain('Orders');
    expect(fix).toContain('Athena.TooManyRequestsException');
  });

  test.each<[JsonObject, string[]]>([
    [retrying('States.ALL'), []],
    [retrying('States.TaskFailed'), []],
    [retrying('States.Timeout'), ['throttle-retry-missing']],
    [{ Retry: [{ ErrorEquals: ['States.ALL'], MaxAttempts: 0 }] }, ['throttle-retry-missing']],
  ])('with %j give %j', (fields, rules) => {
    expect(rulesOf(check({ Flow: single(state.query({}, fields)), Orders }))).toEqual(rules);
  });

  test('need no retry for one query on a schedule', () => {
    expect(check({ Flow: single(state.query()), Night: daily('03:00', 'Flow') }).findings).toEqual([]);
  });

  test('are unchecked on a capped function too, and want its own error retried', () => {
    const Fn = lambda({ ReservedConcurrentExecutions: 6 });
    const report = check({ Flow: single(invoking('Fn')), Fn, Orders });
    expect(report.unchecked).toMatchObject([{ logicalId: 'Flow', reason: expect.stringMatching(/Fn.*6 executions/) }]);
    expect(findingOf(report, 'throttle-retry-missing').fix).toContain('Lambda.TooManyRequestsException');
    expect(check({ Flow: single(invoking('Fn', retrying('Lambda.TooManyRequestsException'))), Fn, Orders }).findings).toEqual([]);
  });
});

describe('an API', () => {
  const INVOKES = { Type: 'AWS_PROXY', Uri: sub('arn:aws:apigateway:eu-north-1:lambda:path/2015-03-31/functions/${Fn.Arn}/invocations') };
  const behind = (seconds: number, throttle?: [number, number]) =>
    check({ Flow: single(retriedQuery(), taking(seconds)), ...restApi(STARTS_FLOW, throttle) });

  test.each([[10, 20, 'near-limit'], [10.5, 21, RISK]])('at two requests a second, with queries of %d s, keeps %d active', (seconds, observed, rule) => {
    const report = behind(seconds, [2, 2]);
    expect(report.findings).toMatchObject([{ rule, observed }]);
    expect(report.unchecked).toEqual([]);
  });

  test.each([[20, 'near-limit'], [21, RISK]])('with a burst of %d gives %s, however slow its rate', (burst, rule) => {
    expect(behind(1, [1, burst]).findings).toMatchObject([{ rule, observed: burst }]);
  });

  test.each([[150, []], [151, [expect.stringMatching(/admit 151 requests a second and 150 starts/)]]])('that admits %d starts a second is unchecked past their rate', (rate, reasons) => {
    const { findings, unchecked } = check({ Flow: single(state.pass()), ...restApi(STARTS_FLOW, [rate, rate]) });
    expect([findings, unchecked.map(({ reason }) => reason)]).toEqual([[], reasons]);
  });

  test('with no throttle is unknown load', () => {
    expect(rowOf(behind(10))!.unknown).toEqual(['Flow']);
  });

  test('bounds a function that queries', () => {
    const report = check({ ...QUERYING, Fn: lambda({ Timeout: 4 }), ...restApi(INVOKES, [3, 3]) });
    expect(rowOf(report)!.used).toBe(12);
    expect(report.unchecked).toEqual([]);
  });
});

describe('a function that may run queries', () => {
  const reserving = (ReservedConcurrentExecutions: number) => ({ ...QUERYING, Fn: lambda({ ReservedConcurrentExecutions }) });
  const declaring = (ConcurrentQueries: number) => ({ ...QUERYING, Fn: withMetadata(lambda(), { Workload: { ConcurrentQueries } }) });

  test.each([['nothing', {}], ['a queue with no maximum', { Feed: queueFeeding('Fn') }]])('is unchecked behind %s', (_, feed) => {
    const report = check({ ...QUERYING, ...feed });
    expect(report.findings).toEqual([]);
    expect(report.unchecked).toMatchObject([{ logicalId: 'Fn', reason: expect.stringContaining('ConcurrentQueries') }]);
    expect(rowOf(report)!.unknown).toEqual(['Fn']);
  });

  describe.each<[string, (count: number) => JsonObject]>([
    ['its reserved concurrency', reserving],
    ["a queue's maximum", (count) => ({ ...QUERYING, Feed: queueFeeding('Fn', count) })],
    ['two queues together', (count) => ({ ...QUERYING, Feed: queueFeeding('Fn', 8), Other: queueFeeding('Fn', count - 8) })],
    ['its reserved concurrency, under a wider queue', (count) => ({ ...reserving(count), Feed: queueFeeding('Fn', 300) })],
    ["a queue's maximum, under a wider reservation", (count) => ({ ...reserving(300), Feed: queueFeeding('Fn', count) })],
    ['the Map that calls it', (count) => ({ ...QUERYING, Flow: fanOut(count, invoking('Fn', retrying('States.ALL'))) })],
    ['its reserved concurrency, under a wider Map', (count) => ({ ...reserving(count), Flow: wideFanOut(90, invoking('Fn', retrying('States.ALL'))) })],
    ['the Map that calls it, under a wider reservation', (count) => ({ ...reserving(300), Flow: fanOut(count, invoking('Fn')) })],
    ['a Map and a queue together', (count) => ({ ...QUERYING, Feed: queueFeeding('Fn', 8), Flow: fanOut(count - 8, invoking('Fn', retrying('States.ALL'))) })],
    ['its schedules', (count) => ({ ...QUERYING, ...numbered('Shop', count, () => daily('03:00', attribute('Fn'))) })],
    ['ConcurrentQueries', declaring],
    ['ConcurrentQueries, under a wider queue', (count) => ({ ...declaring(count), Feed: queueFeeding('Fn', 300) })],
    ['ConcurrentQueries, under a wider Map', (count) => ({ ...declaring(count), Flow: fanOut(40, invoking('Fn')) })],
  ])('is bounded by %s', (_, build) => {
    test.each([[20, 'near-limit'], [21, RISK]])('%d give %s', (count, rule) => {
      const { findings, unchecked } = check(build(count));
      expect(findings).toMatchObject([{ rule, observed: count }]);
      expect(unchecked).toEqual([]);
    });
  });

  test.each([['declares none', declaring(0)], ['has none reserved', reserving(0)]])('brings no load if it %s', (_, resources) => {
    const report = check({ ...resources, Feed: queueFeeding('Fn', 300) });
    expect([rowOf(report), ...report.findings, ...report.unchecked]).toEqual([undefined]);
  });

  test('adds to the state machines', () => {
    expect(rowOf(check({ ...reserving(4), Flow: fanOut(9) }))).toMatchObject({ used: 13, contributors: [{ name: 'Flow', used: 9 }, { name: 'Fn', used: 4 }] });
  });

  test('under a Map, is not told to retry an error of Athena that the state never sees', () => {
    expect(check({ ...QUERYING, Flow: fanOut(5, invoking('Fn')) }).findings).toEqual([]);
  });
});

test.each([[undefined, 1], [7, 7]])('a Glue job that may run queries, with MaxConcurrentRuns of %s, counts as %d', (MaxConcurrentRuns, queries) => {
  const Job = resource('Glue::Job', { Role: attribute('Role'), ...MaxConcurrentRuns ? { ExecutionProperty: { MaxConcurrentRuns } } : {} });
  const report = check({ Role: role(allow('athena:Start*')), Job });
  expect(rowOf(report)!.used).toBe(queries);
  expect(report.unchecked).toEqual([]);
});

test.each([['03:14', 21], ['03:15', 11]])('a scheduled function holds its ConcurrentQueries until its timeout: another load at %s', (time, used) => {
  const Fn = withMetadata(lambda({ Timeout: 900 }), { Workload: { ConcurrentQueries: 11 } });
  const other = { Flow: fanOut(10, retriedQuery(), taking(60)), Late: daily(time, 'Flow') };
  expect(active({ ...QUERYING, Fn, Early: daily('03:00', attribute('Fn')), ...other })).toBe(used);
});

test("a stream's consumer is read by as many as the stream", () => {
  const mapping = { FunctionName: ref('Fn'), EventSourceArn: { 'Fn::GetAtt': ['Consumer', 'ConsumerARN'] }, StartingPosition: 'LATEST' };
  expect(active({
    ...QUERYING,
    Stream: resource('Kinesis::Stream', { ShardCount: 8 }),
    Consumer: resource('Kinesis::StreamConsumer', { StreamARN: attribute('Stream') }),
    Feed: resource('Lambda::EventSourceMapping', { ...mapping, ParallelizationFactor: 5 }),
  })).toBe(40);
});

test("a finding on a stream's function says where its figure comes from", () => {
  const Feed = resource('Lambda::EventSourceMapping', { FunctionName: ref('Fn'), EventSourceArn: attribute('Stream'), StartingPosition: 'LATEST' });
  expect(findingOf(check({ ...QUERYING, Stream: resource('Kinesis::Stream', { ShardCount: 21 }), Feed }), RISK).message)
    .toMatch(/going by the stream's shards times the ParallelizationFactor of Feed\.$/);
});

test('custom resources on the two sides of one that stands between them do not add up', () => {
  const call = (...DependsOn: string[]) => resource('CloudFormation::CustomResource', { ServiceToken: attribute('Fn') }, { DependsOn });
  const first = numbered('First', 12, () => call());
  expect(active({ ...QUERYING, ...first, Between: call(...Object.keys(first)), ...numbered('Last', 12, () => call('Between')) })).toBe(12);
});

describe('a state machine that submits a job which may run queries', () => {
  const submitting = (request: JsonObject, workload?: JsonObject) => check({
    ...QUERYING,
    Fn: resource('SQS::Queue'),
    Job: resource('Batch::JobDefinition', { ContainerProperties: { JobRoleArn: attribute('Role') } }),
    Flow: single(state.task('batch:submitJob.sync', { JobName: 'load', JobQueue: 'queue', JobDefinition: ref('Job'), ...request }), workload),
  });

  test.each([[{}, 1], [{ ArrayProperties: { Size: 100 } }, 100]])('with %j runs %d', (request, used) => {
    expect([rowOf(submitting(request))?.used, submitting(request).unchecked]).toEqual([used, []]);
  });

  test('is unchecked where the execution gives the size of the array', () => {
    const request = { ArrayProperties: { 'Size.$': '$.parts' } };
    expect(submitting(request).unchecked).toMatchObject([{ logicalId: 'Flow', reason: expect.stringMatching(/'Work' starts/) }]);
    expect(submitting(request, { ConcurrentQueries: 10 }).unchecked).toEqual([]);
  });
});

test.each([[undefined, 8], [32, 32], [3, 3]])('a service of 8 tasks that declares %s queries runs %d', (ConcurrentQueries, queries) => {
  const service = resource('ECS::Service', { TaskDefinition: ref('Task'), DesiredCount: 8 });
  const Service = ConcurrentQueries ? withMetadata(service, { Workload: { ConcurrentQueries } }) : service;
  expect(active({ ...QUERYING, Fn: resource('SQS::Queue'), Task: resource('ECS::TaskDefinition', { TaskRoleArn: attribute('Role') }), Service })).toBe(queries);
});

test('a function behind two queues is held by their maximums, which throttle nothing', () => {
  expect(findingOf(check({ ...QUERYING, Feed: queueFeeding('Fn', 15), Other: queueFeeding('Fn', 15) }), RISK).fix)
    .toContain('Set the MaximumConcurrency of Feed and Other to 15 together');
});

test('one role for a state machine and several functions does not tell which of them query', () => {
  const Flow = fanOut(30, invoking('Fn', retrying('States.ALL')));
  const sharing = { ...Flow, Properties: { ...Flow.Properties as JsonObject, RoleArn: attribute('Role') } };
  expect(rulesOf(check({ ...QUERYING, Flow: sharing }))).toEqual([RISK]);
  expect(rulesOf(check({ ...QUERYING, Other: lambda(), Flow }))).toEqual([RISK]);
  expect(check({ ...QUERYING, Other: lambda(), Flow: sharing })).toMatchObject({ findings: [], unchecked: [{}, {}] });
});

test('ConcurrentQueries counts on a resource that shows no sign of querying', () => {
  expect(active({ Board: withMetadata(resource('QuickSight::DataSource'), { Workload: { ConcurrentQueries: 11 } }) })).toBe(11);
});

test("ConcurrentQueries does not hide what a state machine's definition shows", () => {
  expect([3, 14].map((ConcurrentQueries) => active({ Flow: fanOut(9, retriedQuery(), { ConcurrentQueries }) }))).toEqual([9, 14]);
});
