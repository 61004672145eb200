import { Json, JsonObject } from '../../src/util/json';
import { attribute, lambda, ref, sub } from '../budget/sources/support';
import { check, daily, each, fanOut, invoking, retrying, schedule, single, taking, wideFanOut } from '../budget/support';
import { ACCOUNT, checkStacks, findingOf, range, resource, rulesOf, sequence, state, stateMachine } from '../support/templates';
import { figureIn } from '../workflow/support';

const RULE = 'target-throttle-risk';
const reserving = (ReservedConcurrentExecutions: number) => ({ Fn: lambda({ ReservedConcurrentExecutions }) });
const job = (properties?: JsonObject) => ({ Job: resource('Glue::Job', properties) });
const SEVEN_RUNS = job({ ExecutionProperty: { MaxConcurrentRuns: 7 } });
const JOB = { JobName: ref('Job') };
const BATCH = { JobName: 'n', JobQueue: 'q', JobDefinition: 'd' };
const ECS = { Cluster: 'c', TaskDefinition: 'd' };
/** Room for every fan-out here, so that only the target is at stake. */
const ROOMY = { region: 'us-east-1' };
const findingsIn = (resources: JsonObject) => check(resources, ROOMY).findings.filter(({ rule }) => rule === RULE);

// Calls that start together are spread over 0.1 s, so a token bucket takes its size and a tenth of its rate.
describe.each<[string, JsonObject, JsonObject, number, string]>([
  ['reserved concurrency', reserving(7), invoking('Fn'), 7, 'Lambda.TooManyRequestsException'],
  ['reserved concurrency, through the SDK', reserving(7), state.task('aws-sdk:lambda:invoke', { FunctionName: ref('Fn') }), 7, 'Lambda.TooManyRequestsException'],
  ['reserved concurrency, by the ARN alone', reserving(7), { Type: 'Task', Resource: attribute('Fn') }, 7, 'Lambda.TooManyRequestsException'],
  ["the account's functions", { Fn: lambda() }, invoking('Fn'), 1000, 'Lambda.TooManyRequestsException'],
  ["a Glue job's default", job(), state.task('glue:startJobRun.sync', JOB), 1, 'Glue.ConcurrentRunsExceededException'],
  ['MaxConcurrentRuns', SEVEN_RUNS, state.task('glue:startJobRun.sync', JOB), 7, 'Glue.ConcurrentRunsExceededException'],
  ['MaxConcurrentRuns, through the SDK', SEVEN_RUNS, state.task('aws-sdk:glue:startJobRun', JOB), 7, 'Glue.ConcurrentRunsExceededException'],
  ['Batch', {}, state.task('batch:submitJob.sync', BATCH), 55, 'Batch.AWSBatchException'],
  ['Batch, through the SDK', {}, state.task('aws-sdk:batch:submitJob', BATCH), 55, 'Batch.BatchException'],
  ['ECS', {}, state.task('ecs:runTask.sync', ECS), 104, 'ECS.AmazonECSException'],
  ['ECS, through the SDK', {}, state.task('aws-sdk:ecs:runTask', ECS), 104, 'Ecs.EcsException'],
  ['Fargate', {}, state.task('ecs:runTask.sync', { ...ECS, LaunchType: 'FARGATE' }), 22, 'ECS.AmazonECSException'],
])('%s', (_, target, call, limit, error) => {
  const calling = (count: number, fields?: JsonObject) =>
    findingsIn({ ...target, Flow: single(state.parallel(...range(count, (i) => sequence({ [`Call${i}`]: { ...call, ...fields } })))) });

  test(`takes ${limit} calls at once, and not one more`, () => {
    expect(calling(limit)).toEqual([]);
    expect(calling(limit + 1)).toMatchObject([{ severity: 'warning', logicalId: 'Flow', observed: limit + 1 }]);
  });

  test(`is answered by retrying ${error}, and no other error`, () => {
    expect(calling(limit + 1)[0].fix).toContain(error);
    expect([error, 'States.ALL', 'States.Timeout'].map((name) => calling(limit + 1, { Retry: [{ ErrorEquals: [name], MaxAttempts: 8 }] }).length)).toEqual([0, 0, 1]);
  });
});

