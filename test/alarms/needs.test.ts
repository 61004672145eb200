import { Duration, NestedStack, Stack } from 'aws-cdk-lib';
import * as athena from 'aws-cdk-lib/aws-athena';
import * as events from 'aws-cdk-lib/aws-events';
import * as targets from 'aws-cdk-lib/aws-events-targets';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { alarmsOf, bodyOf, distributedMapOf, idsOf, machine, mapOf, query } from './support';
import { AlarmCoverage, GuardedStateMachine, QuotaAlarms, QuotaGuard, StateMachineAlias } from '../../src';
import { JsonObject } from '../../src/util/json';
import { IRELAND, newStack, passing, STOCKHOLM } from '../constructs/support';
import { pollingLoop, state as asl } from '../support/templates';

const EXPRESS = { stateMachineType: sfn.StateMachineType.EXPRESS };
const PASS = { Type: 'Pass' };
const DML = 'QuotaGuardActiveDmlQueries';
const call = (api: string): JsonObject => ({ Type: 'Task', Resource: `arn:aws:states:::aws-sdk:${api}`, Parameters: {} });

/** A stack in a Region with the lowest quotas, under QuotaAlarms. */
function watched(build: (stack: Stack) => unknown, env = STOCKHOLM, alarmCoverage?: AlarmCoverage): Stack {
  const stack = newStack(env);
  QuotaAlarms.apply(stack.node.root, { alarmCoverage });
  build(stack);
  return stack;
}

// These apps are near their quotas on purpose.
beforeAll(() => void jest.spyOn(console, 'error').mockImplementation());

test('quiet plain resources get none', () => {
  expect(idsOf(watched((stack) => {
    machine(stack, query());
    machine(stack, PASS, undefined, EXPRESS, 'Fast');
    new athena.CfnWorkGroup(stack, 'Plain', { name: 'plain', workGroupConfiguration: { publishCloudWatchMetricsEnabled: true } });
  }))).toEqual([]);
});

test('without apply, a busy plain state machine gets none', () => {
  const stack = newStack(STOCKHOLM);
  machine(stack, mapOf(query(), 15));
  new GuardedStateMachine(stack, 'Guarded', { definitionBody: passing(stack) });
  expect(idsOf(stack)).toEqual(['GuardedExecutionThrottledAlarm']);
});

describe('active queries', () => {
  test.each([['SELECT 1', DML], ['DROP TABLE t', 'QuotaGuardActiveDdlQueries']])('%s is alarmed from half of the quota', (sql, id) => {
    expect(idsOf(watched((stack) => machine(stack, mapOf(query(sql), 9))))).toEqual([]);
    expect(idsOf(watched((stack) => machine(stack, mapOf(query(sql), 10))))).toEqual([id]);
  });

  test('the description says why, and what to do', () => {
    expect(alarmsOf(watched((stack) => machine(stack, mapOf(query(), 10))))[DML].AlarmDescription).toBe(
      'Active DML queries in this account and Region reached 80% of the quota; Athena rejects the queries past it. '
      + 'Lower MaxConcurrency, spread the schedules, or raise "Active DML queries" in Service Quotas. '
      + 'Added because active DML queries can reach 10 in 111122223333/eu-north-1, against a quota of 20.');
  });

  test("follow the Region's quota, and a raised one", () => {
    expect(idsOf(watched((stack) => machine(stack, mapOf(query(), 10)), IRELAND))).toEqual([]);
    const stack = watched((scope) => machine(scope, mapOf(query(), 10)));
    QuotaGuard.apply(stack.node.root, { quotas: [{ id: 'athena.active-dml-queries', value: 21 }] });
    expect(idsOf(stack)).toEqual([]);
  });

  test('add up over stacks and nested stacks', () => {
    const stack = watched((scope) => {
      machine(new NestedStack(scope, 'Inner'), mapOf(query(), 5));
      machine(new Stack(scope.node.root, 'Other', { env: STOCKHOLM }), mapOf(query(), 5));
    });
    expect(idsOf(stack)).toEqual([DML]);
  });

  test('count the executions that a schedule overlaps', () => {
    expect(idsOf(watched((stack) => {
      const flow = machine(stack, query(), { taskSeconds: { Step: 600 } });
      new events.Rule(stack, 'Often', { schedule: events.Schedule.rate(Duration.minutes(1)), targets: [new targets.SfnStateMachine(flow)] });
    }))).toEqual([DML]);
  });

  test.each([[true, ['PlainQueryQueueTimeAlarm', DML]], [false, [DML]]])('alarm the queue of a plain workgroup if it publishes metrics: %s', (metrics, ids) => {
    expect(idsOf(watched((stack) => {
      const workGroupConfiguration = { publishCloudWatchMetricsEnabled: metrics };
      machine(stack, mapOf(query('SELECT 1', new athena.CfnWorkGroup(stack, 'Plain', { name: 'plain', workGroupConfiguration }).ref), 10));
    }))).toEqual(ids);
  });
});

