import { Command } from 'commander';
import { Output } from './output';
import { ruleIdOf } from '../engine/acknowledgements';
import { describeRule } from '../rules/describe';
import { RULES } from '../rules/rules';
import { InputError } from '../util/input-error';
import { didYouMean } from '../util/suggest';

export function addExplainCommand(program: Command, output: Output): void {
  program.command('explain')
    .description('say what a rule checks and why; with no rule, list them all')
    .argument('[rule]', 'the id of a rule')
    .action((given?: string) => {
      if (given === undefined) {
        const width = Math.max(...RULES.map(({ id }) => id.length));
        return output.out(RULES.map(({ id, severity, summary }) => `${id.padEnd(width)}  ${severity.padEnd(7)}  ${summary}\n`).join(''));
      }
      const rule = RULES.find(({ id }) => id === ruleIdOf(given));
      if (!rule) throw new InputError(`There is no rule '${given}'.${didYouMean(given, RULES.map(({ id }) => id))}`);
      output.out(`${rule.id}\n\n${describeRule(rule)}\nAcknowledge it with Validations.of(construct).acknowledge({ id: 'QuotaGuard::${rule.id}', reason: '...' })\n`);
    });
}
