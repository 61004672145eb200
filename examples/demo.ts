// `npm run demo`: the real `cdk synth` on the data lake, first with its mistakes and then without.
import { reportOf, synth } from './synth';

// The AWS SDK inside the CDK CLI warns about Node 20.
process.env.NODE_NO_WARNINGS = '1';

console.log('\n1. The data lake with three mistakes\n\n$ cdk synth -c variant=flawed');
const flawed = synth('data-lake', 'flawed', { variant: 'flawed' });
console.log(`${flawed.output.trim()}\n\nExit status: ${flawed.status}`);

console.log('\n2. The same app, put right\n\n$ cdk synth');
const sound = synth('data-lake', 'sound');
console.log(`${sound.output.trim()}\n\nExit status: ${sound.status}`);

if (reportOf(flawed).summary.errors === 0 || flawed.status === 0 || sound.status !== 0) {
  throw new Error('The flawed app should have been stopped by its findings, and the sound one should have passed.');
}

const { alarms } = reportOf(sound);
console.log(`\nIt got ${alarms.length} alarms:\n`);
for (const { constructPath, reason } of alarms) console.log(`  ${constructPath}\n      because ${reason}`);
console.log('\nThe code is in examples/data-lake, and the templates are in its cdk.out.');
