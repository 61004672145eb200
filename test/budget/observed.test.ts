/** What `sync --workloads` saw, as the budget uses it. */
import { check, daily, DDL, each, fanOut, onEvent, REGION, restApi, retriedQuery, RISK, rowOf, single, STARTS_FLOW, taking } from './support';
import { ObservedWorkload, ObservedWorkloads, RegionSnapshot } from '../../src/quotas/snapshot';
import { asObject, JsonObject } from '../../src/util/json';
import { ACCOUNT, expressMachine, findingOf, rulesOf, sequence, state, stateMachine } from '../support/templates';

const NOTHING: ObservedWorkload = { startsPerSecond: 1 / 60, concurrentExecutions: 1, longestSeconds: 60, sampled: 5, taskSeconds: {}, items: {} };

/** Checks a stack whose `Flow` is deployed, and was seen to do `seen`. */
function checkSeen(resources: JsonObject, seen: Partial<ObservedWorkload> | null, account: Partial<ObservedWorkloads> = {}, region = REGION,
  stacks: RegionSnapshot['stacks'] = { Stack0: { Flow: 'Flow-x1' } }) {
  const syncedAt = new Date().toISOString();
  const workloads = {
    from: '2026-10-27T00:00:00.000Z',
    to: '2026-12-01T00:00:00.000Z',
    peakDmlQueries: null,
    peakDdlQueries: null,
    stateMachines: { 'Flow-x1': seen && { ...NOTHING, ...seen } },
    ...account,
  };
  const deployed = { stateMachines: { 'Flow-x1': { versions: 0, aliases: [] } }, stacks };
  const regions = { [region]: { syncedAt, quotas: {}, workGroups: {}, activities: [], glueDatabases: [], ...deployed, workloads } };
  return check(resources, { snapshot: { version: 1, accounts: { [ACCOUNT]: { syncedAt, quotas: {}, buckets: [], regions } } } });
}

const unsized = (work: JsonObject, workload?: JsonObject) => stateMachine(sequence({ Each: each(work) }), workload);

describe('observed figures fill in', () => {
  test.each([[15, []], [20, ['near-limit']], [21, [RISK]]])('the items of a Map: %d give %j', (Each, rules) => {
    expect(rulesOf(checkSeen({ Flow: unsized(retriedQuery()) }, { items: { Each } }))).toEqual(rules);
  });

  test.each([[20, 'near-limit'], [21, RISK]])('the executions behind unknown load: %d give %s', (concurrentExecutions, rule) => {
    const report = checkSeen({ Flow: single(), Orders: onEvent('Flow') }, { concurrentExecutions });
    expect(report.findings).toMatchObject([{ rule, observed: concurrentExecutions }]);
    expect(report.unchecked).toEqual([]);
  });

  test('the start rate, where executions cannot be listed', () => {
    const seen = { concurrentExecutions: null, startsPerSecond: 0.5, taskSeconds: { Work: 24 } };
    expect(rowOf(checkSeen({ Flow: single(), Orders: onEvent('Flow') }, seen))!.used).toBe(12);
  });

  test.each([[1200, 12], [1201, 21]])('the time of a task, which keeps schedules apart: %d s', (Work, queries) => {
    const resources = { Flow: fanOut(12), Early: daily('03:00', 'Flow'), Stock: fanOut(9, retriedQuery(), taking(60)), Late: daily('03:20', 'Stock') };
    expect(rowOf(checkSeen(resources, { taskSeconds: { Work } }))!.used).toBe(queries);
  });

  test('and the finding says what was seen, and when', () => {
    const { message } = findingOf(checkSeen({ Flow: unsized(retriedQuery()) }, { items: { Each: 33 } }), RISK);
    expect(message).toMatch(/33 items in 'Each'.*2026-12-01/);
  });
});

describe('observed figures give a warning where declared ones give an error', () => {
  test('on active queries', () => {
    expect(rulesOf(check({ Flow: unsized(state.query(), { Items: { Each: 21 } }) }))).toEqual(['athena-active-queries']);
    const report = checkSeen({ Flow: unsized(state.query()) }, { items: { Each: 21 }, concurrentExecutions: 3 });
    expect(rulesOf(report)).toContain(RISK);
    expect(report.summary.errors).toBe(0);
  });

  // 2 + 4 + 7 events an item: 3,570 items make 24,996, and one more 25,003.
  test.each([[3570, 'near-limit'], [3571, 'history-events-risk']])('on the history: %d items give %s', (Each, rule) => {
    const work = state.lambda({ ResultSelector: {} });
    expect(rulesOf(checkSeen({ Flow: unsized(work) }, { items: { Each } }))).toEqual([rule]);
  });

  test.each([[300, 'near-limit'], [301, 'execution-time-risk']])('on the time of Express: %d s give %s', (Work, rule) => {
    expect(rulesOf(checkSeen({ Flow: expressMachine(sequence({ Work: state.lambda() })) }, { taskSeconds: { Work } }))).toEqual([rule]);
  });
});

