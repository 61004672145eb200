import { Command, CommanderError } from 'commander';
import { addCheckCommand } from './check';
import { addExplainCommand } from './explain';
import { EXIT, Output } from './output';
import { addQuotasCommand } from './quotas';
import { addSyncCommand } from './sync';
import { printable } from '../report/terminal';
import { InputError } from '../util/input-error';
import { VERSION } from '../util/version';

/** Runs the command line, and returns its exit status. */
export async function run(args: readonly string[], output: Output): Promise<number> {
  let status: number = EXIT.passed;
  const program = new Command('cdk-quota-guard')
    .description('Finds Athena, S3 and Step Functions quota failures before deployment')
    .version(VERSION)
    .exitOverride()
    .configureOutput({ writeOut: output.out, writeErr: output.error });
  addCheckCommand(program, output, () => { status = EXIT.findings; });
  addQuotasCommand(program, output);
  addExplainCommand(program, output);
  addSyncCommand(program);

  try {
    await program.parseAsync(args, { from: 'user' });
    return status;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.passed : EXIT.unusable;
    // A fault of ours must not look like a pass, nor like a finding.
    output.error(error instanceof InputError ? `error: ${printable(error.message)}\n` : `cdk-quota-guard failed; please report this:\n${(error as Error).stack}\n`);
    return EXIT.unusable;
  }
}
