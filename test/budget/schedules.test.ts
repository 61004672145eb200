import { active, check, daily, each, fanOut, retriedQuery, RISK, schedule, single, taking } from './support';
import { JsonObject } from '../../src/util/json';
import { findingOf, numbered, range, resource, rulesOf, sequence, state, stateMachine } from '../support/templates';

const lasting = (queries: number, seconds: number) => fanOut(queries, retriedQuery(), taking(seconds));
const timingOut = (queries: number, TimeoutSeconds: number) => fanOut(queries, retriedQuery(), {}, { TimeoutSeconds });
/** `Sales` starts at 03:00, and `Stock`, of nine queries, at `time`. */
const pair = (Sales: JsonObject, time: string) => ({ Sales, Early: daily('03:00', 'Sales'), Stock: lasting(9, 300), Late: daily(time, 'Stock') });

test.each([[15, []], [16, ['near-limit']], [20, ['near-limit']], [21, [RISK]]])('%d rules that start one query in the same minute', (count, rules) => {
  const report = check({ Flow: single(retriedQuery(), taking(5)), ...numbered('Shop', count, () => daily('04:15', 'Flow')) });
  expect(rulesOf(report)).toEqual(rules);
  expect(report.unchecked).toEqual([]);
});

test('rules that start one state machine together are told to spread', () => {
  const { fix } = findingOf(check({ Flow: single(retriedQuery(), taking(5)), ...numbered('Shop', 21, () => daily('04:15', 'Flow')) }), RISK);
  expect(fix).toMatch(/^Spread the schedules of Flow, until it has 15 executions at once/);
});

test('the finding names who meets, and when', () => {
  const { message, observed, limit, logicalId } = findingOf(check(pair(lasting(12, 1500), '03:20')), RISK);
  expect({ observed, limit, logicalId }).toEqual({ observed: 21, limit: 20, logicalId: 'Sales' });
  expect(message).toContain('Sales (12) and Stock (9) at 03:20 UTC');
});

describe('runs are kept apart', () => {
  test.each([[1200, 12], [1201, 21]])('by a declared time: %d s before a start 20 minutes later', (seconds, queries) => {
    expect(active(pair(lasting(12, seconds), '03:20'))).toBe(queries);
  });

  test.each([[7200, 12], [7201, 21]])('by a timeout: %d s before a start two hours later', (seconds, queries) => {
    expect(active(pair(timingOut(12, seconds), '05:00'))).toBe(queries);
  });

  test.each([[600, 12], [601, 21]])("by a task's own timeout: %d s before a start ten minutes later", (TimeoutSeconds, queries) => {
    const Sales = fanOut(12, state.query({}, { TimeoutSeconds }));
    expect(active(pair(Sales, '03:10'))).toBe(queries);
  });

  test('by nothing, where a query has no declared time and no timeout', () => {
    expect(active(pair(fanOut(12), '15:00'))).toBe(21);
    expect(findingOf(check(pair(fanOut(12), '15:00')), RISK).message).toContain('Sales may still be running at any hour, since it has no timeout');
  });

  test('by nothing, where a Map has no size, however short its queries', () => {
    const Sales = stateMachine(sequence({ Each: each(retriedQuery(), { MaxConcurrency: 12 }) }), taking(1));
    expect(active(pair(Sales, '15:00'))).toBe(21);
  });

  test.each([['03:55', 12], ['03:56', 21], ['04:09', 21], ['04:10', 12]])('by phases: queries from 04:00 to 04:10, and five minutes from %s', (time, queries) => {
    const Sales = stateMachine(sequence({ Settle: state.wait(3600), Each: each(retriedQuery()) }), { Items: { Each: 12 }, ...taking(600) });
    expect(active(pair(Sales, time))).toBe(queries);
  });

  test.each([['03:29', 21], ['03:30', 12]])('by the rounds of a narrow Map: three of ten minutes, and a start at %s', (time, queries) => {
    const Sales = stateMachine(sequence({ Each: each(retriedQuery(), { MaxConcurrency: 12 }) }), { Items: { Each: 36 }, ...taking(600) });
    expect(active(pair(Sales, time))).toBe(queries);
  });

  test.each([['SAT', 12], ['FRI', 21]])('by weekdays: Friday and %s', (day, queries) => {
    const weekly = { Early: schedule('cron(0 3 ? * FRI *)', 'Sales'), Late: schedule(`cron(0 3 ? * ${day} *)`, 'Stock') };
    expect(active({ ...pair(lasting(12, 600), '03:00'), ...weekly })).toBe(queries);
  });

  test.each([['IsTest', 12], ['IsProd', 21]])('by conditions on the rules: IsProd and %s', (Condition, queries) => {
    const { Early, Late, ...machines } = pair(lasting(12, 600), '03:00');
    expect(active({ ...machines, Early: { ...Early, Condition: 'IsProd' }, Late: { ...Late, Condition } })).toBe(queries);
  });

  test.each([['IsTest', 12], ['IsProd', 21]])('by conditions on state machines that have no starter: IsProd and %s', (Condition, queries) => {
    expect(active({ Sales: { ...fanOut(12), Condition: 'IsProd' }, Stock: { ...fanOut(9), Condition } })).toBe(queries);
  });

  test.each([[10, 12], [11, 21]])('less a flexible window: ten minutes of work, a window of %d, and a start 20 minutes later', (minutes, queries) => {
    const Early = resource('Scheduler::Schedule', {
      ScheduleExpression: 'cron(0 3 * * ? *)',
      FlexibleTimeWindow: { Mode: 'FLEXIBLE', MaximumWindowInMinutes: minutes },
      Target: { Arn: { Ref: 'Sales' } },
    });
    expect(active({ ...pair(lasting(12, 600), '03:20'), Early })).toBe(queries);
  });
});

