import { JsonObject } from '../../../src/util/json';
import { checkResources, pollingLoop, rulesOf, state, stateMachine } from '../../support/templates';

const ASK = state.task('athena:getQueryExecution', { 'QueryExecutionId.$': '$.id' });

function warns(seconds: number, QueryString: string, replaced: JsonObject = {}): boolean {
  const Start = state.task('athena:startQueryExecution', { QueryString, WorkGroup: 'outside' }, { Next: 'Ask' });
  const States = { ...pollingLoop(seconds, ASK).States as JsonObject, Start, ...replaced };
  return rulesOf(checkResources({ Flow: stateMachine({ StartAt: 'Start', States }) })).includes('history-events-risk');
}

test("a poll that outlasts its query's timeout is no risk", () => {
  expect(warns(1, 'SELECT 1')).toBe(false);
  // A DDL query may run 10 hours, and a lap of 13 s lasts just that.
  expect([warns(12, 'MSCK REPAIR TABLE t'), warns(13, 'MSCK REPAIR TABLE t')]).toEqual([true, false]);
});

test('a poll that waits for SUCCEEDED alone never ends after a failure', () => {
  const IsReady = { Type: 'Choice', Choices: [{ Variable: '$.status', StringEquals: 'SUCCEEDED', Next: 'Ready' }], Default: 'Sleep' };
  expect(warns(1, 'SELECT 1', { IsReady })).toBe(true);
});

test('a poll of something else is not bounded by a query', () => {
  expect(warns(1, 'SELECT 1', { Ask: state.lambda({ Next: 'IsReady' }) })).toBe(true);
});
