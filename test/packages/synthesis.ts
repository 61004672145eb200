import { readdirSync, rmSync } from 'node:fs';
import { FreshApp, readJson } from './fresh-app';

interface Template {
  readonly Resources: Record<string, { readonly Type: string; readonly Metadata?: { readonly QuotaGuard?: unknown } }>;
}

/** What the app in every language is told when its argument is `bad`. The activity is inside a Stage. */
export const FINDING = /Prod\/Data\/Review: The activity name .needs review. /;

/** Tests the app that `command` runs: the same in every language, and sound unless it is given `bad`. */
export function testSynthesis(app: FreshApp, command: string, ...args: string[]): void {
  test('a sound app synthesizes, with its workload and alarms', () => {
    rmSync(app.path('cdk.out'), { recursive: true, force: true });
    app.succeed(command, ...args, 'sound');

    const stage = app.path('cdk.out/assembly-Prod');
    const resources = Object.values(readJson<Template>(stage, readdirSync(stage).find((file) => file.endsWith('.template.json'))!).Resources);
    expect(resources.map(({ Type }) => Type)).toEqual(expect.arrayContaining([
      'AWS::Athena::WorkGroup', 'AWS::S3::Bucket', 'AWS::StepFunctions::StateMachineAlias', 'AWS::CloudWatch::Alarm', 'AWS::CloudWatch::Dashboard',
    ]));
    expect(resources.find(({ Type }) => Type === 'AWS::StepFunctions::StateMachine')?.Metadata?.QuotaGuard)
      .toEqual({ Workload: { Items: { EachDay: 365 } } });
  });

  test('a bad app fails and prints the finding', () => {
    const { status, output } = app.run(command, ...args, 'bad');
    expect(output).toMatch(FINDING);
    expect(status).toBeGreaterThan(0);
  });
}
