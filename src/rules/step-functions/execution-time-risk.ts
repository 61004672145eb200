import { executionTime, timeFix } from './execution-time';
import { isOver, mayBeOver } from '../../budget/gauge';
import { executionName } from '../../budget/sizes';
import { formatSeconds, quote } from '../../util/format';
import { endlessPolls } from '../../workflow/ceilings';
import { Rule } from '../rule';
import { atRisk, limitClause } from '../wording';

export const executionTimeRisk: Rule = {
  id: 'execution-time-risk',
  severity: 'warning',
  summary: 'Some run of an execution takes longer than it may',
  explanation: 'Fires where a branch or the back-off of retries passes the time limit, and where an Express workflow polls with no counter or timeout to end the loop. Retries for faults of the Lambda service itself, which the CDK adds to every invocation, are left out.',
  source: executionTime.source,
  quotas: executionTime.quotas,
  *check({ executions }) {
    for (const gauge of executions) {
      const { workflow, execution, limit, resource } = gauge;
      const timeout = workflow.likelyTimeout ?? Infinity;
      if (!executionTime.quotas.includes(limit.quota.id) || isOver(gauge) || timeout < limit.low) continue;
      if (mayBeOver(gauge)) {
        const needsRetries = workflow.seconds.of(execution, 'plain') <= limit.low;
        yield { ...atRisk(gauge, '', needsRetries ? ' if its retries and catchers are used' : ' on its longest run'), ...timeFix(gauge, 'worst') };
        continue;
      }
      const [loop] = execution.express && timeout > limit.low ? endlessPolls(workflow, execution) : [];
      if (!loop) continue;
      yield {
        resource,
        state: loop.wait!.name,
        limit,
        message: `${executionName(execution)} polls at ${quote(loop.wait!.name)} for as long as the job takes; for Express ${limitClause(limit, limit.low)}.`,
        fix: `Make it STANDARD if the job can take ${formatSeconds(limit.low)}; otherwise end the loop with a counter or a timeout.`,
      };
    }
  },
};
