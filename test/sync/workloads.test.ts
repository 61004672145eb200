import { Harness } from './harness';
import { DAY, History, HOUR, mapRun, NOW, StubExecution } from './stub-activity';
import { Contents, DENIED, THROTTLED } from './stub-aws';
import { tokenBucket } from '../../src/sync/pace';
import { MOST_CALLS } from '../../src/sync/samples';

const run = new Harness();
const HISTORY = 'states:GetExecutionHistory';
const dateOf = (age: number) => new Date((NOW - age) * 1000).toISOString().replace('.000', '');
const missing = () => run.lines.filter((line) => line.startsWith('Missing'));

async function observe(executions: StubExecution[], more: Contents = {}) {
  run.aws.contents = { stateMachines: { Flow: {} }, ...more, executions: { Flow: executions, ...more.executions } };
  await run.sync({ workloads: true });
  return run.region().workloads!.stateMachines.Flow!;
}

describe('what has run', () => {
  test.each([Infinity, 3])('is the most of each figure, with %d items a page', async (pageSize) => {
    run.aws.pageSize = pageSize;
    expect(await observe([mapRun(2, DAY), mapRun(9, 2 * DAY, 2), mapRun(1, 3 * DAY, 45)])).toEqual({
      startsPerSecond: 0.01667,
      concurrentExecutions: 1,
      longestSeconds: 45,
      sampled: 3,
      taskSeconds: { Work: 45 },
      items: { Each: 9 },
      largestRun: { events: 69, date: dateOf(2 * DAY), items: { Each: 9 }, visits: { Each: 1, Work: 9 } },
    });
  });

  test('goes back 35 days, and no further', async () => {
    expect((await observe([mapRun(2, 34 * DAY), mapRun(9, 36 * DAY)])).items).toEqual({ Each: 2 });
    const { from, to } = run.region().workloads!;
    expect(Date.parse(to) - Date.parse(from)).toBe(35 * DAY * 1000);
  });

  test('counts executions that meet, and not one that starts as another stops', async () => {
    const runs = [[1000, 100], [950, 100], [940, 5], [900, 10], [935, 1]].map(([age, seconds]) => ({ age, seconds }));
    expect(await observe(runs)).toMatchObject({ concurrentExecutions: 3, startsPerSecond: 0.05, longestSeconds: 100 });
  });

  test('takes a running execution up to now, and a redriven one from its redrive', async () => {
    const workload = await observe([{ age: 2 * HOUR }, { age: 5 * DAY, seconds: 3 * DAY + 60, redrivenAge: 2 * DAY }, { age: 3 * DAY, seconds: 9 }]);
    expect(workload.concurrentExecutions).toBe(1);
    expect(Math.floor(workload.longestSeconds! / HOUR)).toBe(2);
  });

  test('times each attempt of a task by itself, in branches that interleave', async () => {
    const history = new History().task('Retried', 30, 50, 20);
    const [slow, quick] = ['Slow', 'Quick'].map((name) => history.add('ActivityScheduled', {}, history.enter('Task', name)));
    history.add('ActivitySucceeded', {}, history.add('ActivityStarted', {}, quick, 1), 2);
    history.add('ActivityTimedOut', {}, slow, 7);
    expect((await observe([history.run(DAY)])).taskSeconds).toEqual({ Quick: 3, Retried: 50, Slow: 10 });
  });

  test('holds the items of Distributed Maps, and the tasks of their Standard children', async () => {
    const runs = [new History().distributedMap('Files', 'small').run(DAY), new History().distributedMap('Files', 'big').distributedMap('Rows', 'express').run(2 * DAY)];
    const children = { big: [1, 80, 3].map((seconds) => new History().task('Query', seconds).run(2 * DAY)), express: [{ age: 2 * DAY, seconds: 1 }] };
    expect(await observe(runs, { mapRuns: { small: 10, big: 40_000, express: 7 }, executions: children })).toMatchObject({
      sampled: 2, items: { Files: 40_000, Rows: 7 }, taskSeconds: { Query: 80 }, largestRun: { events: 14, items: { Files: 40_000, Rows: 7 } },
    });
    expect(run.aws.callsTo(HISTORY).filter(({ input }) => input.executionArn.includes(':express:'))).toEqual([]);
  });

  test('comes from metrics alone for Express, and leaves out what did not run', async () => {
    await observe([], {
      stateMachines: { Flow: {}, Api: { type: 'EXPRESS' }, Monthly: { type: 'EXPRESS' } },
      metrics: {
        'ExecutionsStarted Api': [[HOUR, 400], [HOUR - 30, 200], [HOUR - 60, 100], [20 * DAY, 900]],
        'ExecutionTime Api': [[HOUR, 1500], [20 * DAY, 2500]],
        'ExecutionsStarted Monthly': [[20 * DAY, 3000]],
        'ResourceCount DML': [[HOUR, 12], [9 * DAY, 17], [40 * DAY, 99]],
      },
    });
    const unsampled = { concurrentExecutions: null, sampled: 0, taskSeconds: {}, items: {} };
    expect(run.region().workloads).toMatchObject({ peakDmlQueries: 17, peakDdlQueries: 0 });
    expect(run.region().workloads!.stateMachines).toEqual({
      Api: { ...unsampled, startsPerSecond: 10, longestSeconds: 2.5 },
      Monthly: { ...unsampled, startsPerSecond: 10, longestSeconds: null },
    });
    expect(run.aws.callsTo('states:ListExecutions')).toHaveLength(1);
  });

  test('may be in states that are named like the properties of an object', async () => {
    const workload = await observe([new History().task('__proto__', 2).task('constructor', 3).run(DAY)]);
    expect(Object.entries(workload.taskSeconds)).toEqual([['__proto__', 2], ['constructor', 3]]);
  });
});