test('a state machine with no starter may meet any schedule', () => {
  expect(active({ ...pair(lasting(12, 60), '15:00'), ByHand: fanOut(4) })).toBe(16);
});

test.each([[300, 7], [301, 14], [601, 21]])('runs of %d s every five minutes overlap each other', (seconds, queries) => {
  expect(active({ Flow: lasting(7, seconds), Timer: schedule('rate(5 minutes)', 'Flow') })).toBe(queries);
});

test('phases that follow each other do not add up, whatever fraction of a second they last', () => {
  const Each = each(retriedQuery(), { MaxConcurrency: 7 });
  const workload = (seconds: number) => ({ Items: { Each: 7 }, TaskSeconds: { Before: seconds, Work: 0.1, After: 0.1 } });
  const definition = sequence({ Before: state.lambda(), Each, After: retriedQuery() });
  const peaks = range(30, (tenths) => active({ Flow: stateMachine(definition, workload((tenths + 1) / 10)), Timer: daily('03:00', 'Flow') }));
  expect(new Set(peaks)).toEqual(new Set([7]));
});

test('a declared start rate stands in for the schedules', () => {
  const Flow = single(retriedQuery(), { ...taking(40), StartsPerSecond: 0.25 });
  expect(active({ Flow, ...numbered('Shop', 30, () => daily('04:15', 'Flow')) })).toBe(10);
});

test('a disabled rule brings no load', () => {
  const Off = resource('Events::Rule', { ScheduleExpression: 'cron(0 3 * * ? *)', State: 'DISABLED', Targets: [{ Arn: { Ref: 'Flow' } }] });
  expect(active({ Flow: lasting(12, 600), On: daily('03:00', 'Flow'), Off })).toBe(12);
});

test.each([[12, 14], [21, 21]])('a state machine of %d queries whose only rule is disabled stands alone', (queries, peak) => {
  const Off = resource('Events::Rule', { ScheduleExpression: 'cron(0 3 * * ? *)', State: 'DISABLED', Targets: [{ Arn: { Ref: 'Old' } }] });
  expect(active({ Old: lasting(queries, 600), Off, New: lasting(14, 600), On: daily('03:00', 'New') })).toBe(peak);
});

test('DDL and DML are added up apart', () => {
  const report = check({ ...pair(fanOut(12, retriedQuery('ALTER TABLE t ADD PARTITION (d = 1)'), taking(600)), '03:00') });
  expect(report.findings).toEqual([]);
  expect(report.usage.filter(({ quota }) => quota.startsWith('athena.active')).map(({ used }) => used)).toEqual([12, 9]);
});

