import { Stack } from 'aws-cdk-lib';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { newFlow, newQuery, warningsAtSynthesis } from './query-support';
import { newStack } from './support';

type Build = (stack: Stack) => sfn.IChainable;

const STATUS = 'QueryExecution.Status.State';
const JSONATA = { queryLanguage: sfn.QueryLanguage.JSONATA };

const reader = (stack: Stack, path: string, inputPath?: string) => new sfn.Pass(stack, 'Read', { inputPath, parameters: { value: sfn.JsonPath.stringAt(path) } });
const jsonataReader = (stack: Stack, expression: string) => sfn.Pass.jsonata(stack, 'Read', { outputs: `{% ${expression} %}` });
const call = (stack: Stack, fields: object = {}) => new sfn.CustomState(stack, 'Call', { stateJson: { Type: 'Task', Resource: 'arn:aws:states:::aws-sdk:athena:getQueryExecution', ...fields } });
const each = (stack: Stack, props: sfn.MapProps = {}) => new sfn.Map(stack, 'Each', { maxConcurrency: 1, ...props }).itemProcessor(newQuery(stack));
const both = (stack: Stack) => new sfn.Parallel(stack, 'Both').branch(newQuery(stack, { outputPath: '$' }, 'Whole'), newQuery(stack));

function warningsFor(build: Build, props?: sfn.StateMachineProps): string[] {
  const stack = newStack();
  newFlow(stack, build(stack), props);
  return warningsAtSynthesis(stack);
}

test.each<[string, string, Build]>([
  ['the next state', `$.${STATUS}`, (stack) => newQuery(stack).next(reader(stack, `$.${STATUS}`))],
  ['the id of a task that did not wait', '$.QueryExecutionId', (stack) => newQuery(stack).next(reader(stack, '$.QueryExecutionId'))],
  ['a Choice', `$.q.${STATUS}`, (stack) => newQuery(stack, { resultPath: '$.q' }).next(new sfn.Choice(stack, 'Read')
    .when(sfn.Condition.not(sfn.Condition.stringEquals(`$.q.${STATUS}`, 'SUCCEEDED')), new sfn.Fail(stack, 'No')).otherwise(new sfn.Succeed(stack, 'Yes')))],
  ['an InputPath', '$.QueryExecution.Statistics', (stack) => newQuery(stack).next(new sfn.Pass(stack, 'Read', { inputPath: '$.QueryExecution.Statistics' }))],
  ['a path below an InputPath', `$.${STATUS}`, (stack) => newQuery(stack, { resultPath: '$.q' }).next(reader(stack, `$.${STATUS}`, '$.q'))],
  ['a path inside the answer', '$.Status', (stack) => newQuery(stack).next(reader(stack, '$.Status', '$.QueryExecution'))],
  ['an intrinsic call', `$.${STATUS}`, (stack) => newQuery(stack).next(reader(stack, `States.Format('is {}', $.${STATUS})`))],
  ['a state past others', `$.q.${STATUS}`, (stack) => newQuery(stack, { resultPath: '$.q' })
    .next(call(stack, { ResultPath: '$.other' })).next(new sfn.Pass(stack, 'On')).next(reader(stack, `$.q.${STATUS}`))],
  ['a branch', `$.${STATUS}`, (stack) => newQuery(stack).next(new sfn.Parallel(stack, 'Both').branch(reader(stack, `$.${STATUS}`)))],
  ['a state after a Parallel', `$[1].${STATUS}`, (stack) => both(stack).next(reader(stack, `$[1].${STATUS}`))],
  ['a state after a Map', `$.all[0].${STATUS}`, (stack) => each(stack, { resultPath: '$.all' }).next(reader(stack, `$.all[0].${STATUS}`))],
  ['a Map over the answers', `$.${STATUS}`, (stack) => each(stack).next(new sfn.Map(stack, 'Again').itemProcessor(reader(stack, `$.${STATUS}`)))],
  ['an ItemReader', '$.QueryExecution.ResultConfiguration.OutputLocation', (stack) => newQuery(stack).next(new sfn.DistributedMap(stack, 'Read', {
    itemReader: new sfn.S3CsvItemReader({ bucketNamePath: sfn.JsonPath.stringAt('$.bucket'), key: sfn.JsonPath.stringAt('$.QueryExecution.ResultConfiguration.OutputLocation') }),
  }).itemProcessor(new sfn.Pass(stack, 'Row')))],
  ['JSONata', `$states.input.${STATUS}`, (stack) => newQuery(stack, JSONATA).next(jsonataReader(stack, `$states.input.${STATUS} = "FAILED"`))],
  ['JSONata over a list', `$states.input.${STATUS}`, (stack) => each(stack).next(jsonataReader(stack, `$count($states.input.${STATUS})`))],
])('warns of %s that reads what was left out', (_, path, build) => {
  expect(warningsFor(build)).toEqual([expect.stringContaining(`but 'Read' reads ${path}. `)]);
});

test("names the fix in the state machine's language", () => {
  expect(warningsFor((stack) => newQuery(stack).next(jsonataReader(stack, `$states.input.${STATUS}`)), JSONATA))
    .toEqual([expect.stringContaining("outputs: '{% $states.result %}'")]);
});

test.each<[string, Build]>([
  ['the id', (stack) => newQuery(stack).next(reader(stack, '$.QueryExecution.QueryExecutionId'))],
  ['the id inside the answer', (stack) => newQuery(stack).next(reader(stack, '$.QueryExecutionId', '$.QueryExecution'))],
  ['the answer as a whole', (stack) => newQuery(stack).next(reader(stack, '$.QueryExecution'))],
  ['an answer that is kept', (stack) => newQuery(stack, { resultSelector: { 'QueryExecution.$': '$.QueryExecution' } }).next(reader(stack, `$.${STATUS}`))],
  ['an answer that is kept in JSONata', (stack) => newQuery(stack, { ...JSONATA, outputs: '{% $states.result %}' }).next(jsonataReader(stack, `$states.input.${STATUS}`))],
  ["a later task's answer", (stack) => newQuery(stack).next(call(stack)).next(reader(stack, `$.${STATUS}`))],
  ["a later task's answer in the same place", (stack) => newQuery(stack, { resultPath: '$.q' }).next(call(stack, { ResultPath: '$.q' })).next(reader(stack, `$.q.${STATUS}`))],
  ["a task's own result", (stack) => newQuery(stack).next(call(stack, { ResultSelector: { 'state.$': `$.${STATUS}` }, Assign: { 'state.$': `$.${STATUS}` } }))],
  ["a task's own result in JSONata", (stack) => newQuery(stack).next(call(stack, { QueryLanguage: 'JSONata', Output: `{% $states.result.${STATUS} %}` }))],
  ['an earlier answer', (stack) => sfn.Chain.start(call(stack)).next(newQuery(stack, { resultPath: sfn.JsonPath.DISCARD })).next(reader(stack, `$.${STATUS}`))],
  ["another branch's answer", (stack) => both(stack).next(reader(stack, `$[0].${STATUS}`))],
  ["the execution's input", (stack) => newQuery(stack).next(reader(stack, `$$.Execution.Input.${STATUS}`))],
  ['text that looks like a path', (stack) => newQuery(stack).next(new sfn.Pass(stack, 'Read', { comment: `$.${STATUS}`, parameters: { note: `see $.${STATUS}` } }))],
])('does not warn of a state that reads %s', (_, build) => {
  expect(warningsFor(build)).toEqual([]);
});
