import { Rule } from './rule';
import { overLimit } from './wording';
import { isOver } from '../budget/gauge';
import { quotaById } from '../quotas/catalogue';

/** An error for each gauge of the rule's quotas that is certain to pass its limit. */
export function limitRule({ fix, ...rule }: Pick<Rule, 'id' | 'summary' | 'explanation' | 'quotas'> & { fix: string }): Rule {
  return {
    ...rule,
    severity: 'error',
    source: quotaById(rule.quotas[0]).source,
    check: (analysis) => analysis.gaugesOf(...rule.quotas).filter(isOver).map((gauge) => ({
      ...overLimit(gauge, fix),
      // The same resources may pass two quotas, such as databases per account and per catalog.
      cause: gauge.contributors && `${gauge.resource.stack.id}:${gauge.resource.logicalId}`,
    })),
  };
}
