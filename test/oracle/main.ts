// `npm run test:oracle -- [COUNT] [SEED]`: the bounds on history events against an interpreter that this project did not write.
import { Sample, samples } from './generator';
import { withInterpreter } from './interpreter';
import { reportOn } from '../../src/engine/run';
import { Deployment } from '../../src/template/deployment';

function boundsOf({ definition }: Sample) {
  const template = { Resources: { Flow: { Type: 'AWS::StepFunctions::StateMachine', Properties: { Definition: definition } } } };
  const deployment = new Deployment([{ name: 'Oracle', stackName: 'Oracle', file: 'oracle.json', group: { name: '' }, template }]);
  return reportOn(deployment, { options: {}, acknowledgements: [], alarms: [] }).workflows[0].historyEvents;
}

function agrees(sample: Sample, events: number, end: string | undefined, min: number, max: number): boolean {
  if (events > max || (sample.longest && events !== max)) return false;
  // A run in which a state fails may be shorter than `min`.
  if (!sample.succeeds) return end === 'ExecutionSucceeded' || end === 'ExecutionFailed';
  return end === 'ExecutionSucceeded' && events >= min && (!sample.onePath || min === max);
}

async function main(): Promise<void> {
  const [count = 24, seed = 1] = process.argv.slice(2).map(Number);
  if (!(count >= 1) || !Number.isInteger(count) || !Number.isInteger(seed)) throw new Error('Usage: test:oracle [COUNT] [SEED], both whole numbers');
  const counts = { definitions: 0, events: 0, exact: 0, atMax: 0, bounded: 0, unbounded: 0, failedRuns: 0, disagreements: 0 };
  await withInterpreter(async (run) => {
    for (const sample of samples(count, seed)) {
      const history = await run(sample.definition);
      const end = history.at(-1)?.type;
      const { min, max } = boundsOf(sample);
      counts.definitions++;
      counts.events += history.length;
      counts[sample.onePath ? 'exact' : sample.longest ? 'atMax' : max === null ? 'unbounded' : 'bounded']++;
      counts.failedRuns += Number(end === 'ExecutionFailed');
      if (agrees(sample, history.length, end, min, max ?? Infinity)) continue;
      counts.disagreements++;
      console.error(`${history.length} events, estimated ${min} to ${max}\n${JSON.stringify(sample)}\n${history.map(({ type }) => type).join(' ')}\n`);
    }
  });
  console.log(counts);
  process.exitCode = counts.disagreements > 0 ? 1 : 0;
}

void main();
