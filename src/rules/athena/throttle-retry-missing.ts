import { athenaActiveQueries, certainExcesses, RETRY_ADVICE } from './athena-active-queries';
import { formatNumber } from '../../util/format';
import { Rule } from '../rule';

export const throttleRetryMissing: Rule = {
  id: 'throttle-retry-missing',
  severity: 'warning',
  summary: 'Queries fan out with no retry for throttling',
  explanation: 'The quota on active queries is shared with every other caller in the account and Region, so a fan-out that fits on its own can still be refused, and one refusal fails the whole Map or Parallel. A retrier on `Athena.TooManyRequestsException`, `States.TaskFailed` or `States.ALL` counts, on the task or around it.',
  source: athenaActiveQueries.source,
  quotas: [],
  *check(analysis) {
    const failing = new Set(certainExcesses(analysis).map(({ workflow }) => workflow));
    for (const workflow of analysis.workflows) {
      const { exposed, task } = workflow.occupancy('queries');
      // A child that fans out on its own has the finding.
      const isChilds = task && (workflow.childOf(task)?.occupancy('queries').exposed ?? 0) > 1;
      if (exposed <= 1 || isChilds || failing.has(workflow)) continue;
      yield {
        resource: workflow.machine.resource,
        state: task?.name,
        message: `Up to ${formatNumber(exposed)} Athena queries start side by side with no retry for throttling, so one refusal fails the execution.`,
        fix: RETRY_ADVICE,
      };
    }
  },
};
