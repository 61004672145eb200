import { JsonObject } from '../../src/util/json';
import { checkResources, expressMachine, pollingLoop, resource, sequence, state, stateMachine } from '../support/templates';
import { queries, SMALL_REGION, start } from '../workflow/support';

const DML = 'athena.active-dml-queries';
const used = (quota: string, resources: JsonObject) =>
  checkResources(resources, { region: SMALL_REGION }).usage.find((row) => row.quota === quota)?.used;
const fanOut = (width: number, workload?: JsonObject) => stateMachine(sequence({ Each: queries('Each', width) }), workload);
const Timer = resource('Events::Rule', { ScheduleExpression: 'rate(1 minute)', Targets: [{ Arn: { Ref: 'Flow' } }] });
const SLOW = stateMachine(sequence({ Query: state.query() }), { TaskSeconds: { Query: 600 } });

describe('active queries', () => {
  test('state machines and declared executions add up', () => {
    expect(used(DML, { A: fanOut(3), B: fanOut(4, { ConcurrentExecutions: 2 }) })).toBe(11);
  });

  test('a child counts again only if it has starts of its own', () => {
    const Flow = stateMachine(sequence({ Go: start('Child') }));
    expect(used(DML, { Flow, Child: fanOut(3) })).toBe(3);
    expect(used(DML, { Flow, Child: fanOut(3, { ConcurrentExecutions: 1 }) })).toBe(6);
  });

  test('a schedule overlaps slow queries', () => {
    expect(used(DML, { Flow: SLOW, Timer })).toBe(10);
  });

  test('it does so too in a child that is not awaited', () => {
    expect(used(DML, { Flow: stateMachine(sequence({ Go: start('Child', '') })), Child: SLOW, Timer })).toBe(10);
  });

  test('a short wide phase does not overlap as often as a long narrow one', () => {
    const workload = { Items: { Each: 8 }, TaskSeconds: { EachQuery: 30, Query: 600 } };
    expect(used(DML, { Flow: stateMachine(sequence({ Each: queries('Each', 8), Query: state.query() }), workload), Timer })).toBe(18);
  });

  test('a query outlasts the request that starts it', () => {
    const Flow = stateMachine(sequence({ Start: state.task('athena:startQueryExecution', { QueryString: 'SELECT 1' }) }), { StartsPerSecond: 3 });
    expect(used(DML, { Flow })).toBe(30);
  });
});

describe('rates', () => {
  const ask = state.task('athena:getQueryExecution');
  const children = (body: JsonObject, Each: number) => stateMachine(sequence({ Each: state.distributed('STANDARD', body, { MaxConcurrency: 50 }) }), { Items: { Each } });

  test('each child of a Map polls once a lap', () => {
    expect(used('athena.get-query-execution-rate', { Flow: children(pollingLoop(4.9, ask), 50) })).toBeCloseTo(10);
  });

  test('a burst that the bucket absorbs is no demand', () => {
    expect(used('athena.get-query-execution-rate', { Flow: children(sequence({ Ask: ask }), 200) })).toBeUndefined();
  });

  test('an Express state machine that starts itself draws on the Express bucket', () => {
    const Flow = expressMachine(sequence({ Again: start('Flow', '') }), { StartsPerSecond: 200 });
    expect(['sfn.start-express-execution-rate', 'sfn.start-execution-rate'].map((quota) => used(quota, { Flow }))).toEqual([400, undefined]);
  });

  test('starts multiply the transitions of Standard executions alone', () => {
    const definition = sequence({ A: state.pass(), B: state.pass() });
    expect(used('sfn.state-transition-rate', { A: stateMachine(definition, { StartsPerSecond: 10 }), B: expressMachine(definition, { StartsPerSecond: 99 }) })).toBe(20);
  });
});

test('executions stay open for as long as they take, also those that nothing awaits', () => {
  const definition = sequence({ Nap: state.wait(100) });
  expect(used('sfn.open-executions', { Flow: stateMachine(definition, { StartsPerSecond: 5 }) })).toBe(500);
  expect(used('sfn.open-executions', { Flow: expressMachine(sequence({ Go: start('Child', '') }), { StartsPerSecond: 5 }), Child: stateMachine(definition) })).toBe(500);
});