describe('rates', () => {
  test("an Athena API is held against the catalogue's rate", () => {
    const stack = watched((scope) => machine(scope, call('athena:getQueryExecution'), { startsPerSecond: 50 }));
    expect(alarmsOf(stack)).toEqual({ QuotaGuardCallCountGetQueryExecution: expect.objectContaining({ Period: 60, Threshold: 100 * 60 * 0.8 }) });
  });

  test('the share kept for outside callers makes an alarm likelier, and not its threshold lower', () => {
    const stack = watched((scope) => machine(scope, call('athena:getQueryExecution'), { startsPerSecond: 25 }));
    QuotaGuard.apply(stack.node.root, { reservedShares: [{ id: 'athena.get-query-execution-rate', share: 0.5 }] });
    expect(alarmsOf(stack).QuotaGuardCallCountGetQueryExecution.Threshold).toBe(100 * 60 * 0.8);
  });

  test('starts are alarmed from half of the rate, except those of Express, which have no known metric', () => {
    expect(idsOf(watched((stack) => machine(stack, PASS, { startsPerSecond: 74 })))).toEqual([]);
    expect(idsOf(watched((stack) => machine(stack, PASS, { startsPerSecond: 75 })))).toEqual(['QuotaGuardThrottledEventsStartExecution']);
    expect(idsOf(watched((stack) => machine(stack, PASS, { startsPerSecond: 5000 }, EXPRESS)))).toEqual([]);
  });

  test('transitions alarm the account, the state machine and the children of a labelled Map', () => {
    const alarms = alarmsOf(watched((stack) => machine(stack, distributedMapOf(mapOf(PASS, 0), { Label: 'Files' }), { items: { Step: 10_000, Child: 40 } })));
    expect(Object.keys(alarms).sort()).toEqual(['FlowExecutionThrottledAlarm', 'FlowExecutionThrottledFilesAlarm', 'QuotaGuardThrottledEventsStateTransition']);
    expect(alarms.FlowExecutionThrottledFilesAlarm.Dimensions).toEqual([{ Name: 'StateMachineArn', Value: '<Flow>/Files' }]);
  });
});

test('open executions and Map Runs are alarmed from half of their quotas', () => {
  const open = (concurrentExecutions: number) =>
    idsOf(watched((stack) => machine(stack, distributedMapOf(PASS, { MaxConcurrency: 999 }), { concurrentExecutions }))).filter((id) => id.includes('Open'));
  expect(open(499)).toEqual([]);
  expect(open(500)).toEqual(['QuotaGuardOpenExecutions', 'QuotaGuardOpenMapRuns']);
});

