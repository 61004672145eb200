/** Phrases that the formats share. They hold users' text as it is: each format escapes them. */
import { Finding, Place, Report, Usage } from './report';
import { formatNumber, plural } from '../util/format';

export function resourceName({ constructPath, stack, logicalId }: Place): string {
  return constructPath ?? ([stack, logicalId].filter(Boolean).join('/') || 'The app');
}

/** The resource, and the state in it. */
export function placeName(finding: Finding): string {
  return finding.state === undefined ? resourceName(finding) : `${resourceName(finding)}, state '${finding.state}'`;
}

export function fileAndLine({ file, line }: Finding): string | undefined {
  return file === undefined || line === undefined ? file : `${file}:${line}`;
}

/** "Failed: 1 error and 2 warnings". */
export function verdict({ summary: { passed, errors, warnings, strict } }: Report): string {
  const counts = `${plural(errors, 'error')} and ${plural(warnings, 'warning')}`;
  return `${passed ? 'Passed' : 'Failed'}: ${counts}${strict && warnings > 0 ? ' (strict: warnings fail)' : ''}`;
}

/** How much was seen, and how much was set aside. */
export function coverage({ summary, acknowledged, unchecked }: Report): string {
  const analysed = summary.workflows > 0 ? ` and analysed ${plural(summary.workflows, 'workflow')}` : '';
  return [
    `Read ${plural(summary.resources, 'resource')} in ${plural(summary.stacks, 'stack')}${analysed}.`,
    acknowledged.length > 0 && `${plural(acknowledged.length, 'finding')} acknowledged.`,
    unchecked.length > 0 && `${plural(unchecked.length, 'item')} not checked.`,
  ].filter(Boolean).join(' ');
}

export function amount(value: number | null): string {
  return formatNumber(value ?? Infinity);
}

/** The part of a quota that is used; 1 is all of it. */
export function fullness({ used, limit }: Usage): number {
  return used === 0 ? 0 : (used ?? Infinity) / limit;
}

/** Rounds away from 100%, so that only a quota that is exactly full shows as full. */
export function percentUsed(usage: Usage): string {
  if (usage.used === null) return '∞';
  const percent = Number((fullness(usage) * 100).toPrecision(12));
  if (percent >= 1000) return '>999%';
  if (percent > 0 && percent < 1) return '<1%';
  return `${percent > 100 ? Math.ceil(percent) : Math.floor(percent)}%`;
}

/** "12 of 20". */
export function usedOfLimit({ used, limit }: Usage): string {
  return `${amount(used)}${used === null ? ', limit' : ' of'} ${amount(limit)}`;
}

/** A bar of `width` characters that is full only when the quota is. */
export function characterBar(usage: Usage, width: number, filled: string, empty: string): string {
  return filled.repeat(Math.min(width, Math.floor(fullness(usage) * width))).padEnd(width, empty);
}

/** Where a limit came from, if it is not the default: " (override)". */
export function unusualOrigin({ origin }: Usage): string {
  return origin === 'default' ? '' : ` (${origin})`;
}

/** Returns a function that numbers the repeats of a name, for readers that merge or drop items of one name. */
export function nameRepeats(): (name: string) => string {
  const counts = new Map<string, number>();
  return (name) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count === 1 ? name : `${name} (${count})`;
  };
}

/** Names a finding by what it is about, with no figure or line, so that the name outlasts edits. */
export function identity(finding: Finding): string {
  return `${finding.rule}: ${placeName(finding)}${finding.quota === undefined ? '' : `, ${finding.quota}`}`;
}

/** Renders the AWS CLI commands that a fix holds in backticks apart from the words around them. Other backticks are users' text. */
export function mapFix<T>({ fix }: Finding, words: (text: string) => T, command: (text: string) => T): T[] {
  return fix.split(/(?<= )`(aws [\w -]+)`(?=\.(?: |$))/).map((part, index) => (index % 2 === 0 ? words(part) : command(part)));
}
