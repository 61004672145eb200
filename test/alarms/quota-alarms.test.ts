import { App, Aspects, Stack, Stage } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { alarmsOf, idsOf, machine, mapOf, query } from './support';
import { AlarmCoverage, GuardedStateMachine, QuotaAlarms, QuotaGuard } from '../../src';
import { Guard } from '../../src/cdk/guard';
import { settingsOf } from '../../src/engine/app-settings';
import { readAssembly } from '../../src/template/assembly';
import { newApp, passing, STOCKHOLM } from '../constructs/support';

let app: App;
let stage: Stage;
const addBusyStack = (scope: Stage) => machine(new Stack(scope, 'Lake'), mapOf(query(), 10)).stack;

beforeEach(() => {
  app = newApp();
  stage = new Stage(app, 'Prod', { env: STOCKHOLM });
});

test('covers the Stages that exist, and what is added to them later', () => {
  const inner = new Stage(stage, 'Inner');
  QuotaAlarms.apply(app);
  const stacks = [stage, inner].map(addBusyStack);
  app.synth();
  expect(stacks.map(idsOf)).toEqual([['QuotaGuardActiveDmlQueries'], ['QuotaGuardActiveDmlQueries']]);
});

test("alone, leaves its alarms in the assembly for the command line's report", () => {
  addBusyStack(stage);
  QuotaAlarms.apply(app);
  expect(settingsOf(readAssembly(app.synth().directory)!).alarms).toMatchObject([{ kind: 'ActiveDmlQueries', stack: 'Prod/Lake' }]);
});

test.each([true, false])('works with an aspect that adds the state machine (and makes the call: %s)', (callInside) => {
  const stack = new Stack(stage, 'Lake');
  if (!callInside) QuotaAlarms.apply(app);
  Aspects.of(stage).add({
    visit: (construct) => {
      if (construct !== stack) return;
      machine(stack, mapOf(query(), 10));
      if (callInside) QuotaAlarms.apply(stack);
    },
  });
  expect(idsOf(stack)).toEqual(['QuotaGuardActiveDmlQueries']);
});

test.each([['athena:StartQueryExecution', ['QuotaGuardActiveDmlQueries']], ['s3:GetObject', []]])('sees that an aspect allows %s', (action, ids) => {
  const stack = new Stack(stage, 'Lake');
  const code = lambda.Code.fromInline('exports.handler = () => {};');
  for (const id of ['One', 'Two']) new lambda.Function(stack, id, { code, handler: 'index.handler', runtime: lambda.Runtime.NODEJS_22_X });
  const statement = () => new iam.PolicyStatement({ actions: [action], resources: ['*'] });
  Aspects.of(stage).add({ visit: (construct) => construct instanceof lambda.Function && construct.addToRolePolicy(statement()) });
  QuotaAlarms.apply(app);
  expect(idsOf(stack)).toEqual(ids);
});

test.each([true, false])('sees what an aspect grants to a role that it has passed, and leaves no construct behind (stabilization: %s)', (flag) => {
  const stack = new Stack(newApp({ '@aws-cdk/core:aspectStabilization': flag }), 'Lake', { env: STOCKHOLM });
  const role = new iam.Role(stack, 'Early', { assumedBy: new iam.ServicePrincipal('lambda.amazonaws.com') });
  const code = lambda.Code.fromInline('exports.handler = () => {};');
  const later = new lambda.Function(stack, 'Later', { role, code, handler: 'index.handler', runtime: lambda.Runtime.NODEJS_22_X });
  const statement = new iam.PolicyStatement({ actions: ['athena:StartQueryExecution'], resources: ['*'] });
  Aspects.of(stack).add({ visit: (construct) => construct === later && later.addToRolePolicy(statement) });
  QuotaAlarms.apply(stack);
  expect(idsOf(stack)).toEqual(['QuotaGuardActiveDmlQueries']);
  expect(stack.node.children.map(({ node }) => node.id).filter((id) => id.startsWith('QuotaGuard'))).toEqual(['QuotaGuardActiveDmlQueries']);
});

