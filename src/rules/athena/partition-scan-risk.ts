import { projectionOf } from '../../budget/projection';
import { TYPES } from '../../template/types';
import { formatNumber, listSome, quote } from '../../util/format';
import { isObject } from '../../util/json';
import { Rule } from '../rule';
import { athenaGuide } from '../sources';
import { limitClause } from '../wording';

export const partitionScanRisk: Rule = {
  id: 'partition-scan-risk',
  severity: 'warning',
  summary: 'Partition projection spans more partitions than one scan may read',
  explanation: 'Multiplies the values of each projected column, with `NOW` as the time of the check and an injected column as one value. The limit is per scan, so acknowledge it where every query filters on the partition columns.',
  source: athenaGuide('partition-projection-supported-types'),
  quotas: ['athena.partitions-per-scan'],
  *check(analysis) {
    for (const resource of analysis.deployment.ofType(TYPES.table)) {
      const parameters = resource.get('TableInput', 'Parameters');
      const projection = isObject(parameters) && projectionOf(parameters, Date.now());
      if (!projection) continue;
      const { partitions, columns, unread } = projection;
      const limit = analysis.limit(resource, 'athena.partitions-per-scan');
      if (partitions > limit.low) {
        const factors = listSome([...columns].map(([column, count]) => `${formatNumber(count)} of ${quote(column)}`), 6);
        yield {
          resource,
          limit,
          observed: partitions,
          message: `The table projects ${formatNumber(partitions)} partitions (${factors}); for one scan ${limitClause(limit, limit.low)}.`,
          fix: 'Narrow a range, use a coarser interval or an injected column, or make every query filter on these columns.',
        };
      } else if (unread.length > 0) {
        analysis.deployment.leaveUnchecked(resource, `the projection of ${listSome(unread.map(quote))}, whose settings are not known or cannot be read`);
      }
    }
  },
};
