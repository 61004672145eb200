import { built, FreshApp, SLOW } from './fresh-app';
import { FINDING, testSynthesis } from './synthesis';
import { cdkSynth } from '../support/cdk-cli';

const PYTHON = '.venv/bin/python';
const app = new FreshApp('python');

beforeAll(() => {
  app.succeed('python3', '-m', 'venv', '.venv');
  app.succeed(PYTHON, '-m', 'pip', 'install', '--no-compile', built('python', '.whl'));
}, SLOW);

testSynthesis(app, PYTHON, 'app.py');

test('cdk synth passes a sound app', () => {
  expect(cdkSynth(['--app', `${PYTHON} app.py sound`], app.folder)).toMatchObject({ status: 0 });
});

test('cdk synth fails on a fault inside a Stage', () => {
  const { status, stdout, stderr } = cdkSynth(['--app', `${PYTHON} app.py bad`], app.folder);
  expect(stdout + stderr).toMatch(FINDING);
  expect(status).toBe(1);
});

test('the wheel brings the command line', () => {
  app.run(PYTHON, 'app.py', 'bad');
  expect(app.run('.venv/bin/cdk-quota-guard', 'check')).toMatchObject({ status: 1, output: expect.stringContaining('needs review') });
});