describe('guarded state machines', () => {
  const guarded = (state: JsonObject, props = {}) => new GuardedStateMachine(newStack(STOCKHOLM), 'Flow', { definitionBody: bodyOf(state), ...props });

  test('Standard is alarmed on throttling, and Express on timeouts', () => {
    expect(idsOf(guarded(PASS).stack)).toEqual(['FlowExecutionThrottledAlarm']);
    expect(idsOf(guarded(PASS, EXPRESS).stack)).toEqual(['FlowExecutionsTimedOutAlarm']);
  });

  test('get what the analysis calls for without apply', () => {
    expect(idsOf(guarded(mapOf(query(), 10)).stack)).toEqual(['FlowExecutionThrottledAlarm', DML]);
  });

  test.each<[JsonObject, string, string[]]>([
    [{ Label: 'Files' }, 'STANDARD', ['FlowExecutionThrottledFilesAlarm']], [{ Label: 'Files' }, 'EXPRESS', []], [{}, 'STANDARD', []],
  ])('the children of a Map with %p and type %s get %p', (label, type, ids) => {
    expect(idsOf(guarded(distributedMapOf(PASS, { ...label, MaxConcurrency: 2 }, type)).stack)).toEqual(['FlowExecutionThrottledAlarm', ...ids]);
  });

  test.each([[undefined, true], [2, false]])('an Express poll of a query that is declared to take %s s is alarmed on its time: %s', (seconds, isAlarmed) => {
    const asking = pollingLoop(1, asl.task('athena:getQueryExecution', { 'QueryExecutionId.$': '$.QueryExecutionId' }));
    const Start = { ...asl.task('athena:startQueryExecution', { QueryString: 'SELECT 1' }), Next: asking.StartAt };
    const definitionBody = sfn.DefinitionBody.fromString(JSON.stringify({ StartAt: 'Start', States: { Start, ...asking.States as JsonObject } }));
    const stack = newStack(STOCKHOLM);
    new GuardedStateMachine(stack, 'Flow', { definitionBody, ...EXPRESS, workload: seconds ? { taskSeconds: { Start: seconds } } : undefined });
    expect(idsOf(stack).includes('FlowExecutionTimeAlarm')).toBe(isAlarmed);
  });

  test('an Express run that nears its limit is alarmed on its time', () => {
    const waiting = (Seconds: number, props = {}) => alarmsOf(guarded({ Type: 'Wait', Seconds }, { ...EXPRESS, ...props }).stack).FlowExecutionTimeAlarm;
    expect(waiting(149)).toBeUndefined();
    expect(waiting(150)).toMatchObject({ Threshold: 240_000 });
    expect(waiting(150, { timeout: Duration.seconds(200) })).toMatchObject({ Threshold: 160_000 });
  });

  test('retained versions bring VersionCount', () => {
    expect(idsOf(guarded(PASS).addAlias('live').stack)).toEqual(['FlowExecutionThrottledAlarm']);
    expect(alarmsOf(guarded(PASS, { retainVersions: true }).stack).FlowVersionCountAlarm).toMatchObject({ Threshold: 800 });
  });

  test.each([[49, undefined], [50, 80]])('%d aliases give AliasCount the threshold %p', (count, threshold) => {
    const flow = guarded(PASS);
    for (let index = 0; index < count; index++) {
      new StateMachineAlias(flow.stack, `Alias${index}`, { aliasName: `a${index}`, stateMachine: flow, version: flow.currentVersion });
    }
    expect(alarmsOf(flow.stack).FlowAliasCountAlarm?.Threshold).toBe(threshold);
  });
});

test('ALL alarms each quota that is used, however little', () => {
  expect(idsOf(watched((stack) => machine(stack, query()), IRELAND, AlarmCoverage.ALL))).toEqual([
    'FlowExecutionThrottledAlarm', DML, 'QuotaGuardCallCountStartQueryExecution', 'QuotaGuardOpenExecutions',
    'QuotaGuardThrottledEventsStartExecution', 'QuotaGuardThrottledEventsStateTransition',
  ]);
});