describe('the MaxConcurrency that is offered leaves no finding, and one more does', () => {
  test.each<[string, JsonObject, JsonObject, number]>([
    ['a function', reserving(7), invoking('Fn'), 7],
    ["the account's functions", { Fn: lambda() }, invoking('Fn'), 1000],
    ['a Glue job', job(), state.task('glue:startJobRun.sync', JOB), 1],
    // Children start at 100 a second, and the bucket refills meanwhile: size / (1 - refill / 100).
    ['Batch', {}, state.task('batch:submitJob.sync', BATCH), 100],
    ['ECS', {}, state.task('ecs:runTask.sync', ECS), 166],
    ['Fargate', {}, state.task('ecs:runTask.sync', { ...ECS, LaunchType: 'FARGATE' }), 25],
  ])('for %s', (_, target, call, width) => {
    const at = (MaxConcurrency: number) => check({ ...target, Flow: wideFanOut(1200, call, MaxConcurrency, taking(60)) }, ROOMY);
    const found = at(1200).findings.filter(({ rule }) => rule === RULE);
    expect(found.map(({ fix }) => figureIn(fix, /MaxConcurrency\D+([\d,]+)/))).toEqual([width]);
    expect(rulesOf(at(width))).toEqual([]);
    expect(rulesOf(at(width + 1))).toEqual([RULE]);
  });
});

test.each([[22, 0], [23, 1]])('an Inline Map of %d Fargate tasks is one burst against the size of the bucket', (items, count) => {
  const found = findingsIn({ Flow: fanOut(items, state.task('ecs:runTask.sync', { ...ECS, LaunchType: 'FARGATE' })) });
  expect(found).toMatchObject(range(count, () => ({ state: 'Each', quota: 'fargate.run-task-burst', observed: 23, limit: 20 })));
});

test.each([[600, 0], [599, 1]])("a retry of %d s against a job's run of 600 s", (IntervalSeconds, count) => {
  const run = state.task('glue:startJobRun.sync', JOB, { Retry: [{ ErrorEquals: ['States.ALL'], IntervalSeconds, MaxAttempts: 1 }] });
  expect(findingsIn({ ...job(), Flow: fanOut(2, run, taking(600)) })).toHaveLength(count);
});

test.each([[120, 0], [119, 1]])('a retry of %d s against a run whose time is not declared', (IntervalSeconds, count) => {
  const run = state.task('glue:startJobRun.sync', JOB, { Retry: [{ ErrorEquals: ['States.ALL'], IntervalSeconds, MaxAttempts: 1 }] });
  expect(findingsIn({ ...job(), Flow: fanOut(2, run) })).toHaveLength(count);
});

test('runs whose time is not declared meet a minute apart, and not two', () => {
  const every = (interval: string) => findingsIn({ ...job(), Flow: single(state.task('glue:startJobRun.sync', JOB)), Often: schedule(`rate(${interval})`, 'Flow') });
  expect(every('1 minute')).toMatchObject([{ observed: 2, message: expect.stringMatching(/an undeclared run of a Glue job takes 2 min/) }]);
  expect(every('2 minutes')).toEqual([]);
});

test.each([['01:01', [2]], ['01:02', []]])("a job's own trigger at 01:00 shares its cap with a state machine at %s", (time, figures) => {
  const Nightly = resource('Glue::Trigger', { Type: 'SCHEDULED', Schedule: 'cron(0 1 * * ? *)', Actions: [JOB] });
  const found = findingsIn({ ...job(), Nightly, Flow: single(state.task('glue:startJobRun.sync', JOB)), Timer: daily(time, 'Flow') });
  expect(found).toMatchObject(figures.map((observed) => ({ observed, logicalId: 'Flow', message: expect.stringContaining('Flow (1) and Nightly (1)') })));
});

