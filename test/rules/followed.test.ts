/** A literal that is followed into a child's name is an error only where a run is certain to take it there. */
import { JsonObject } from '../../src/util/json';
import { check, daily } from '../budget/support';
import { range, resource, rulesOf, sequence, state, stateMachine } from '../support/templates';

const Go = state.task('aws-sdk:sfn:startSyncExecution', { 'Name.$': '$.name' });
const Seed = state.pass({ Result: { name: 'eu/sales', mode: 'full' }, Next: 'Ask' });
const Ask = state.lambda({ ResultPath: '$.answer', Next: 'Which' });
const choosing = (Variable: string, Next: string, Default: string) => ({ Type: 'Choice', Choices: [{ Variable, StringEquals: 'full', Next }], Default });
const flow = (Which: JsonObject, others: JsonObject = {}) =>
  stateMachine({ StartAt: 'Seed', States: { Seed, Ask, Which, Go: { ...Go, End: true }, ...others } });
const named = (Name: JsonObject) => ({ Flow: stateMachine(sequence({ Go })), Start: Name });

function outcomeOf(resources: JsonObject): string[] {
  const report = check(resources);
  return [...rulesOf(report).filter((rule) => rule === 'name-format'), ...report.unchecked.filter(({ reason }) => /AWS refuses/.test(reason)).map(() => 'unchecked')];
}

test.each<[string, JsonObject, string[]]>([
  ['behind a Choice that is decided', flow(choosing('$.mode', 'Go', 'Skip'), { Skip: { Type: 'Succeed' } }), ['name-format']],
  ['behind one that is not', flow(choosing('$.answer', 'Go', 'Skip'), { Skip: { Type: 'Succeed' } }), ['unchecked']],
  ['where the other way fails', flow(choosing('$.answer', 'Go', 'Stop'), { Stop: { Type: 'Fail' } }), ['name-format']],
  ['where both ways meet', flow(choosing('$.answer', 'Go', 'Nap'), { Nap: { ...state.wait(1), Next: 'Go' } }), ['name-format']],
  ['after a poll', flow(choosing('$.answer', 'Go', 'Nap'), { Nap: { ...state.wait(600), Next: 'Ask' } }), ['name-format']],
])('a task %s', (_, Flow, outcome) => {
  expect(outcomeOf({ Flow })).toEqual(outcome);
});

test.each([[undefined, 'name-format'], ['IsProd', 'unchecked']])("a rule's input under the condition %s", (Condition, outcome) => {
  expect(outcomeOf(named({ ...daily('03:00', 'Flow', { name: 'a b' }), Condition }))).toEqual([outcome]);
});

test.each([['#{codepipeline.PipelineExecutionId}', []], ['a#b', ['name-format']]])("a pipeline's input of %s", (name, outcome) => {
  const action = { ActionTypeId: { Provider: 'StepFunctions' }, Configuration: { StateMachineArn: { Ref: 'Flow' }, Input: JSON.stringify({ name }) } };
  expect(outcomeOf(named(resource('CodePipeline::Pipeline', { Stages: [{ Actions: [action] }] })))).toEqual(outcome);
});

test('items that are too many to follow one by one are still counted', () => {
  const listing = (name: string) => state.pass({ Result: range(200, (index) => `${name}${index}`) });
  const body = sequence({ A: state.pass(), B: state.pass(), C: state.pass(), Call: state.task('lambda:invoke', { 'FunctionName.$': '$' }) });
  const Outer = state.map(sequence({ Tables: listing('table'), Inner: state.map(body) }));
  expect(rulesOf(check({ Flow: stateMachine(sequence({ Shops: listing('shop'), Outer })) }))).toContain('history-events');
});