test('on a stack, leaves the other stacks alone', () => {
  const busy = addBusyStack(stage);
  const other = new Stack(stage, 'Other');
  QuotaAlarms.apply(other);
  expect([busy, other].map(idsOf)).toEqual([[], []]);
});

test('fails for a Stage that it missed, unless there is nothing to alarm in it', () => {
  QuotaAlarms.apply(app);
  new Stack(new Stage(app, 'Empty'), 'Web');
  addBusyStack(new Stage(app, 'Later'));
  expect(() => app.synth()).toThrow(/errors:\s+\[\] QuotaAlarms.apply\(\) missed the Stage Later, .*addStage\(\).$/);
});

test.each([['athena:StartQueryExecution', true], ['s3:GetObject', false]])('a later Stage whose only function may call %s is missed: %s', (action, isMissed) => {
  QuotaAlarms.apply(app);
  const code = lambda.Code.fromInline('exports.handler = () => {};');
  new lambda.Function(new Stack(new Stage(app, 'Later'), 'Web'), 'Report', { code, handler: 'index.handler', runtime: lambda.Runtime.NODEJS_22_X })
    .addToRolePolicy(new iam.PolicyStatement({ actions: [action], resources: ['*'] }));
  if (isMissed) expect(() => app.synth()).toThrow(/missed the Stage Later/);
  else expect(() => app.synth()).not.toThrow();
});

test('misses nothing where it was asked for no alarms', () => {
  addBusyStack(stage);
  stage.synth();
  QuotaAlarms.apply(app, { alarmCoverage: AlarmCoverage.NONE });
  addBusyStack(new Stage(app, 'Later'));
  expect(() => app.synth()).not.toThrow();
});

test('covers a later Stage that holds a guarded construct, with its options and its plain resources', () => {
  QuotaAlarms.apply(app, { alarmThresholds: { quotaShare: 0.5 } });
  const later = new Stage(app, 'Later', { env: STOCKHOLM });
  const stack = addBusyStack(later);
  new GuardedStateMachine(stack, 'Idle', { definitionBody: passing(stack) });
  later.synth();
  app.synth();
  expect(alarmsOf(stack)).toMatchObject({ QuotaGuardActiveDmlQueries: { Threshold: 50 } });
});

test('alone, spends no time on checking the app', () => {
  addBusyStack(stage);
  QuotaAlarms.apply(app);
  const cover = jest.spyOn(Guard.of(app), 'cover');
  app.synth();
  expect(Guard.of(app).alarms).toHaveLength(1);
  expect(cover).not.toHaveBeenCalled();
});

describe('once a Stage is synthesized, as by a pipeline', () => {
  test('fails at the call', () => {
    addBusyStack(stage);
    stage.synth();
    for (const scope of [app, stage]) expect(() => QuotaAlarms.apply(scope)).toThrow(/too late for the Stage Prod.*before pipeline.addStage/);
  });

  test('accepts a Stage that had its own call', () => {
    const stack = addBusyStack(stage);
    QuotaAlarms.apply(stage);
    stage.synth();
    QuotaAlarms.apply(app);
    app.synth();
    expect(idsOf(stack)).toEqual(['QuotaGuardActiveDmlQueries']);
  });

  test('refuses quotas that would have changed its alarms, and accepts others', () => {
    const withQuota = (value: number) => () => {
      const early = new Stage(newApp(), 'Prod', { env: STOCKHOLM });
      addBusyStack(early);
      QuotaAlarms.apply(early);
      early.synth();
      QuotaGuard.apply(early.node.root, { quotas: [{ id: 'athena.active-dml-queries', value }] });
      (early.node.root as App).synth();
    };
    expect(withQuota(19)).not.toThrow();
    expect(withQuota(21)).toThrow(/change the alarms of the Stage Prod.*Call QuotaGuard.apply\(\) before/);
  });
});