describe("a job's own triggers at 01:00", () => {
  const trigger = resource('Glue::Trigger', { Type: 'SCHEDULED', Schedule: 'cron(0 1 * * ? *)', Actions: [JOB] });
  const run = state.task('glue:startJobRun.sync', JOB);

  test('hide no overrun at noon', () => {
    expect(findingsIn({ ...job(), One: trigger, Two: trigger, Flow: fanOut(2, run), Timer: daily('12:00', 'Flow') })).toMatchObject([{ observed: 2 }]);
  });

  test.each([['01:39', 1], ['01:40', 0]])('last as long as a run is declared to: a start at %s', (time, count) => {
    expect(findingsIn({ ...job(), One: trigger, Flow: single(run, taking(2400)), Timer: daily(time, 'Flow') })).toHaveLength(count);
  });
});

test.each<[Json, number]>([[sub('${Env}-dedupe'), 1], ['prod-dedupe', 1], ['test-dedupe', 0]])("a job in another template is found by its name's default: %j", (JobName, count) => {
  const stackOf = (Resources: JsonObject) => ({ account: ACCOUNT, ...ROOMY, template: { Parameters: { Env: { Type: 'String', Default: 'prod' } }, Resources } });
  const { findings } = checkStacks([job({ Name: sub('${Env}-dedupe') }), { Flow: fanOut(2, state.task('glue:startJobRun.sync', { JobName })) }].map(stackOf));
  expect(findings.filter(({ rule }) => rule === RULE)).toHaveLength(count);
});

test.each([['theirs', []], ['pull', [2]]])("a job that a rule's input names is followed: a second start names %s", (second, figures) => {
  const Flow = single(state.task('glue:startJobRun.sync', { 'JobName.$': '$.job' }));
  const rules = { One: daily('02:00', 'Flow', { job: 'pull' }), Two: daily('02:00', 'Flow', { job: second }) };
  expect(findingsIn({ ...job({ Name: 'pull' }), Flow, ...rules }).map(({ observed }) => observed)).toEqual(figures);
});

test('state machines that overrun a function together are all told to retry', () => {
  const flows = { Sales: fanOut(4, invoking('Fn')), Stock: fanOut(4, invoking('Fn')), One: daily('02:00', 'Sales'), Two: daily('02:00', 'Stock') };
  expect(findingsIn({ ...reserving(7), ...flows })[0].fix).toContain('on every task that calls it');
});

test('each state machine that overruns a function by hand has its own finding', () => {
  const found = findingsIn({ ...reserving(7), Wide: fanOut(20, invoking('Fn')), Narrow: fanOut(8, invoking('Fn')), Fits: fanOut(7, invoking('Fn')) });
  expect(found.map(({ logicalId, observed }) => `${logicalId} ${observed}`).sort()).toEqual(['Narrow 8', 'Wide 20']);
});

test('the retry is offered on the task of the child that makes the calls', () => {
  const Parent = fanOut(8, state.task('states:startExecution.sync:2', { StateMachineArn: ref('Child') }));
  expect(findingsIn({ ...reserving(7), Parent, Child: single(invoking('Fn')) })[0].fix).toContain("Lambda.TooManyRequestsException on 'Work' of Child");
});

test('a job that outlasts its interval is offered a higher cap, and no queue', () => {
  const Flow = single(state.task('glue:startJobRun.sync', JOB), taking(2400));
  expect(findingsIn({ ...job(), Flow, Often: schedule('rate(30 minutes)', 'Flow') }))
    .toMatchObject([{ fix: "Set the job's MaxConcurrentRuns to 2, or start it less often." }]);
});

test("a task's Resource may be the alias that SAM makes", () => {
  const Fn = resource('Serverless::Function', { ReservedConcurrentExecutions: 5, AutoPublishAlias: 'live' });
  expect(findingsIn({ Fn, Flow: fanOut(6, { Type: 'Task', Resource: ref('Fn.Alias') }) })).toMatchObject([{ observed: 6 }]);
});

