import { cpSync, rmSync, symlinkSync } from 'node:fs';
import * as path from 'node:path';
import { FreshApp, MANIFEST, Outcome, readJson, SLOW, TSC } from './fresh-app';
import { testSynthesis } from './synthesis';
import { Report } from '../../src/report/report';
import { cdkSynth, ROOT } from '../support/cdk-cli';

const LOWEST = Object.entries(MANIFEST.peerDependencies).map(([name, range]) => [name, range.replace('^', '')]);
const app = new FreshApp('lowest');

beforeAll(() => {
  app.succeed('npm', 'pack', ROOT);
  app.npmInstall(`./cdk-quota-guard-${MANIFEST.version}.tgz`, ...LOWEST.map((peer) => peer.join('@')));
  cpSync(path.join(__dirname, 'apps/npm/app.mts'), app.path('constructs.mts'));
  app.succeed(path.join(ROOT, 'node_modules/.bin/esbuild'), 'constructs.mts', '--outfile=constructs.mjs');
}, SLOW);

test.each(LOWEST)('%s is at %s', (name, version) => {
  expect(readJson(app.path('node_modules', name, 'package.json'))).toMatchObject({ version });
});

test('the source compiles', () => {
  for (const entry of ['src', 'tsconfig.json']) cpSync(path.join(ROOT, entry), app.path(entry), { recursive: true });
  // The compiler finds the peers in the app, and the bundled libraries one folder up.
  const outer = app.path('../node_modules');
  symlinkSync(path.join(ROOT, 'node_modules'), outer);
  try {
    const files = app.succeed('node', TSC, '--noEmit', '--listFiles').split('\n');
    expect(files).toContain(app.path('node_modules/aws-cdk-lib/index.d.ts'));
  } finally {
    rmSync(outer);
  }
}, SLOW);

describe('with the guarded constructs', () => testSynthesis(app, 'node', 'constructs.mjs'));

function throughCli(...parts: string[]): Outcome {
  const { status, stdout, stderr } = cdkSynth(['--app', ['node app.js', ...parts].join(' ')], app.folder);
  return { status, stdout, output: stdout + stderr };
}

function check() {
  const { status, stdout } = app.run(app.path('node_modules/.bin/cdk-quota-guard'), 'check', 'cdk.out', '--format', 'json');
  const { findings }: Report = JSON.parse(stdout);
  return { status, findings: findings.map(({ rule, constructPath }) => `${rule} ${constructPath}`).sort() };
}

describe.each([
  ['node', (...parts: string[]) => app.run('node', 'app.js', ...parts)],
  ['cdk synth', throughCli],
])('run by %s', (_, synth) => {
  beforeEach(() => rmSync(app.path('cdk.out'), { recursive: true, force: true }));

  test('an error in a Stage fails', () => {
    expect(synth('staged-error')).toMatchObject({ status: 1, output: expect.stringContaining('staged fault') });
    expect(check()).toEqual({ status: 1, findings: ['name-format Prod/Data/Wrong'] });
  });

  test('a warning shows, and fails only a second, strict synthesis into the same folder', () => {
    const findings = ['name-not-ascii Prod/Data/Accented'];
    const output = expect.stringContaining('révision');
    expect(synth('warning')).toMatchObject({ status: 0, output });
    expect(check()).toEqual({ status: 0, findings });
    expect(synth('warning', 'strict')).toMatchObject({ status: 1, output });
    expect(check()).toEqual({ status: 1, findings });
  });

  test('acknowledged errors pass', () => {
    expect(synth('acknowledged')).toMatchObject({ status: 0, output: expect.not.stringContaining('known fault') });
    expect(check()).toEqual({ status: 0, findings: [] });
  });

  test('the cdk-nag pack reports under its own ids', () => {
    expect(synth('pack', 'staged-error')).toMatchObject({ status: 1, output: expect.stringContaining('QuotaGuard-name-format') });
  });

  // The reason for the lowest version: the release before it passes this app in silence.
  test('an acknowledgement does not hide the same rule on other constructs', () => {
    const { status, output } = synth('acknowledged', 'top-error', 'staged-error');
    expect(output).toContain('top fault');
    expect(output).toContain('staged fault');
    expect(output).not.toContain('known fault');
    expect(status).toBe(1);
    expect(check()).toEqual({ status: 1, findings: ['name-format Prod/Data/Wrong', 'name-format Top/Wrong'] });
  });
});
