import { Bench, compare, printGoal } from './compare';
import { choices, mapOf, SMALL_YAML, states } from './templates';
import { Command, Workspace } from './workspace';
import { FORMATS } from '../../src/report/formats';
import { formatNumber } from '../../src/util/format';

const SMALL = 200;
/** The size for which the goals are set. */
const MEDIUM = 2_000;
const LARGE = 20_000;
/** Matches a count of thousands of errors, in JSON or in words. */
const THOUSANDS_OF_ERRORS = /"errors": \d{4}|\d,\d{3} errors|"level": "error"/;

const resources = (size: number) => `${formatNumber(size)} resources`;

function checkLake(workspace: Workspace, size: number): Command {
  const sawAll = new RegExp(`Read ${resources(size)} .* ${formatNumber(size / 10)} workflows`);
  return workspace.check([workspace.assembly('bare', size)], sawAll);
}

function synthesize(bench: Bench, size: number, budget: number) {
  return compare(bench, `Synthesis of ${resources(size)}`, budget, {
    'bare': bench.workspace.synth('bare', size),
    'QuotaGuard.apply': bench.workspace.synth('guard', size),
    'cdk-nag AwsSolutionsChecks': bench.workspace.synth('nag', size),
    'built-in validator': bench.workspace.synth('builtin', size),
  });
}

function check(bench: Bench, size: number, budget: number) {
  const { workspace } = bench;
  const assembly = workspace.assembly('bare', size);
  return compare(bench, `check on ${resources(size)}`, budget, {
    'read and parse the templates': workspace.readAndParse(assembly),
    'check': checkLake(workspace, size),
    'check --format json': workspace.check([assembly, '--format', 'json'], new RegExp(`"workflows": ${size / 10},`)),
  });
}

/** Each section by the argument that selects it. The numbers are each table's seconds, and keep a whole run near four minutes. */
export const SECTIONS: Record<string, (bench: Bench) => void> = {
  synth(bench) {
    synthesize(bench, SMALL, 15);
    const [, guard, nag] = synthesize(bench, MEDIUM, 70);
    console.log("  cdk-nag's time includes printing its findings, of which this app has about eight for each state machine.");
    if (guard.added > 0 && nag.added > 0) printGoal('what we add over what cdk-nag adds', guard.added / nag.added, 0.5);
    else console.log('  Goal not judged: noise outweighs the added times. Use more rounds or a quieter machine.');
  },

  check(bench) {
    check(bench, SMALL, 2);
    const [floor, ours] = check(bench, MEDIUM, 8);
    printGoal('check over reading and parsing', ours.seconds / floor.seconds, 3);
  },

  scale(bench) {
    const { workspace } = bench;
    const [guard, largeGuard] = compare(bench, 'Synthesis of ten times the app', 40, {
      [`QuotaGuard.apply, ${resources(MEDIUM)}`]: workspace.synth('guard', MEDIUM),
      [`QuotaGuard.apply, ${resources(LARGE)}`]: workspace.synth('guard', LARGE),
      [`bare, ${resources(LARGE)}`]: workspace.synth('bare', LARGE),
    });
    printGoal('the larger synthesis over the smaller', largeGuard.seconds / guard.seconds, 12);

    const [medium, large] = compare(bench, 'check on ten times the app', 6, {
      [resources(MEDIUM)]: checkLake(workspace, MEDIUM),
      [resources(LARGE)]: checkLake(workspace, LARGE),
      [`read and parse ${resources(LARGE)}`]: workspace.readAndParse(workspace.assembly('bare', LARGE)),
    });
    printGoal('the larger check over the smaller', large.seconds / medium.seconds, 12);
    printGoal('the peak MB of the larger check', large.megabytes, 300);
  },

  adapters(bench) {
    compare(bench, `Other ways into an app of ${resources(MEDIUM)}`, 35, {
      'bare': bench.workspace.synth('bare', MEDIUM),
      'guarded constructs, with alarms': bench.workspace.synth('constructs', MEDIUM),
      'QuotaAlarms.apply': bench.workspace.synth('alarms', MEDIUM),
    });
  },

  findings(bench) {
    const { workspace } = bench;
    compare(bench, `Synthesis of ${resources(MEDIUM)} with thousands of findings`, 15, {
      'bare': workspace.synth('faulty', MEDIUM),
      'QuotaGuard.apply': workspace.synth('faulty-guard', MEDIUM),
    });
    const faulty = workspace.assembly('faulty', MEDIUM);
    compare(bench, 'check on that app, in each format', 8, Object.fromEntries(
      Object.keys(FORMATS).map((format) => [format, workspace.check([faulty, '--format', format], THOUSANDS_OF_ERRORS, 1)]),
    ));
  },

  templates(bench) {
    const { workspace } = bench;
    const [one] = Array.from({ length: 200 }, (_, index) => workspace.write(`yaml/${index}.yaml`, SMALL_YAML));
    compare(bench, 'check on YAML templates', 4, {
      'an empty Node process': { args: [workspace.write('empty.js', '')], status: 0 },
      'one small template': workspace.check([one], /Read 3 resources/),
      'a folder of 200': workspace.check(['yaml'], /Read 600 resources/),
    });
  },

  definitions(bench) {
    const { workspace } = bench;
    let count = 0;
    const analyse = (template: string, status = 0) => workspace.check([workspace.write(`flow-${count++}.json`, template)], /analysed 1 workflow/, status);
    compare(bench, 'check on one large definition', 8, {
      '1 state': analyse(states(1)),
      '500 states': analyse(states(500)),
      '5,000 states': analyse(states(5_000)),
      '20 Choices in a row': analyse(choices(20)),
      '200 Choices in a row': analyse(choices(200)),
      'a Map of 10,000 items': analyse(mapOf(1e4), 1),
      'a Map of a billion items': analyse(mapOf(1e9), 1),
    });
  },

  pack(bench) {
    compare(bench, `The cdk-nag pack on ${resources(MEDIUM)}`, 20, {
      bare: bench.workspace.synth('bare', MEDIUM),
      QuotaChecks: bench.workspace.synth('pack', MEDIUM),
    });
  },
};

/** Sections that take minutes, and run only when named. */
export const LONG_SECTIONS: typeof SECTIONS = {
  'synth-large': (bench) => synthesize(bench, LARGE, 0),
};
