import { scheduledStarts, secondsBetweenStarts } from '../../src/budget/schedules';
import { JsonObject } from '../../src/util/json';
import { deploymentOfStacks, resource, stateMachine } from '../support/templates';

test.each([
  ['rate(1 minute)', 60],
  ['rate(2 hours)', 7200],
  ['rate(7 days)', 604_800],
  ['cron(* * * * ? *)', 60],
  ['cron(0/15 8-17 ? * MON-FRI *)', 900],
  ['cron(0 */6 * * ? *)', 21_600],
  ['cron(0 23,1 * * ? *)', 7200],
  ['cron(30 22-2 * * ? *)', 3600],
  ['cron(0 3 * * ? *)', 86_400],
  ['cron(0 3 ? * SUN *)', 7 * 86_400],
  ['cron(0 3 ? * MON,FRI *)', 3 * 86_400],
  ['cron(0 3 ? * 2-6 *)', 86_400],
  ['cron(0 3 1 * ? *)', 28 * 86_400],
  ['at(2030-01-01T00:00:00)', Infinity],
  ['rate(0 minutes)', undefined],
  ['rate(0.001 minutes)', undefined],
  ['rate(1 fortnight)', undefined],
  ['cron(*/0 * * * ? *)', undefined],
])('%s starts every %s s', (expression, seconds) => {
  expect(secondsBetweenStarts(expression)).toBe(seconds);
});

const rule = (fields: JsonObject) => resource('Events::Rule', { ScheduleExpression: 'rate(1 minute)', Targets: [{ Arn: { Ref: 'Flow' } }], ...fields });
const deploymentWith = (schedules: JsonObject) => deploymentOfStacks([{ template: { Resources: { Flow: stateMachine(), ...schedules } } }]);

test('enabled rules and schedules add up', () => {
  const Schedule = resource('Scheduler::Schedule', { ScheduleExpression: 'rate(1 minute)', Target: { Arn: { 'Fn::GetAtt': ['Flow', 'Arn'] } } });
  expect([...scheduledStarts(deploymentWith({ On: rule({}), Off: rule({ State: 'DISABLED' }), Schedule })).values()]).toEqual([2 / 60]);
});

test("Scheduler's universal target names the state machine in its input", () => {
  const Target = { Arn: 'arn:aws:scheduler:::aws-sdk:sfn:startExecution', Input: { 'Fn::Sub': '{"StateMachineArn": "${Flow}"}' } };
  const Schedule = resource('Scheduler::Schedule', { ScheduleExpression: 'rate(1 minute)', Target });
  expect([...scheduledStarts(deploymentWith({ Schedule })).values()]).toEqual([1 / 60]);
});

test('an expression that cannot be read is listed as unchecked', () => {
  const deployment = deploymentWith({ Rule: rule({ ScheduleExpression: { 'Fn::ImportValue': 'schedule' } }) });
  expect(scheduledStarts(deployment).size).toBe(0);
  expect(deployment.gaps.map(({ logicalId }) => logicalId)).toEqual(['Rule']);
});
