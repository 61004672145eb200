import { ACTIVE_QUERY_QUOTAS, certainExcesses, retryAdvice } from './active-queries';
import { Analysis } from '../../budget/analysis';
import { Demand, mayBurstIn, Share } from '../../budget/demand';
import { Resource } from '../../template/resource';
import { maxBy } from '../../util/collections';
import { capitalized, formatNumber, quote } from '../../util/format';
import { ALL_QUERIES } from '../../workflow/facts/integrations';
import { Held, IDLE } from '../../workflow/measures/held';
import { Workflow } from '../../workflow/measures/workflow';
import { startersBehind } from '../demand';
import { Fix, Rule, Violation } from '../rule';
import { athenaGuide } from '../sources';
import { targetRetryAdvice } from '../step-functions/target-throttle-risk';
import { oncePerState } from '../wording';

export const throttleRetryMissing: Rule = {
  id: 'throttle-retry-missing',
  severity: 'warning',
  summary: 'Calls that may be throttled have no retry',
  explanation: 'The quota on active queries is shared with every other caller in the account and Region, so a fan-out that fits on its own can still be refused, and one refusal fails the whole Map or Parallel. It also fires where nothing bounds how often a state machine starts, as with uploads or a queue, and it calls Athena, a function with reserved concurrency or a Glue job. A retrier on the throttling error, `States.TaskFailed` or `States.ALL` counts, on the task or around it.',
  source: athenaGuide('service-limits'),
  quotas: [],
  check(analysis) {
    const failing = new Set(certainExcesses(analysis).map(({ workflow }) => workflow.machine.resource));
    const wide = fanOuts(analysis).filter(({ resource }) => !failing.has(resource));
    const reported = new Set([...failing, ...wide.map(({ resource }) => resource)]);
    const onAthena = analysis.demands.filter(({ limit }) => ACTIVE_QUERY_QUOTAS.includes(limit.quota.id)).flatMap(exposedIn)
      .filter(({ workflow }) => !workflow!.family.some(({ machine }) => reported.has(machine.resource)))
      .map((share) => unboundedStart(share, 'Athena', retryFix(share.workflow!)));
    // Past the cap, target-throttle-risk says the same.
    const onTargets = analysis.demands.filter(({ target, used, limit }) => target?.resource && used <= limit.low).flatMap((demand) => {
      const what = `${demand.target!.resource!.label}, which takes ${formatNumber(demand.limit.low)} at once,`;
      return exposedIn(demand).map((share) => unboundedStart(share, what, `${capitalized(targetRetryAdvice(demand))}.`));
    });
    return oncePerState([...wide, ...onAthena, ...onTargets]);
  },
};

function queriesOf(workflow: Workflow | undefined): Held {
  const quotas = ACTIVE_QUERY_QUOTAS.filter((quota) => workflow?.holds.has(quota));
  return quotas.length === 0 ? IDLE : workflow!.held(quotas.length === 1 ? quotas[0] : ALL_QUERIES);
}

/** Names the task that starts the query where that is in a child, since a retrier on the parent's task would never see its error. */
function retryFix(parent: Workflow): Fix {
  let workflow = parent;
  for (let child: Workflow | undefined = parent; child; child = workflow.childOf(queriesOf(workflow).task!.call!)) workflow = child;
  const where = workflow === parent ? '' : ` on ${quote(queriesOf(workflow).task!.state.name)} of ${workflow.machine.resource.label}`;
  return (dialect) => `${capitalized(retryAdvice(dialect, where))}.`;
}

function fanOuts({ workflows }: Analysis): (Violation & { resource: Resource })[] {
  return [...workflows].flatMap(([machine, all]) => {
    const workflow = maxBy(all, (one) => queriesOf(one).exposed)!;
    const { exposed, peak, task } = queriesOf(workflow);
    // A child that fans out on its own has the finding.
    if (exposed <= 1 || queriesOf(workflow.childOf(task!.call!)).exposed > 1) return [];
    const observed = task!.call!.awaits ? exposed : peak;
    const message = `Up to ${formatNumber(observed)} Athena queries run side by side with no retry for throttling, so one refusal fails its execution.`;
    return { resource: machine.resource, state: task!.state.name, observed, message, fix: retryFix(workflow) };
  });
}

function exposedIn(demand: Demand): Share[] {
  return mayBurstIn(demand).filter(({ load }) => load!.held?.exposed);
}

function unboundedStart(share: Share, target: string, fix: Fix): Violation {
  const { name } = share.load!.held!.task!.state;
  const refused = `nothing retries when ${target} refuses a call`;
  return { resource: share.resource, state: name, fix, message: `Nothing bounds how often ${startersBehind(share)} starts it, and ${refused}, so a burst fails executions.` };
}
