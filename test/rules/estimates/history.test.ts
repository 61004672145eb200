import fc from 'fast-check';
import { JsonObject } from '../../../src/util/json';
import { findingOf, numbered, pollingLoop, rulesOf, sequence, state } from '../../support/templates';
import { check, countedLoop, either, figureIn, ONE_TASK, parameter, retry } from '../../workflow/support';

const RISK = 'history-events-risk';
const EACH = sequence({ Each: state.map(ONE_TASK) });
const found = (definition: JsonObject, workload?: JsonObject) => rulesOf(check(definition, workload)).filter((rule) => rule.startsWith('history'));
const suffixed = (graph: JsonObject, suffix: string): JsonObject =>
  JSON.parse(JSON.stringify(graph).replace(/"(Ask|IsReady|Sleep|Ready)"/g, `"$1${suffix}"`));

test('25,000 events fit, and one more is an error', () => {
  const padded = (last: JsonObject) => sequence({ Each: state.map(ONE_TASK), A: state.pass(), B: state.pass(), ...last });
  expect(found(padded({}), { Items: { Each: 3570 } })).toEqual([]);
  const report = check(padded({ C: state.pass(), D: state.wait(1), E: state.pass(), F: state.pass() }), { Items: { Each: 3569 } });
  expect(findingOf(report, 'history-events')).toMatchObject({ observed: 25_001, limit: 25_000, state: 'Each' });
});

test('a Map of unknown size gets a ceiling and no finding', () => {
  const report = check(EACH);
  expect(report.findings).toEqual([]);
  expect(report.workflows[0].ceilings).toMatchObject([{ state: 'Each', kind: 'items', value: 3570 }]);
});

test('a Standard child has a history of its own, if there is a child', () => {
  const definition = sequence({ Outer: state.distributed('STANDARD', EACH) });
  expect([1, 0].map((Outer) => found(definition, { Items: { Outer, Each: 5000 } }))).toEqual([['history-events'], []]);
});

test('one long branch is a risk', () => {
  expect(found(either(state.pass(), state.map(ONE_TASK)), { Items: { B: 4000 } })).toEqual([RISK]);
});

test("the CDK's retrier for faults of Lambda itself causes no warning", () => {
  const each = (error: string) => sequence({ Each: state.map(sequence({ Work: state.lambda(retry({ ErrorEquals: [error], MaxAttempts: 6 })) })) });
  expect(found(each('Lambda.ServiceException'), { Items: { Each: 3570 } })).toEqual([]);
  expect(found(each('States.ALL'), { Items: { Each: 3570 } })).toEqual([RISK]);
});

test('one task uses all its retries, and not every task at once', () => {
  const each = sequence({ Each: state.map(sequence({ Work: state.lambda(retry({ MaxAttempts: 6 })) })) });
  expect([3568, 3569].map((Each) => found(each, { Items: { Each } }))).toEqual([[], [RISK]]);
});

test('the suggested item count fits, and one more does not', () => {
  const shapes = fc.record({ tasks: fc.integer({ min: 1, max: 4 }), retries: fc.nat(3), mapRetries: fc.nat(2), place: fc.nat(3) });
  fc.assert(fc.property(shapes, ({ tasks, retries, mapRetries, place }) => {
    const body = sequence(numbered('Task', tasks, () => state.lambda(retry({ MaxAttempts: retries }))));
    const Work = state.map(body, place === 3 ? {} : retry({ MaxAttempts: mapRetries }));
    const definition = [
      sequence({ Before: state.lambda(), Work }),
      sequence({ Both: state.parallel(sequence({ Work }), sequence({ Beside: state.query() })) }),
      sequence({ Outer: state.map(sequence({ Work })) }),
      countedLoop(0, 1, { NumericLessThan: 5 }, place === 3 ? state.map(sequence(numbered('Task', tasks, () => state.lambda()))) : Work),
    ][place];
    const workload = (count: number) => ({ Items: { Work: count, ...place === 2 && { Outer: 1 } } });
    const { fix, state: name } = check(definition, workload(10_000)).findings.find(({ rule }) => rule.startsWith('history'))!;
    expect(name).toBe('Work');
    const [fits, safe] = [figureIn(fix, /holds ([\d,]+) items/), figureIn(fix, /give it ([\d,]+)/)];
    expect([safe, safe + 1].map((count) => rulesOf(check(definition, workload(count))))).toEqual([[], ['near-limit']]);
    expect(found(definition, workload(fits))).toEqual([]);
    expect(found(definition, workload(fits + 1))).toHaveLength(1);
  }), { seed: 1, numRuns: 60 });
});

test('a Map over a batch is told the batch size that fits', () => {
  const body = sequence({ Each: state.map(ONE_TASK, { ItemsPath: '$.Items', MaxConcurrency: 5 }) });
  const batched = (MaxItemsPerBatch: number) => check(sequence({
    Rows: state.distributed('STANDARD', body, { ItemBatcher: { MaxItemsPerBatch }, MaxConcurrency: 1 }),
  }), { Items: { Rows: 10_000 } });
  const size = figureIn(findingOf(batched(4000), 'history-events').fix, /MaxItemsPerBatch to ([\d,]+) on 'Rows'/);
  expect([size, size + 1].map((count) => rulesOf(batched(count)))).toEqual([[], ['near-limit']]);
});

