// What users see from the real `cdk synth`, which filters a plugin's findings in ways that `app.synth()` does not.
import * as path from 'node:path';
import { cdkSynth, ROOT } from '../support/cdk-cli';
import { cli } from '../support/cli';
import { folderOf, rulesOf } from '../support/templates';

const PRELUDE = `
const from = require('node:module').createRequire(${JSON.stringify(path.join(ROOT, 'package.json'))});
const { App, NestedStack, Stack, Stage, Validations, aws_athena: athena, aws_s3: s3, aws_stepfunctions: sfn, pipelines } = from('aws-cdk-lib');
const lib = from('./');
const app = new App({ builtinCloudFormationValidation: false });
const env = { account: '123456789012', region: 'eu-west-1' };
const bucket = (scope, id, tags) => new s3.CfnBucket(scope, id, { tags: Array.from({ length: tags }, (_, i) => ({ key: 'k' + i, value: 'v' })) });
`;

function synth(body: string, ...args: string[]) {
  const folder = folderOf({ 'app.js': PRELUDE + body, 'cdk.json': { app: 'node app.js' } });
  const { status, stdout, stderr } = cdkSynth(args, folder);
  return { status, output: stdout + stderr, folder };
}

const IN_STAGE = "const stage = new Stage(app, 'Prod', { env }); const stack = new Stack(stage, 'Data');";
const PIPELINE = `new pipelines.CodePipeline(new Stack(app, 'Delivery', { env }), 'Pipeline', {
  synth: new pipelines.ShellStep('Synth', { input: pipelines.CodePipelineSource.connection('o/r', 'main', { connectionArn: 'arn:aws:codeconnections:eu-west-1:123456789012:connection/1' }), commands: ['true'] }),
}).addStage(stage);`;
const count = (text: string, part: string) => text.split(part).length - 1;

describe.each([['a Stage', ''], ['a Stage that a pipeline has taken', PIPELINE]])('inside %s', (_, pipeline) => {
  test('an error fails, and a warning shows, each once', () => {
    const { status, output } = synth(`${IN_STAGE} bucket(new NestedStack(stack, 'Inner'), 'Over', 51); bucket(stack, 'Near', 45); ${pipeline} lib.QuotaGuard.apply(app);`);
    expect(status).toBe(1);
    expect(count(output, 'ERROR Prod/Data/Inner/Over: The resource has 51 tags')).toBe(1);
    expect(count(output, 'WARNING Prod/Data/Near: The resource has 45 tags')).toBe(1);
    expect(output).toContain("Acknowledge with 'QuotaGuard::tag-count'");
  });

  test('acknowledgements hold, a warning alone passes, and check agrees', () => {
    const { status, output, folder } = synth(`lib.QuotaGuard.apply(app, { nearLimitThreshold: 0.5 }); ${IN_STAGE}
      const over = bucket(stack, 'Over', 51); bucket(stack, 'Near', 30); new athena.CfnWorkGroup(stack, 'Bare', { name: 'bare' }); ${pipeline}
      Validations.of(over).acknowledge({ id: 'QuotaGuard::tag-count', reason: 'Trimmed later' });
      Validations.of(app).acknowledge({ id: 'QuotaGuard::results-location-unset', reason: 'Callers bring one' });`);
    expect(status).toBe(0);
    expect(output).toContain('WARNING Prod/Data/Near');
    expect(output).not.toMatch(/Over|Bare/);
    const report = JSON.parse(cli(['check', '--format', 'json'], folder).stdout);
    expect(report.findings).toMatchObject([{ rule: 'near-limit', constructPath: 'Prod/Data/Near' }]);
    expect(rulesOf({ findings: report.acknowledged })).toEqual(['tag-count', 'results-location-unset']);
  });
});

test('strict fails on a warning', () => {
  const { status, output } = synth("lib.QuotaGuard.apply(app, { strict: true }); bucket(new Stack(app, 'A'), 'Near', 45);");
  expect({ status, output }).toEqual({ status: 1, output: expect.stringContaining('45 tags') });
});

describe('with one stack selected', () => {
  const TWO = "const [a, b] = [new Stack(app, 'A', { env }), new Stack(app, 'B', { env })]; bucket(a, 'Near', 45);";

  test("another stack's own error does not fail it", () => {
    const { status, output } = synth(`lib.QuotaGuard.apply(app); ${TWO} bucket(b, 'Over', 51);`, 'A');
    expect({ status, output }).toEqual({ status: 0, output: expect.stringMatching(/app\.js:\d+[^]*45 tags[^]*A\/Near/) });
  });

  test('a count that it is part of does', () => {
    const { status, output } = synth(`lib.QuotaGuard.apply(app, { quotas: [{ id: 's3.buckets', value: 1 }] }); ${TWO} bucket(b, 'Second', 0);`, 'A');
    expect({ status, output }).toEqual({ status: 1, output: expect.stringContaining('2 buckets') });
  });
});

test('a check that cannot run fails', () => {
  const { status, output } = synth(`lib.QuotaGuard.apply(app); ${IN_STAGE}
    new sfn.CfnStateMachine(stack, 'Deep', { roleArn: 'r', definitionString: '['.repeat(5000) + ']'.repeat(5000) });`);
  expect({ status, output }).toEqual({ status: 1, output: expect.stringContaining('The quotas could not be checked') });
});

test('what was not checked is listed, and fails nothing', () => {
  const { status, output } = synth(`lib.QuotaGuard.apply(app, { strict: true }); ${IN_STAGE}
    new sfn.CfnStateMachine(stack, 'Flow', { roleArn: 'r', definitionS3Location: { bucket: 'b', key: 'k' } });`, '--strict');
  expect({ status, output }).toEqual({ status: 0, output: expect.stringContaining('Prod/Data/Flow: The definition, which is in S3') });
});

test("the cdk-nag pack stands beside AwsSolutionsChecks, with each resource's own figures", () => {
  const { status, output } = synth(`lib.QuotaGuard.apply(app); const stack = new Stack(app, 'A');
    Validations.of(app).addPlugins(new (from('cdk-nag').AwsSolutionsChecks)(app), new lib.QuotaChecks(app));
    bucket(stack, 'One', 51); bucket(stack, 'Two', 52);
    Validations.of(bucket(stack, 'Three', 53)).acknowledge({ id: 'QuotaGuard-tag-count', reason: 'Trimmed later' });`);
  expect(status).toBe(1);
  expect([51, 52, 53].map((tags) => count(output, `has ${tags} tags`))).toEqual([1, 1, 0]);
  expect(output).toContain('AwsSolutions-S1');
  expect(output).toContain('QuotaGuard-tag-count');
});