describe('sampling', () => {
  test('finds the largest run of a daily job although it was the quickest', async () => {
    const runs = Array.from({ length: 35 }, (_, day) => (day === 17 ? mapRun(50, day * DAY + HOUR, 0) : mapRun(3, day * DAY + HOUR, 10)));
    expect((await observe(runs)).largestRun).toMatchObject({ events: 356, items: { Each: 50 } });
  });

  test('keeps within the calls that the docs state, and finds the longest of 5,000 runs', async () => {
    const runs = Array.from({ length: 5000 }, (_, i) => (i === 2345 ? mapRun(3500, 300 * i + HOUR) : { age: 300 * i + HOUR, seconds: 5 }));
    expect((await observe(runs)).largestRun!.events).toBe(24_506);
    expect(run.aws.callsTo('states:ListExecutions')).toHaveLength(3);
    expect(run.aws.callsTo(HISTORY)).toHaveLength(40 + 25 + 1);
    expect(Object.values(MOST_CALLS).reduce((sum, calls) => sum + calls)).toBe(153);
    expect(run.lines).toEqual(expect.arrayContaining(['  histories: 1 of 1', '  workloads: 1 state machine seen to run']));
  });

  test('does not pass off a part of a history as the whole', async () => {
    run.aws.pageSize = 1;
    const workload = await observe([mapRun(20, DAY)]);
    expect([workload.sampled, workload.largestRun, run.aws.callsTo(HISTORY).length]).toEqual([0, undefined, 101]);
  });

  test('never asks for execution data, and stores no error text or execution name', async () => {
    await observe([new History().task('Work', 1, 2).run(DAY)]);
    expect(run.aws.callsTo(HISTORY).map(({ input }) => input.includeExecutionData)).toEqual([false, false]);
    expect(run.text()).not.toMatch(/SECRET|:execution:/);
  });

  test('waits once half a bucket is used, and then keeps to the rate', () => {
    const waitAt = tokenBucket(3, 2);
    expect([0, 0, 0, 0, 0, 1000].map(waitAt)).toEqual([0, 0, 0, 500, 1000, 500]);
    expect([9000, 9000, 9000, 9000].map(waitAt)).toEqual([0, 0, 0, 500]);
  });

  test('tries a throttled call again', async () => {
    const throttled = ['states:ListExecutions', 'cloudwatch:GetMetricData', 'states:DescribeMapRun'];
    run.aws.refuse = ({ action }) => throttled.includes(action) && run.aws.callsTo(action).length === 1 && THROTTLED;
    expect((await observe([new History().distributedMap('Files', 'run').run(DAY)], { mapRuns: { run: 4 } })).items).toEqual({ Files: 4 });
    expect(missing()).toEqual([]);
  });

  test('passes over an execution that has expired', async () => {
    run.aws.refuse = ({ input }) => input.executionArn?.endsWith(':1') && { status: 400, code: 'ExecutionDoesNotExist' };
    expect(await observe([mapRun(2, DAY), mapRun(9, 2 * DAY)])).toMatchObject({ sampled: 1, items: { Each: 2 } });
    expect(missing()).toEqual([]);
  });
});

