import { athenaActiveQueries, certainExcesses, RETRY_ADVICE } from './athena-active-queries';
import { mayBeOver } from '../../budget/gauge';
import { sumOf } from '../../util/collections';
import { quote } from '../../util/format';
import { demandAtRisk } from '../demand';
import { Rule } from '../rule';

export const athenaActiveQueriesRisk: Rule = {
  id: 'athena-active-queries-risk',
  severity: 'warning',
  summary: 'The state machines of an account and Region may run more Athena queries at once than the quota allows',
  explanation: 'Covers every way past the quota that is not certain: Maps of unknown size, queries that retry or are not awaited, schedules that overlap, several state machines together, and an unknown Region, for which the lowest default is used. Declare a workload to replace the assumptions with your own figures.',
  source: athenaActiveQueries.source,
  quotas: athenaActiveQueries.quotas,
  *check(analysis) {
    const excesses = certainExcesses(analysis);
    for (const demand of analysis.demands) {
      if (!athenaActiveQueries.quotas.includes(demand.limit.quota.id) || !mayBeOver(demand)) continue;
      // What has an error of its own is not reported again.
      const failing = new Set(excesses.filter(({ limit }) => limit === demand.limit).map(({ workflow }) => workflow.machine));
      const contributors = demand.contributors.filter(({ caller }) => !failing.has(caller.machine));
      const used = sumOf(contributors, (share) => share.used);
      if (used <= demand.limit.low) continue;

      const { resource, occupancy, caller, executions } = contributors[0];
      const rest = { ...demand, resource, contributors, used };
      if (occupancy!.detached > 0) {
        const detail = `, since ${quote(occupancy!.task!.name)} does not wait for what it starts`;
        yield demandAtRisk(rest, 'Wait for each query or child execution with .sync, so that MaxConcurrency bounds them.', detail);
      } else if (executions > caller.together) {
        yield demandAtRisk(rest, `Start the state machine less often, or make its queries end sooner.${occupancy!.exposed > 0 ? ` ${RETRY_ADVICE}` : ''}`);
      } else {
        yield demandAtRisk(rest, occupancy!.exposed > 0 ? RETRY_ADVICE : 'The retries absorb a short excess, but other callers of Athena are refused meanwhile.');
      }
    }
  },
};