test('a long range keeps its length through a step that makes a date of each number', () => {
  const days = (last: number) => ({
    ...sequence({ Each: { Type: 'Map', Items: `{% [0..${last}].($fromMillis($toMillis($start) + $ * 86400000)) %}`, ItemProcessor: ONE_TASK, Output: {} } }),
    QueryLanguage: 'JSONata',
  });
  expect([3569, 3570].map((last) => found(days(last)))).toEqual([[], [RISK]]);
});

describe('a counted loop', () => {
  test('is told how many laps fit', () => {
    const laps = figureIn(findingOf(check(countedLoop(0, 1, { NumericLessThan: 5000 })), 'history-events').fix, /after ([\d,]+) laps/);
    expect([laps, laps + 1].map((NumericLessThan) => rulesOf(check(countedLoop(0, 1, { NumericLessThan }))))).toEqual([[], ['near-limit']]);
  });

  test('ends at the timeout', () => {
    const loop = countedLoop(0, 1, { NumericLessThan: 100_000 }, state.wait(10));
    expect(found(loop)).toEqual(['history-events']);
    expect(found({ ...loop, TimeoutSeconds: 3600 })).toEqual([]);
  });
});

describe('a polling loop', () => {
  test('is told when its history runs out', () => {
    expect(findingOf(check(pollingLoop(5)), RISK)).toMatchObject({ state: 'Sleep', message: expect.stringContaining('3.9 h'), fix: expect.stringContaining('Seconds to 32') });
  });

  test('with no timeout must last six hours if it is left when the job fails, and otherwise a week', () => {
    const IsReady = { Type: 'Choice', Choices: [{ Variable: '$.status', StringEquals: 'DONE', Next: 'Ready' }], Default: 'Sleep' };
    const trap = (wait: number) => ({ StartAt: 'Ask', States: { ...pollingLoop(wait).States as JsonObject, IsReady } });
    expect([7, 8].map((wait) => found(pollingLoop(wait)))).toEqual([[RISK], []]);
    expect([217, 218].map((wait) => found(trap(wait)))).toEqual([[RISK], []]);
    expect(findingOf(check(trap(10)), RISK).message).toContain('no way out for a job that has failed');
  });

  test('in an Inline Map must last a day, since the jobs of all items share the history', () => {
    const each = (wait: number) => sequence({ Each: state.map(pollingLoop(wait), { MaxConcurrency: 1 }) });
    expect([31, 32].map((wait) => found(each(wait)))).toEqual([[RISK], []]);
  });

  test("waits for a parameter's default", () => {
    expect(rulesOf(check(JSON.parse(JSON.stringify(pollingLoop(10)).replace('10', '{"Ref":"P"}')), {}, parameter(5)))).toEqual([RISK]);
  });

  test('is cleared by the suggested wait or timeout, and by no less', () => {
    const shapes = fc.record({ wait: fc.integer({ min: 1, max: 20 }), TimeoutSeconds: fc.integer({ min: 86_400, max: 900_000 }), place: fc.nat(2) });
    fc.assert(fc.property(shapes, ({ wait, TimeoutSeconds, place }) => {
      const definition = (first: number, second = first) => [
        pollingLoop(first),
        sequence({ List: state.pass({ Result: [1, 2, 3] }), Each: state.map(pollingLoop(first)) }),
        sequence({ Both: state.parallel(pollingLoop(first), suffixed(pollingLoop(second), '2')) }),
      ][place];
      const [{ fix }] = check({ ...definition(wait, wait * 2), TimeoutSeconds }).findings;
      const [longer, timeout] = [figureIn(fix, / Seconds to (\d+)/), figureIn(fix, /TimeoutSeconds to (\d+)/)];
      expect([longer, longer - 1].map((seconds) => found({ ...definition(seconds), TimeoutSeconds })[0])).toEqual([undefined, RISK]);
      const at = (seconds: number) => found({ ...definition(wait, wait * 2), TimeoutSeconds: seconds })[0];
      expect([timeout, timeout + 1].map(at)).toEqual([undefined, RISK]);
    }), { seed: 1, numRuns: 40 });
  });

  test.each(['$.attempts', '$.runningCount', '$.accountBalance'])('is one whatever it compares, such as %s', (Variable) => {
    const loop = pollingLoop(10);
    const IsReady = { Type: 'Choice', Choices: [{ Variable, NumericEquals: 10, Next: 'Ready' }], Default: 'Sleep' };
    expect(found({ ...loop, States: { ...loop.States as JsonObject, IsReady } })).toEqual([RISK]);
  });

  test('may ask in a Parallel, but does not await work', () => {
    expect(found(pollingLoop(10, state.parallel(ONE_TASK)))).toEqual([RISK]);
    expect(found(pollingLoop(10, state.parallel(sequence({ Query: state.query() }))))).toEqual([]);
  });

  test('ends when a branch beside it fails', () => {
    const race = (seconds: number) =>
      sequence({ Race: state.parallel(pollingLoop(10), { StartAt: 'Timer', States: { Timer: { ...state.wait(seconds), Next: 'Late' }, Late: { Type: 'Fail' } } }) });
    expect([3600, 86_400].map((seconds) => found(race(seconds)))).toEqual([[], [RISK]]);
  });
});
