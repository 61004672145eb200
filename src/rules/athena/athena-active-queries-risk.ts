import { ACTIVE_QUERY_QUOTAS, activeQueriesFix, certainExcesses } from './active-queries';
import { Demand } from '../../budget/demand';
import { mayBeOver } from '../../budget/gauge';
import { formatNumber, quote } from '../../util/format';
import { State } from '../../workflow/graph/states';
import { demandAtRisk, leaveUnboundedUnchecked, withExcuses } from '../demand';
import { Rule } from '../rule';
import { athenaGuide } from '../sources';

export const athenaActiveQueriesRisk: Rule = {
  id: 'athena-active-queries-risk',
  severity: 'warning',
  summary: 'An account and Region may run more Athena queries at once than the quota allows',
  explanation: 'Covers every way past the quota that is not certain: Maps of unknown size, queries that retry or are not awaited, schedules that meet, an API at its throttle, functions and jobs that may run queries, pools, several of these together, and an unknown Region, for which the lowest default is used. Declare a workload to replace the assumptions with your own figures. Acknowledging it on one contributor excuses that load alone.',
  source: athenaGuide('service-limits'),
  quotas: ACTIVE_QUERY_QUOTAS,
  *check(analysis, acknowledged) {
    for (const demand of analysis.demands.filter(({ limit }) => ACTIVE_QUERY_QUOTAS.includes(limit.quota.id))) {
      leaveUnboundedUnchecked(demand, 'Athena', `the quota of ${formatNumber(demand.limit.low)} active queries`);
      // What has an error of its own is not reported again, nor is a parent that starts it.
      const failing = new Set(certainExcesses(analysis).filter(({ limit }) => limit === demand.limit).map(({ workflow }) => workflow));
      const reported = failing.size === 0 ? [] : demand.contributors.filter(({ workflow }) => workflow?.family.some((one) => failing.has(one)));
      yield* withExcuses(athenaActiveQueriesRisk.id, demand, analysis, acknowledged, (left, excused) => {
        if (!mayBeOver(left)) return undefined;
        const loose = notAwaited(left);
        const name = loose && quote(loose.name);
        const how = loose?.task!.service === 'lambda' ? 'by leaving out InvocationType: Event' : 'with .sync';
        const wait = name ? `Wait for ${name} ${how}, so that its queries do not pile up. ` : '';
        const detail = name && `, since ${name} does not wait for what it starts`;
        return demandAtRisk(left, (dialect) => wait + activeQueriesFix(left, analysis, excused, dialect), detail);
      }, new Set(reported.map(({ resource }) => resource)));
    }
  },
};

function notAwaited({ contributors: [{ load }] }: Demand): State | undefined {
  const task = load?.held?.task;
  return task && !task.call!.awaits && load.held!.peak > 1 ? task.state : undefined;
}
