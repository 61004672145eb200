import { JsonObject } from '../../../src/util/json';
import { assign, call, code, flow, nap, when } from '../../workflow/jsonata-states';
import { check, checkExpress } from '../../workflow/support';

const start = (Next: string) => call('athena:startQueryExecution', Next, { Arguments: { QueryString: 'SELECT 1', WorkGroup: 'primary' } });
const poll = (seconds: number, next = 'Done'): Record<string, JsonObject> => ({
  Nap: nap(seconds, 'Ask'),
  Ask: call('athena:getQueryExecution', 'IsRunning', { Arguments: { QueryExecutionId: code('$id') } }),
  IsRunning: when('$states.input.QueryExecution.Status.State in ["QUEUED", "RUNNING"]', 'Nap', next),
});
const each = (count: number, MaxConcurrency: number, states: Record<string, JsonObject>) => {
  const { QueryLanguage, ...ItemProcessor } = flow(states);
  const Each = { Type: 'Map', Items: code(`[1..${count}]`), MaxConcurrency, ItemProcessor, End: true };
  return { QueryLanguage, StartAt: 'Each', States: { Each } };
};
const peakOf = (definition: JsonObject, TaskSeconds: JsonObject) =>
  check(definition, { TaskSeconds }).usage.find(({ quota }) => quota === 'athena.active-dml-queries')!.used;
const historyFindings = (definition: JsonObject, workload?: JsonObject) =>
  check(definition, workload).findings.filter(({ rule }) => rule.startsWith('history-events'));

test('a loop that polls only after its last start holds all its queries', () => {
  const starts = { Init: assign({ i: 0 }, 'Start'), Start: start('Count'), Count: assign({ i: code('$i + 1') }, 'More'), More: when('$i < 31', 'Start', 'Nap') };
  expect(peakOf(flow({ ...starts, ...poll(30) }), { Start: 180 })).toBe(31);
});

test('a loop that polls each query before the next holds one', () => {
  const next = { Count: assign({ i: code('$i + 1') }, 'More'), More: when('$i < 31', 'Start', 'Done') };
  expect(peakOf(flow({ Init: assign({ i: 0 }, 'Start'), Start: start('Nap'), ...poll(30, 'Count'), ...next }), { Start: 180 })).toBe(1);
});

test('iterations that wait for their turn hold only the queries that overlap', () => {
  const query = call('athena:startQueryExecution.sync', 'Done', { Arguments: { QueryString: 'SELECT 1', WorkGroup: 'primary' } });
  const staggered = each(30, 0, { Turn: nap(code('$states.input * 60'), 'Query'), Query: query });
  expect(peakOf(staggered, { Query: 100 })).toBe(2);
});

test.each([[60, true], [36_000, false]])('a poll after a task that is declared to take %d s is offered a shorter timeout: %s', (seconds, isOffered) => {
  const { Nap, IsRunning } = poll(5);
  const definition = flow({ Train: call('sagemaker:createTrainingJob.sync', 'Nap'), Nap, Ask: call('lambda:invoke', 'IsRunning'), IsRunning });
  expect(historyFindings(definition, { TaskSeconds: { Train: seconds } })[0].fix.includes('TimeoutSeconds')).toBe(isOffered);
});

describe('a poll within a Map', () => {
  const tables = (seconds: number) => each(200, 2, { Start: start('Nap'), ...poll(seconds) });
  const declared = { TaskSeconds: { Start: 120 } };

  test('goes round for the declared time of its query, and the offered Wait clears the finding', () => {
    const [finding, ...others] = historyFindings(tables(5), declared);
    expect(others).toEqual([]);
    // 25 laps of 9 events, and 9 more for the iteration, its start and its end.
    expect(finding).toMatchObject({ rule: 'history-events-risk', observed: 6 + 200 * (25 * 9 + 9) });
    expect(historyFindings(tables(Number(/Seconds to (\d+)/.exec(finding.fix)![1])), declared)).toEqual([]);
  });

  test('with no declared time, says what is left for each item', () => {
    expect(historyFindings(tables(5))).toMatchObject([{ message: expect.stringMatching(/after 1\.7 h in all \(59\.4 s for each item\)/) }]);
  });
});

test.each([[200, []], [301, [306]]])('the time of a polled query of %d s counts once in Express', (seconds, figures) => {
  const { findings } = checkExpress(flow({ Start: start('Nap'), ...poll(5) }), { TaskSeconds: { Start: seconds } });
  expect(findings.map(({ observed }) => observed)).toStrictEqual(figures);
});

test.each([[1666, []], [1667, ['history-events']]])('a loop over %d literal days', (days, rules) => {
  const last = new Date(Date.UTC(2020, 0, days)).toISOString().slice(0, 10);
  const definition = flow({
    Init: assign({ day: '2020-01-01' }, 'Load'),
    Load: call('lambda:invoke', 'Copy'),
    Copy: call('lambda:invoke.waitForTaskToken', 'Next'),
    Next: assign({ day: code("$fromMillis($toMillis($day) + 86400000, '[Y0001]-[M01]-[D01]')") }, 'More'),
    More: when(`$toMillis($day) <= $toMillis('${last}')`, 'Load', 'Done'),
  });
  expect(historyFindings(definition).map(({ rule }) => rule)).toEqual(rules);
});

test('a crawler that has failed is READY again, so its poll has a way out', () => {
  const crawl = flow({ Nap: nap(5, 'Ask'), Ask: call('aws-sdk:glue:getCrawler', 'IsReady'), IsReady: when('$states.input.Crawler.State = "READY"', 'Done', 'Nap') });
  expect(historyFindings(crawl)).toMatchObject([{ message: expect.not.stringContaining('no way out'), fix: expect.stringContaining('a day') }]);
});
