import { Command, Option } from 'commander';
import { Output } from './output';
import { CATALOGUE } from '../quotas/catalogue';
import { Limits } from '../quotas/limits';
import { validateLocation } from '../quotas/overrides';
import { formatRange } from '../util/format';

export function addQuotasCommand(program: Command, output: Output): void {
  program.command('quotas')
    .description("print the catalogue of quotas, at AWS's defaults")
    .option('--region <name>', 'the Region; without it, a quota that differs by Region shows its range')
    .addOption(new Option('--format <name>', 'the format').choices(['text', 'json']).default('text'))
    .action(({ region, format }: { region?: string; format: string }) => {
      validateLocation({ region });
      const limits = new Limits({}, undefined, region);
      if (format === 'text') output.out(table(limits));
      else output.out(`${JSON.stringify(CATALOGUE.map((quota) => (region ? { ...quota, value: limits.get(quota.id).low, regions: undefined } : quota)), null, 2)}\n`);
    });
}

function table(limits: Limits): string {
  const rows = [['ID', 'VALUE', 'UNIT', 'ADJUSTABLE', 'CODE'], ...CATALOGUE.map(({ id, unit, adjustable, code = '' }) => {
    const { low, high } = limits.get(id);
    return [id, formatRange(low, high), unit, adjustable ? 'yes' : 'no', code];
  })];
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return rows.map((row) => `${row.map((cell, column) => (column === 1 ? cell.padStart(widths[column]) : cell.padEnd(widths[column]))).join('  ').trimEnd()}\n`).join('');
}