describe('a denied call', () => {
  const metrics: Contents['metrics'] = { 'ExecutionsStarted Flow': [[DAY, 6]] };
  const deny = (...actions: string[]) => run.aws.refuse = ({ action }) => actions.includes(action) && DENIED;

  test.each([
    ['cloudwatch:GetMetricData', { startsPerSecond: 0.01667, concurrentExecutions: 1, sampled: 1, items: { Files: 4 } }, null],
    ['states:ListExecutions', { startsPerSecond: 0.1, concurrentExecutions: null, sampled: 0, items: {} }, 0],
    [HISTORY, { startsPerSecond: 0.1, concurrentExecutions: 1, sampled: 0, items: {} }, 0],
    ['states:DescribeMapRun', { startsPerSecond: 0.1, concurrentExecutions: 1, sampled: 1, items: {} }, 0],
  ])('to %s leaves its own figures unknown', async (action, expected, peak) => {
    deny(action);
    const workload = await observe([new History().distributedMap('Files', 'run').run(DAY)], { mapRuns: { run: 4 }, metrics });
    expect(workload).toEqual(expect.objectContaining(expected));
    expect(run.region().workloads!.peakDmlQueries).toBe(peak);
    expect(missing()).toEqual([expect.stringContaining(`${action} was denied`)]);
  });

  test("to states:ListStateMachines leaves Athena's peak known", async () => {
    deny('states:ListStateMachines');
    await run.sync({ workloads: true });
    expect(run.region()).toMatchObject({ stateMachines: null, workloads: { peakDmlQueries: 0, stateMachines: {} } });
  });

  test.each(['states:ListStateMachines', 'states:ListExecutions'])('to %s and to the metrics leaves all unknown', async (action) => {
    deny(action, 'cloudwatch:GetMetricData');
    await run.sync({ workloads: true });
    expect(run.region().workloads).toBeNull();
  });
});

test('a sync without --workloads makes none of their calls, and keeps what the file has', async () => {
  await observe([mapRun(2, DAY)]);
  const { workloads } = run.region();
  run.aws.calls = [];
  run.aws.contents.activities = ['new'];
  await run.sync();
  expect(run.region()).toMatchObject({ workloads, activities: ['new'] });
  expect(run.aws.calls.filter(({ action }) => /Execution|Metric/.test(action))).toEqual([]);
});

test('an outage does not erase the workloads', async () => {
  await observe([mapRun(2, DAY)]);
  const before = run.text();
  run.aws.refuse = ({ action }) => action === HISTORY && { status: 500 };
  await expect(run.sync({ workloads: true, maxAttempts: 1 })).rejects.toThrow('would lose its histories');
  expect(run.text()).toBe(before);
});
