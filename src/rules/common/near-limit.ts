import { tagCount } from './tag-count';
import { Gauge, isOver } from '../../budget/gauge';
import { formatNumber } from '../../util/format';
import { mostUsers } from '../demand';
import { countCause } from '../limit-rule';
import { Rule } from '../rule';
import { STEP_FUNCTIONS_QUOTAS_PAGE } from '../sources';
import { amountOf, limitClause, violationOf } from '../wording';

export const nearLimit: Rule = {
  id: 'near-limit',
  severity: 'warning',
  summary: 'A quota is nearly used up',
  explanation: 'Fires at 80% of a count, a tag count, the size of a query or definition, the history or time of an execution, active queries or a rate; the `nearLimitThreshold` option moves that mark. It also fires where a count passes its quota only under some conditions. Acknowledging it never hides the error at the limit itself.',
  source: STEP_FUNCTIONS_QUOTAS_PAGE,
  quotas: [],
  *check(analysis) {
    const near = analysis.gauges().filter((gauge) => gauge.used > 0 && gauge.used / gauge.limit.low >= analysis.nearLimitThreshold && !isOver(gauge));
    const estimated = new Set<Gauge>(near.length === 0 ? [] : [...analysis.executions, ...analysis.demands]);
    for (const gauge of near) {
      const { used, limit } = gauge;
      // Past the limit, these have a warning of their own.
      if (used > limit.low && (estimated.has(gauge) || tagCount.quotas.includes(limit.quota.id))) continue;

      const demand = analysis.demands.find((one) => one === gauge);
      const share = used > limit.low ? ' if all that may be created is' : `, ${formatNumber(Math.floor(used / limit.low * 100))}% of the quota`;
      const message = `${gauge.describe(amountOf(used, limit.quota))}${share}; ${limitClause(limit, limit.low)}.${demand ? mostUsers(demand) : ''}`;
      const room = used < limit.low ? `There is room for ${amountOf(limit.low - used, limit.quota)} more` : 'There is no room left';
      yield {
        ...violationOf(gauge, used, message, `${room}: use less before it grows, or acknowledge this if it will not.`),
        cause: demand ? undefined : countCause(gauge),
      };
    }
  },
};
