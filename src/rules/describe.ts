import { Rule } from './rule';
import { Limits } from '../quotas/limits';
import { formatRange } from '../util/format';

/** A longer list is left to the page of quotas. */
const MOST_QUOTAS_LISTED = 10;

/** A rule as Markdown that also reads well in a terminal. `explain` and docs/rules.md both print this. */
export function describeRule({ severity, summary, explanation, quotas, source }: Rule): string {
  const limits = new Limits({});
  const listed = quotas.length > MOST_QUOTAS_LISTED ? [] : quotas.map((id) => {
    const { low, high, quota } = limits.get(id);
    return `- \`${id}\`: ${formatRange(low, high)} ${quota.unit}`;
  });
  const paragraphs = [`${severity === 'error' ? 'Error' : 'Warning'}. ${summary}.`, explanation, listed.join('\n'), `Source: <${source}>`];
  return `${paragraphs.filter((paragraph) => paragraph !== '').join('\n\n')}\n`;
}
