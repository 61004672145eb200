import { Rule } from './rule';
import { overLimit } from './wording';
import { Gauge, isOver } from '../budget/gauge';
import { quotaById } from '../quotas/catalogue';

/** The same resources may fill two quotas, such as databases per account and per catalog, and that is one finding. */
export function countCause({ contributors, resource }: Gauge): string | undefined {
  return contributors && `${resource.stack.id}:${resource.logicalId}`;
}

/** An error for each gauge of the rule's quotas that is certain to pass its limit. */
export function limitRule({ fix, ...rule }: Pick<Rule, 'id' | 'summary' | 'explanation' | 'quotas'> & { fix: string }): Rule {
  return {
    ...rule,
    severity: 'error',
    source: quotaById(rule.quotas[0]).source,
    check: (analysis) => analysis.gaugesOf(...rule.quotas).filter(isOver).map((gauge) => ({
      ...overLimit(gauge, fix),
      cause: countCause(gauge),
    })),
  };
}
