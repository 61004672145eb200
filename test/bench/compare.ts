import { Command, Sample, Workspace } from './workspace';
import { plural } from '../../src/util/format';

const MOST_ROUNDS = 21;

export interface Bench {
  readonly workspace: Workspace;
  /** The fewest rounds. More are run where they fit in a table's time. */
  readonly rounds?: number;
}

/** Medians over the rounds. */
export interface Timing extends Sample {
  /** Seconds more than the table's first row took in the same round. */
  readonly added: number;
}

/**
 * Runs the commands in turn, round after round, so that a change in the machine's load falls on all alike.
 * Stops before a round would pass `budget` seconds, and prints a table in which the first row is the baseline.
 */
export function compare(bench: Bench, title: string, budget: number, commands: Record<string, Command>): Timing[] {
  const rows = Object.entries(commands).map(([label, command]) => ({ label, command, samples: [] as Sample[] }));
  let rounds = 0;
  let spent = 0;
  const fitsAnother = () => rounds < MOST_ROUNDS && spent + spent / rounds <= budget;
  do {
    // Each round starts one row later, so that no command always follows the same one.
    for (let turn = 0; turn < rows.length; turn++) {
      const { command, samples } = rows[(rounds + turn) % rows.length];
      samples.push(bench.workspace.run(command));
      spent += samples[rounds].seconds;
    }
    rounds++;
  } while (rounds < (bench.rounds ?? 1) || fitsAnother());

  const baseline = rows[0].samples;
  const timings = rows.map(({ samples }) => ({
    seconds: median(samples.map(({ seconds }) => seconds)),
    added: median(samples.map(({ seconds }, round) => seconds - baseline[round].seconds)),
    megabytes: median(samples.map(({ megabytes }) => megabytes)),
  }));

  console.log(`\n${title} (${plural(rounds, 'round')})`);
  printRow('', ['median s', 'range s', 'added s', 'ratio', 'peak MB']);
  rows.forEach(({ label, samples }, index) => {
    const { seconds, added, megabytes } = timings[index];
    const times = samples.map((sample) => sample.seconds);
    const range = `${Math.min(...times).toFixed(2)}-${Math.max(...times).toFixed(2)}`;
    const againstBaseline = index === 0 ? ['', ''] : [added.toFixed(3), (seconds / timings[0].seconds).toFixed(2)];
    printRow(label, [seconds.toFixed(3), range, ...againstBaseline, megabytes.toFixed(0)]);
  });
  return timings;
}

export function printGoal(what: string, measured: number, most: number): void {
  console.log(`  Goal ${measured <= most ? 'met' : 'MISSED'}: ${what} is ${measured.toFixed(2)}, and should be at most ${most}`);
}

function printRow(label: string, cells: string[]): void {
  console.log(`  ${label.padEnd(36)}${cells.map((cell) => cell.padStart(12)).join('')}`);
}

function median(values: number[]): number {
  const sorted = [...values].sort((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}
