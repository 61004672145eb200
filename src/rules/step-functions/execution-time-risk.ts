import { executionTime, timeFix } from './execution-time';
import { observedRun } from './observed-run';
import { ExecutionGauge, isExecution } from '../../budget/executions';
import { mayBeOver } from '../../budget/gauge';
import { formatSeconds, quote } from '../../util/format';
import { stateOfLoop, waitsForRecord } from '../../workflow/facts/plan';
import { usual } from '../../workflow/measures/amount';
import { Dialect } from '../dialect';
import { executionName } from '../gauge-wording';
import { Rule, Violation } from '../rule';
import { atRisk, limitClause, oncePerState } from '../wording';

/** Declared times leave out the other tasks, and the service's own. */
const TIMEOUT_MARGIN = 1.25;

export const executionTimeRisk: Rule = {
  id: 'execution-time-risk',
  severity: 'warning',
  summary: 'Some run of an execution takes longer than it may',
  explanation: 'Fires where a branch or the back-off of one state passes the time limit, where declared task times leave no run time to end before its own timeout, and for each loop in which an Express workflow polls with no count or timeout to end it. A wait for a lock or an item in DynamoDB has a ceiling instead. In Express, back-off counts only where fewer than five retries fit. Retries for faults of the Lambda service itself, which the CDK adds to every invocation, are left out.',
  source: executionTime.source,
  quotas: executionTime.quotas,
  check(analysis) {
    const all = analysis.gaugesOf(...executionTime.quotas).filter(isExecution);
    const full = all.filter(({ used, limit }) => used > limit.low);
    const reported = new Set(full.map(({ execution }) => execution.graph));
    const long = full.filter((gauge) => mayBeOver(gauge) && timeoutOf(gauge) >= gauge.limit.low).map((gauge) => {
      const detail = gauge.amount.clean <= gauge.limit.low ? ' if one of its states uses its retries or catchers' : ' on its longest run';
      return { ...atRisk(gauge, '', detail, observedRun(gauge)), ...timeFix(gauge, analysis) };
    });
    const open = analysis.executions.filter(({ isOpen, execution: { graph } }) => isOpen && graph.express && !reported.has(graph));
    const polls = oncePerState(open.filter((gauge) => timeoutOf(gauge) > gauge.limit.low).flatMap(endlessPolls));
    return [...long, ...all.filter(outlastsItsTimeout).map(timedOut), ...polls];
  },
};

function timeoutOf({ workflow }: ExecutionGauge): number {
  return workflow.machine.timeout?.likely ?? Infinity;
}

/** Past the quota, `execution-time` reports it. With nothing declared, the timeout is taken to be how the run is meant to end. */
function outlastsItsTimeout(gauge: ExecutionGauge): boolean {
  const { certain, limit, execution, workflow } = gauge;
  return certain > timeoutOf(gauge) && certain <= limit.low && !execution.graph.parent && workflow.machine.workload.taskSeconds.size > 0;
}

function timedOut(gauge: ExecutionGauge): Violation {
  const { resource, certain, amount } = gauge;
  return {
    resource,
    observed: certain,
    message: `With its declared task times the shortest run takes ${formatSeconds(certain)}, and the state machine times out after ${formatSeconds(timeoutOf(gauge))}.`,
    fix: (dialect) => `Set ${dialect.setting('TimeoutSeconds', Math.ceil(Math.min(usual(amount) * TIMEOUT_MARGIN, gauge.limit.low)))} on the state machine, or shorten the work.`,
  };
}

function endlessPolls(gauge: ExecutionGauge): Violation[] {
  const { resource, limit } = gauge;
  return gauge.growth().flatMap(({ step, poll }) => {
    if (step.kind !== 'loop' || !poll || step.verdict!.isTimedByWork || waitsForRecord(step) || poll.deadline <= limit.low) return [];
    const { name } = stateOfLoop(step);
    return {
      resource,
      state: name,
      limit,
      message: `${executionName(gauge.state)} polls at ${quote(name)} for as long as the job takes; for Express ${limitClause(limit, limit.low)}.`,
      fix: (dialect: Dialect) => `Make it STANDARD if the job can take ${formatSeconds(limit.low)}; otherwise set ${dialect.setting('TimeoutSeconds', limit.low)} on the state machine.`,
    };
  });
}
