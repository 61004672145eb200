import fc from 'fast-check';
import { JsonObject } from '../../../src/util/json';
import { findingOf, pollingLoop, rulesOf, sequence, state } from '../../support/templates';
import { check, checkExpress, either, figureIn, JSONATA, ONE_TASK, parameter, retry } from '../../workflow/support';

describe('execution time', () => {
  const nap = (seconds: number) => sequence({ Nap: state.wait(seconds) });
  const found = (...given: Parameters<typeof checkExpress>) => rulesOf(checkExpress(...given)).filter((rule) => rule.startsWith('execution-time'));

  test('Express has five minutes, and Standard a year', () => {
    expect([300, 301].map((seconds) => found(nap(seconds)))).toEqual([[], ['execution-time']]);
    expect([0, 1].map((more) => rulesOf(check(nap(365 * 86_400 + more))))).toEqual([['near-limit'], ['execution-time']]);
  });

  test.each<[string, JsonObject]>([
    ['one branch', either(state.pass(), state.wait(301))],
    ['back-off', sequence({ Work: state.lambda(retry({ IntervalSeconds: 60 })) })],
    ["a parameter's default", sequence({ Nap: state.wait({ Ref: 'P' }) })],
    ['polling', pollingLoop(5)],
  ])('%s is a risk, unless a timeout comes first', (_, definition) => {
    expect(found(definition, {}, parameter(301))).toEqual(['execution-time-risk']);
    expect(found({ ...definition, TimeoutSeconds: 60 }, {}, parameter(301))).toEqual([]);
  });

  test('declared times must fit the timeout, which the fix lengthens', () => {
    const timed = (TimeoutSeconds: number, seconds: number) =>
      check(sequence({ Work: state.lambda(), Nap: state.wait(200) }, { TimeoutSeconds }), { TaskSeconds: { Work: seconds } });
    expect([400, 401].map((seconds) => rulesOf(timed(600, seconds)))).toEqual([[], ['execution-time-risk']]);
    const { message, fix } = findingOf(timed(600, 800), 'execution-time-risk');
    expect(message).toMatch(/shortest run takes 16.* min.*times out after 10 min/);
    expect(rulesOf(timed(figureIn(fix, /TimeoutSeconds to ([\d,]+)/), 800))).toEqual([]);
  });

  test.each([[300, []], [301, ['execution-time-risk']]])("a declared time counts up to the task's own timeout, before a Wait of %d s", (wait, rules) => {
    const definition = sequence({ Work: state.lambda({ TimeoutSeconds: 300 }), Nap: state.wait(wait) }, { TimeoutSeconds: 600 });
    expect(rulesOf(check(definition, { TaskSeconds: { Work: 900 } }))).toEqual(rules);
  });

  test.each([['Lambda.TooManyRequestsException', []], ['States.TaskFailed', ['execution-time-risk']]])('100 s of work retried on %s gives %j', (error, rules) => {
    expect(found(sequence({ Work: state.lambda({ Retry: [{ ErrorEquals: [error] }] }) }), { TaskSeconds: { Work: 100 } })).toEqual(rules);
  });

  test("a Map runs as wide as its parameter's default", () => {
    const definition = sequence({ Each: state.map(nap(10), { MaxConcurrency: { Ref: 'P' } }) });
    expect([20, 2].map((width) => found(definition, { Items: { Each: 100 } }, parameter(width)))).toEqual([[], ['execution-time-risk']]);
  });

  test('the suggested MaxConcurrency is fast enough, and one less is not', () => {
    const shapes = fc.record({ items: fc.integer({ min: 31, max: 80 }), seconds: fc.integer({ min: 10, max: 40 }), retried: fc.boolean() });
    fc.assert(fc.property(shapes, ({ items, seconds, retried }) => {
      const definition = (MaxConcurrency: number) => {
        const Each = state.map(nap(seconds), { MaxConcurrency, ...retried && retry({ MaxAttempts: 1, IntervalSeconds: 30 }) });
        return sequence({ Before: state.wait(20), Each });
      };
      const workload = { Items: { Each: items } };
      const fits = figureIn(findingOf(checkExpress(definition(1), workload), 'execution-time').fix, /MaxConcurrency to (\d+)/);
      expect([fits - 1, fits].map((width) => checkExpress(definition(width), workload).findings.length)).toEqual([1, 0]);
    }), { seed: 1, numRuns: 40 });
  });
});

describe('payload-size-risk', () => {
  const warns = (Each: JsonObject, items?: number) =>
    rulesOf(check(sequence({ Each }), items ? { Items: { Each: items } } : {})).includes('payload-size-risk');
  const keeping = (fields: JsonObject = {}, body = ONE_TASK) => state.map(body, { ResultPath: '$.all', ...fields });
  const distributed = (fields: JsonObject) => state.distributed('EXPRESS', ONE_TASK, { ResultPath: '$.all', ...fields });

  test('each item needs 1 KiB', () => {
    expect([256, 257, undefined].map((items) => warns(keeping(), items))).toEqual([false, true, false]);
  });

  test.each<JsonObject>([{ ResultPath: null }, { OutputPath: null }, { ResultSelector: {} }, { ...JSONATA, Output: '{% $states.input %}' }])('%j discards the results', (fields) => {
    expect(warns(keeping(fields), 1000)).toBe(false);
  });

  test('a small literal fits', () => {
    expect(warns(keeping({}, sequence({ Done: state.pass({ Result: 'ok' }) })), 1000)).toBe(false);
  });

  test('a data set from S3 needs a ResultWriter', () => {
    expect([{}, { ResultWriter: {} }].map((fields) => warns(distributed({ ItemReader: {}, ...fields })))).toEqual([true, false]);
  });

  test('batches return one result each', () => {
    const batchers = [{ MaxItemsPerBatch: 100 }, { MaxItemsPerBatch: 10 }, { MaxItemsPerBatch: 100, MaxInputBytesPerBatch: 200_000 }];
    expect(batchers.map((ItemBatcher) => warns(distributed({ ItemBatcher }), 10_000))).toEqual([false, true, false]);
  });
});