describe('observed figures are not used', () => {
  test('for a state that has been renamed', () => {
    const report = checkSeen({ Flow: unsized(retriedQuery()) }, { items: { EachShop: 3 }, taskSeconds: { Query: 5 } });
    expect(report.findings).toMatchObject([{ rule: RISK, observed: 40 }]);
  });

  test('for a name that is now a state of another type', () => {
    expect(checkSeen({ Flow: single() }, { items: { Work: 5000 } }).findings).toEqual([]);
  });

  test('where the definition has a literal', () => {
    const Flow = stateMachine(sequence({ Shops: state.pass({ Result: [1, 2, 3] }), Each: each(retriedQuery()) }));
    expect(rowOf(checkSeen({ Flow }, { items: { Each: 33 } }))!.used).toBe(3);
  });

  test('from another Region', () => {
    expect(rowOf(checkSeen({ Flow: unsized(retriedQuery()) }, { items: { Each: 3 } }, {}, 'eu-west-3'))!.used).toBe(40);
  });

  test('where they could not be read', () => {
    expect(rowOf(checkSeen({ Flow: single(), Orders: onEvent('Flow') }, null))!.unknown).toEqual(['Flow']);
  });

  test('to multiply a schedule', () => {
    expect(rowOf(checkSeen({ Flow: fanOut(4), Night: daily('03:00', 'Flow') }, { taskSeconds: { Work: 1500 } }))!.used).toBe(4);
  });
});

describe('a starter may be newer than what was observed', () => {
  test("so an API's throttle still counts, unless more was seen", () => {
    const resources = { Flow: single(retriedQuery(), taking(10)), ...restApi(STARTS_FLOW, [3, 3]) };
    expect([1, 31].map((concurrentExecutions) => rowOf(checkSeen(resources, { concurrentExecutions }))!.used)).toEqual([30, 31]);
  });

  test('so queries that events start still need a retry', () => {
    expect(rulesOf(checkSeen({ Flow: single(state.query()), Orders: onEvent('Flow') }, {}))).toEqual(['throttle-retry-missing']);
  });
});

test('a state machine whose generated name the snapshot does not tell is unchecked', () => {
  expect(checkSeen({ Flow: single() }, {}, {}, REGION, null).unchecked).toMatchObject([{ logicalId: 'Flow', reason: expect.stringMatching(/has seen of it/) }]);
});

describe('workload-exceeded', () => {
  const exceeded = (workload: JsonObject, seen: Partial<ObservedWorkload>) =>
    checkSeen({ Flow: unsized(state.lambda(), workload) }, seen).findings.filter(({ rule }) => rule === 'workload-exceeded');

  test.each<[JsonObject, (figure: number) => Partial<ObservedWorkload>, string | undefined]>([
    [{ Items: { Each: 8 } }, (Each) => ({ items: { Each } }), 'Each'],
    [{ TaskSeconds: { Work: 8 } }, (Work) => ({ taskSeconds: { Work } }), 'Work'],
    [{ ConcurrentExecutions: 8 }, (concurrentExecutions) => ({ concurrentExecutions }), undefined],
    [{ StartsPerSecond: 8 }, (startsPerSecond) => ({ startsPerSecond }), undefined],
  ])('%j holds at 8, and not at 9', (workload, seeing, name) => {
    expect(exceeded(workload, seeing(8))).toEqual([]);
    const found = exceeded(workload, seeing(9));
    expect(found).toMatchObject([{ severity: 'warning', observed: 9, fix: expect.stringContaining(Object.keys(asObject(workload))[0]) }]);
    expect(found[0].state).toBe(name);
  });

  test('one start in the busiest minute passes no declared rate, and two do', () => {
    expect([1, 2].map((starts) => exceeded({ StartsPerSecond: 0.001 }, { startsPerSecond: starts / 60 }).length)).toEqual([0, 1]);
  });

  test('the declared figure is still the one that is used', () => {
    expect(rowOf(checkSeen({ Flow: fanOut(4) }, { items: { Each: 33 } }))!.used).toBe(4);
  });

  test("a child is not blamed for its parent's starts", () => {
    const Parent = fanOut(5, state.task('states:startExecution.sync:2', { StateMachineArn: { Ref: 'Flow' } }));
    expect(checkSeen({ Parent, Flow: single(state.lambda(), { ConcurrentExecutions: 1 }) }, { concurrentExecutions: 6 }).findings).toEqual([]);
  });
});

describe("the account's peak", () => {
  test.each([[15, []], [20, ['near-limit']], [21, [RISK]]])('of %d queries gives %j', (peakDmlQueries, rules) => {
    const report = checkSeen({ Flow: single() }, {}, { peakDmlQueries });
    expect(rulesOf(report)).toEqual(rules);
    expect(rowOf(report)!.used).toBe(peakDmlQueries);
  });

  test('does not lower the estimate, nor add to it', () => {
    expect(rowOf(checkSeen({ Flow: fanOut(9) }, {}, { peakDmlQueries: 8 }))!.used).toBe(9);
  });

  test('of DDL stands apart', () => {
    const report = checkSeen({ Flow: single(), Repair: single(retriedQuery('MSCK REPAIR TABLE t')) }, {}, { peakDmlQueries: 2, peakDdlQueries: 13 });
    expect([rowOf(report)!.used, rowOf(report, DDL)!.used]).toEqual([2, 13]);
  });

  test('is no finding on an app that runs no query', () => {
    expect(checkSeen({ Flow: single(state.lambda()) }, {}, { peakDmlQueries: 50 }).findings).toEqual([]);
  });
});
