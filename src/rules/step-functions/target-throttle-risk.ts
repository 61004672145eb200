import { Analysis } from '../../budget/analysis';
import { Demand, failsIfRefused } from '../../budget/demand';
import { mayBeOver } from '../../budget/gauge';
import { isRelevant, widthsThatClear } from '../../budget/widths';
import { CATALOGUE, rateQuotaIdOf } from '../../quotas/catalogue';
import { Resource } from '../../template/resource';
import { TYPES } from '../../template/types';
import { groupBy, maxBy } from '../../util/collections';
import { capitalized, formatNumber, quote } from '../../util/format';
import { LAMBDA_CONCURRENCY } from '../../workflow/facts/integrations';
import { Visit } from '../../workflow/facts/plan';
import { isTargetRate } from '../../workflow/measures/traffic';
import { assumptionsOf, demandAtRisk, Excused, leaveUnboundedUnchecked, mostUsers, widthAdvice, withExcuses } from '../demand';
import { Rule, Violation } from '../rule';
import { stepFunctionsGuide } from '../sources';

const TARGET_RATES = CATALOGUE.map(({ id }) => id).filter((id) => rateQuotaIdOf(id).endsWith('-rate') && isTargetRate(id));

export const targetThrottleRisk: Rule = {
  id: 'target-throttle-risk',
  severity: 'warning',
  summary: 'A workflow makes more calls at once than their target takes, and does not retry',
  explanation: "Covers a function's reserved concurrency, the account's Lambda concurrency, a Glue job's `MaxConcurrentRuns`, and the rates of Batch, ECS and Fargate. The retrier that the CDK adds to a Lambda invocation leaves out `Lambda.TooManyRequestsException`, so one throttled call fails the whole Map. A cap that the template sets may be used to the full, and draws no `near-limit`.",
  source: stepFunctionsGuide('sfn-best-practices'),
  quotas: [LAMBDA_CONCURRENCY, 'glue.job-concurrent-runs', ...TARGET_RATES],
  check(analysis, acknowledged) {
    const demands = analysis.demands.filter(({ target }) => target);
    for (const demand of demands) {
      const { resource: target } = demand.target!;
      if (target) leaveUnboundedUnchecked(demand, `a capped target (${target.label})`, `its cap of ${formatNumber(demand.limit.low)}`);
    }
    // One call may draw on several buckets, and the tightest stands for them all.
    const tightest = [...groupBy(demands.filter(isThrottled), (demand) => (isRate(demand) ? `${demand.environment.id} ${callerOf(demand)?.call!.refusal}` : demand)).values()]
      .map((same) => maxBy(same, ({ used, limit }) => used / limit.low)!);
    return tightest.flatMap((demand) => [...withExcuses(targetThrottleRisk.id, demand, analysis, acknowledged, (left, excused) =>
      (isThrottled(left) ? violationOf(left, analysis, excused) : undefined))]);
  },
};

const isThrottled = (demand: Demand) => mayBeOver(demand) && isRelevant(demand);
const isRate = ({ limit }: Demand) => TARGET_RATES.includes(limit.quota.id);

function violationOf(demand: Demand, analysis: Analysis, excused: Excused): Violation {
  const retry = targetRetryAdvice(demand);
  const violation = demandAtRisk(demand, (dialect) => {
    const narrow = widthAdvice(widthsThatClear(demand, analysis, excused), dialect);
    return narrow ? `${narrow}, or ${retry}.` : `${capitalized(raiseCapAdvice(demand) ?? retry)}.`;
  }, ', with no retry for throttling');
  const { resource: target } = demand.target!;
  if (!target) return violation;
  const cap = target.type === TYPES.job ? ' that outlasts a run; its MaxConcurrentRuns allows' : '; its reserved concurrency is';
  const calls = demand.used === Infinity ? 'Any number of' : `Up to ${formatNumber(demand.used)}`;
  const message = `${calls} calls go to ${target.label} at once, with no retry for throttling${cap} ${formatNumber(demand.limit.low)}.`;
  return { ...violation, related: [...violation.related!, target], message: message + mostUsers(demand) + assumptionsOf(demand) };
}

/** A queue or a retry cannot catch up with runs that each outlast the time to the next. */
function raiseCapAdvice(demand: Demand): string | undefined {
  const { target, used, contributors } = demand;
  if (target!.resource?.type !== TYPES.job || used === Infinity) return undefined;
  const raise = `set the job's MaxConcurrentRuns to ${Math.ceil(used)}`;
  return contributors.some(({ executions }) => executions > 1) ? `${raise}, or start it less often` : `${raise}, ${targetRetryAdvice(demand)}`;
}

export function targetRetryAdvice(demand: Demand): string {
  const { call, state, inChild } = callerOf(demand)!;
  const isShared = demand.contributors.filter(failsIfRefused).length > 1;
  const where = isShared ? ' on every task that calls it,' : inChild ? ` on ${quote(state.name)} of ${inChild.label}` : '';
  const retry = `retry ${call!.refusal}${where} with back-off and full jitter`;
  // A retrier's default of seven seconds does not outlast a run.
  return demand.target!.resource?.type === TYPES.job ? `enable the job's JobRunQueuingEnabled, or ${retry} for as long as the other runs take` : retry;
}

/** The task that makes the calls. Where it is in a child, a retrier on the parent's task would never see its error. */
function callerOf({ contributors, target, limit: { quota: { id } } }: Demand): (Visit & { inChild?: Resource }) | undefined {
  const makesCalls = ({ call }: Visit) => call?.holds.includes(target!.resource ?? id) || call?.rates.includes(rateQuotaIdOf(id));
  for (const { workflow } of contributors) {
    for (const member of workflow?.family ?? []) {
      const task = member.facts.steps.filter((step) => step.kind === 'visit').find(makesCalls);
      if (task) return { ...task, inChild: member === workflow ? undefined : member.machine.resource };
    }
  }
  return undefined;
}
