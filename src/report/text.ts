import { Finding, Report, Usage } from './report';
import { printable } from './terminal';
import { characterBar, coverage, fileAndLine, percentUsed, placeName, resourceName, unusualOrigin, usedOfLimit, verdict } from './wording';
import { formatNumber } from '../util/format';

const COLUMNS = 100;
const BAR_WIDTH = 20;
const FULLEST_QUOTAS = 5;
/** Side lists stop here, so that they cannot push the findings off the screen. */
const LONGEST_LIST = 20;

export function text(report: Report): string {
  const paragraphs = [
    ...report.findings.map(describeFinding),
    list('Not checked', report.unchecked, (item) => `${resourceName(item)}: ${item.reason}`),
    list('Alarms added', report.alarms, (alarm) => `${alarm.kind} at ${resourceName(alarm)}: ${alarm.reason}`),
    report.notices.flatMap((notice) => wrap(notice, 'Note: ')),
    [`${verdict(report)}.`, ...wrap(coverage(report), '')],
    fullestQuotas(report.usage.slice(0, FULLEST_QUOTAS)),
  ];
  return `${paragraphs.filter((lines) => lines.length > 0).map((lines) => lines.join('\n')).join('\n\n')}\n`;
}

function describeFinding(finding: Finding): string[] {
  const file = fileAndLine(finding);
  return [
    printable(`${finding.severity} ${finding.rule}: ${placeName(finding)}`),
    ...wrap(finding.message, '  '),
    ...wrap(finding.fix, '  Fix: '),
    ...file === undefined ? [] : [`  At:  ${printable(file)}`],
  ];
}

function list<T>(title: string, items: readonly T[], describe: (item: T) => string): string[] {
  if (items.length === 0) return [];
  const lines = [`${title}:`, ...items.slice(0, LONGEST_LIST).flatMap((item) => wrap(describe(item), '  - '))];
  if (items.length > LONGEST_LIST) lines.push(`  and ${formatNumber(items.length - LONGEST_LIST)} more; --format json lists them all`);
  return lines;
}

function fullestQuotas(usages: readonly Usage[]): string[] {
  if (usages.length === 0) return [];
  return ['Fullest quotas:', ...usages.flatMap((usage) => {
    const gauge = `  [${characterBar(usage, BAR_WIDTH, '#', '.')}] ${percentUsed(usage).padStart(5)}  `;
    return [
      ...wrap(`${usage.name}: ${usedOfLimit(usage)}${unusualOrigin(usage)}`, gauge),
      ...wrap(usage.scope, ' '.repeat(gauge.length)),
    ];
  })];
}

/** Breaks at spaces, with a hanging indent. A long word or a `command` stays whole, so that it can be copied. */
function wrap(prose: string, lead: string): string[] {
  const [first = '', ...words] = printable(prose).trim().match(/ *(?:`[^`]*`|[^ ])[^ ]*/g) ?? [];
  const lines: string[] = [];
  let line = lead + first;
  for (const word of words) {
    if (line.length + word.length <= COLUMNS) {
      line += word;
    } else {
      lines.push(line);
      line = ' '.repeat(lead.length) + word.trimStart();
    }
  }
  return [...lines, line];
}