test('a cap that the template sets may be used to the full', () => {
  expect(check({ ...reserving(7), Flow: fanOut(7, invoking('Fn')) }).findings).toEqual([]);
});

test("the retrier for Lambda's own faults is none for throttling", () => {
  const faults = retrying('Lambda.ClientExecutionTimeoutException', 'Lambda.ServiceException', 'Lambda.AWSLambdaException', 'Lambda.SdkClientException');
  expect(findingOf(check({ ...reserving(7), Flow: fanOut(8, invoking('Fn', faults)) }), RULE).message).toMatch(/8 calls go to Fn.*reserved concurrency is 7/);
});

test.each<[string, JsonObject]>([
  ['a function that is invoked as an event', { ...reserving(2), Flow: fanOut(30, state.task('lambda:invoke', { FunctionName: ref('Fn'), InvocationType: 'Event' })) }],
  ['a function that is switched off', { ...reserving(0), Flow: fanOut(30, invoking('Fn')) }],
  ['a Glue job that queues its runs', { ...job({ JobRunQueuingEnabled: true }), Flow: fanOut(30, state.task('glue:startJobRun.sync', JOB)) }],
  ['a Glue job of another app', { Flow: fanOut(30, state.task('glue:startJobRun.sync', { JobName: 'theirs' })) }],
  ['calls one after another', { ...reserving(1), Flow: stateMachine(sequence({ First: invoking('Fn'), Second: invoking('Fn') })) }],
])('%s is no finding', (_, resources) => {
  expect(check(resources).findings).toEqual([]);
});

test('runs that are not awaited pile up, however narrow the Map', () => {
  const Flow = stateMachine(sequence({ Each: each(state.task('glue:startJobRun', JOB), { MaxConcurrency: 1 }) }), { Items: { Each: 8 } });
  expect(findingsIn({ ...SEVEN_RUNS, Flow })).toMatchObject([{ observed: 8, limit: 7 }]);
});

test('the branches of a Parallel add up', () => {
  const run = state.task('glue:startJobRun.sync', JOB);
  const Flow = single(state.parallel(sequence({ North: run }), sequence({ South: run })));
  expect(findingsIn({ ...job(), Flow })).toMatchObject([{ observed: 2, limit: 1 }]);
});

test("a parent's Map multiplies the calls of its child", () => {
  const Flow = fanOut(4, state.task('states:startExecution.sync:2', { StateMachineArn: ref('Child') }));
  expect(findingsIn({ ...reserving(7), Flow, Child: fanOut(2, invoking('Fn')) })).toMatchObject([{ logicalId: 'Flow', observed: 8 }]);
});

describe('state machines that share a function', () => {
  const sharing = { ...reserving(7), Sales: fanOut(4, invoking('Fn'), taking(120)), Stock: fanOut(4, invoking('Fn'), taking(120)) };

  test.each([['03:01', 1], ['03:02', 0]])('add up where their schedules meet: two minutes from 03:00, and %s', (time, count) => {
    expect(findingsIn({ ...sharing, Early: daily('03:00', 'Sales'), Late: daily(time, 'Stock') })).toHaveLength(count);
  });

  test('stand alone where nothing starts them', () => {
    expect(findingsIn(sharing)).toEqual([]);
  });

  test('add up their declared executions', () => {
    expect(findingsIn({ ...reserving(7), Flow: fanOut(4, invoking('Fn'), { ConcurrentExecutions: 2 }) })).toMatchObject([{ observed: 8 }]);
  });
});

test("a raised quota of the account's functions is used", () => {
  const raised = (count: number) =>
    check({ Flow: wideFanOut(count, state.lambda()) }, { ...ROOMY, quotas: [{ id: 'lambda.concurrent-executions', value: 1500 }] });
  expect([1500, 1501].map((count) => rulesOf(raised(count)).includes(RULE))).toEqual([false, true]);
});