describe("a rule's input", () => {
  const Flow = stateMachine(sequence({ Each: each(retriedQuery(), { ItemsPath: '$.shops' }) }), taking(60));
  const shops = (count: number) => ({ shops: new Array(count).fill('shop') });

  test('sizes the Map of its own start', () => {
    expect(active({ Flow, Few: daily('03:00', 'Flow', shops(3)), Many: daily('09:00', 'Flow', shops(11)) })).toBe(11);
    expect(active({ Flow, Few: daily('03:00', 'Flow', shops(3)), Many: daily('03:00', 'Flow', shops(11)) })).toBe(14);
  });

  test.each([[20, 'near-limit'], [21, 'athena-active-queries']])('is literal, so %d queries with no retry give %s', (count, rule) => {
    const bare = stateMachine(sequence({ Each: each(state.query(), { ItemsPath: '$.shops' }) }));
    expect(rulesOf(check({ Flow: bare, Night: daily('03:00', 'Flow', shops(count)) })).filter((id) => id !== 'throttle-retry-missing')).toEqual([rule]);
  });

  test.each<[string, JsonObject, number]>([
    ['no timeout', {}, 14],
    ['a timeout past the later start', { TimeoutSeconds: 1801 }, 14],
    ['a timeout before it', { TimeoutSeconds: 1800 }, 11],
  ])('makes jobs that may meet, with no declared time and %s', (_, fields, queries) => {
    const untimed = stateMachine(sequence({ Each: each(retriedQuery(), { ItemsPath: '$.shops' }) }, fields));
    expect(active({ Flow: untimed, Few: daily('03:00', 'Flow', shops(3)), Many: daily('03:30', 'Flow', shops(11)) })).toBe(queries);
    expect(active({ Flow: untimed, Early: daily('03:00', 'Flow', shops(11)), Late: daily('03:30', 'Flow', shops(11)) })).toBe(11);
  });

  test('makes jobs that are told to get a timeout, since no hour keeps them apart', () => {
    const untimed = stateMachine(sequence({ Each: each(retriedQuery(), { ItemsPath: '$.shops' }) }));
    const Wide = stateMachine(sequence({ Both: state.parallel(...range(12, (index) => sequence({ [`Query${index}`]: retriedQuery() }))) }));
    const fixOf = (machine: JsonObject) => findingOf(check({ Flow: machine, Early: daily('03:00', 'Flow', shops(12)), Late: daily('15:00', 'Flow', shops(11)) }), RISK).fix;
    expect([fixOf(untimed), fixOf(Wide)]).toEqual([expect.stringMatching(/^Set MaxConcurrency/), expect.stringMatching(/^Set a timeout and spread/)]);
  });

  test('makes no jobs meet whose rules exclude each other', () => {
    const untimed = stateMachine(sequence({ Each: each(retriedQuery(), { ItemsPath: '$.shops' }) }));
    const under = (Condition: string, count: number) => ({ ...daily('03:00', 'Flow', shops(count)), Condition });
    expect(active({ Flow: untimed, Few: under('IsTest', 3), Many: under('IsProd', 11) })).toBe(11);
  });

  test.each([[999, []], [1000, ['value-range']]])('bounds States.ArrayRange: up to %d gives %j', (last, rules) => {
    const Count = state.pass({ Parameters: { 'minutes.$': 'States.ArrayRange(0, $.last, 1)' } });
    const counting = stateMachine(sequence({ Count, Each: each(state.pass(), { ItemsPath: '$.minutes', MaxConcurrency: 1 }) }));
    const report = check({ Flow: counting, Night: daily('03:00', 'Flow', { last }), Noon: daily('12:00', 'Flow', { last: 5 }) });
    expect(rulesOf(report)).toEqual(rules);
  });

  test('reaches a child', () => {
    const Parent = single(state.task('states:startExecution.sync:2', { 'StateMachineArn': { Ref: 'Flow' }, 'Input.$': '$.job' }));
    expect(active({ Flow, Parent, Night: daily('03:00', 'Parent', { job: shops(6) }) })).toBe(6);
  });

  test('decides a Choice', () => {
    const Which = { Type: 'Choice', Choices: [{ Variable: '$.full', BooleanEquals: true, Next: 'Each' }], Default: 'One' };
    const States = { Which, Each: { ...each(retriedQuery(), { MaxConcurrency: 14 }), End: true }, One: { ...retriedQuery(), End: true } };
    const given = (full: boolean) => active({ Flow: stateMachine({ StartAt: 'Which', States }), Night: daily('03:00', 'Flow', { full }) });
    expect([given(false), given(true)]).toEqual([1, 14]);
  });

  test('tells DDL from DML', () => {
    const byInput = single(state.task('athena:startQueryExecution.sync', { 'QueryString.$': '$.sql', 'WorkGroup': 'outside' }));
    const given = (sql: string) => check({ Flow: byInput, Night: daily('03:00', 'Flow', { sql }) }).workflows[0];
    expect(given('MSCK REPAIR TABLE t')).toMatchObject({ peakDdlQueries: 1, peakDmlQueries: 0 });
    expect(given('SELECT 1')).toMatchObject({ peakDdlQueries: 0, peakDmlQueries: 1 });
  });
});

test.each([[12, 12], [30, 30], [0, 40]])('a MaxConcurrency of %d or 2, by a condition, runs %d wide', (width, queries) => {
  const Each = each(retriedQuery(), { MaxConcurrency: { 'Fn::If': ['IsProd', width, 2] } });
  expect(active({ Flow: stateMachine(sequence({ Each })) })).toBe(queries);
});

describe('the value behind MaxConcurrencyPath', () => {
  const definition = sequence({ Each: each(retriedQuery(), { MaxConcurrencyPath: '$.width' }) });

  test("is the service's cap until something tells", () => {
    expect(active({ Flow: stateMachine(definition) })).toBe(40);
  });

  test.each([[20, 'near-limit'], [21, RISK]])('can be declared: %d gives %s', (width, rule) => {
    expect(check({ Flow: stateMachine(definition, { MaxConcurrency: { Each: width } }) }).findings).toMatchObject([{ rule, observed: width }]);
  });

  test('can be declared for a JSONata expression', () => {
    const Work = { Type: 'Task', Resource: 'arn:aws:states:::athena:startQueryExecution.sync', Arguments: { QueryString: 'SELECT 1' } };
    const Each = { Type: 'Map', MaxConcurrency: '{% $states.input.width %}', ItemProcessor: sequence({ Work }) };
    expect(active({ Flow: stateMachine(sequence({ Each }, { QueryLanguage: 'JSONata' }), { MaxConcurrency: { Each: 6 } }) })).toBe(6);
  });

  test("is followed from a rule's input", () => {
    expect(active({ Flow: stateMachine(definition), Night: daily('03:00', 'Flow', { width: 7 }) })).toBe(7);
  });
});
