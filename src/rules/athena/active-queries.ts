/** What the rules on active queries share. */
import { Analysis } from '../../budget/analysis';
import { Demand, Share } from '../../budget/demand';
import { widthsThatClear } from '../../budget/widths';
import { Limit } from '../../quotas/limits';
import { FUNCTION } from '../../template/targets';
import { getOrCreate, maxBy, sumOf } from '../../util/collections';
import { listSome, plural } from '../../util/format';
import { activeQueriesId, QUERY_REFUSAL } from '../../workflow/facts/integrations';
import { QueryKind } from '../../workflow/facts/sql';
import { Held } from '../../workflow/measures/held';
import { Workflow } from '../../workflow/measures/workflow';
import { Excused, labelOf, widthAdvice } from '../demand';
import { Dialect } from '../dialect';

export const QUERY_KINDS = ['dml', 'ddl'] as const;
export const ACTIVE_QUERY_QUOTAS = QUERY_KINDS.map(activeQueriesId);

export function retryAdvice({ isCdk }: Dialect, where = ''): string {
  return `retry ${QUERY_REFUSAL}${where} with back-off and full jitter${isCdk ? ', as AthenaQuery does' : ''}`;
}

export interface Excess {
  readonly workflow: Workflow;
  readonly kind: QueryKind;
  readonly held: Held;
  readonly executions: number;
  readonly observed: number;
  readonly limit: Limit;
}

const excesses = new WeakMap<Analysis, Excess[]>();

/** The state machines that are certain to start more queries than the quota allows. */
export function certainExcesses(analysis: Analysis): Excess[] {
  return getOrCreate(excesses, analysis, () => [...analysis.workflows.values()].flatMap((workflows) => QUERY_KINDS.flatMap((kind) => {
    const quota = activeQueriesId(kind);
    const worst = maxBy(workflows.filter(({ holds }) => holds.has(quota)).map((workflow): Excess => {
      const held = workflow.held(quota);
      const { peak = 0, atStart = 0 } = held.certain ?? {};
      const together = workflow.machine.workload.concurrentExecutions ?? 1;
      const executions = together * atStart > peak ? together : 1;
      return { workflow, kind, held, executions, observed: Math.max(peak, executions * atStart), limit: workflow.machine.limits.get(quota) };
    }), ({ observed }) => observed);
    return worst && worst.observed > worst.limit.high ? worst : [];
  })));
}

/** Whether its queries are tasks, and not behind a pool yet. Express cannot wait for a slot. */
function canPool({ workflow, load }: Share): boolean {
  return load!.cause !== 'pool' && (workflow?.family.some(({ machine }) => [...machine.queries.keys()].some(({ graph }) => !graph.express)) ?? false);
}

/** Narrower Maps where they are enough, and a pool of a size that fits. */
export function activeQueriesFix(demand: Demand, analysis: Analysis, excused: Excused, dialect: Dialect): string {
  const { contributors, limit, observed } = demand;
  const room = Math.ceil(limit.low * analysis.nearLimitThreshold - 1e-9) - 1;
  const others = contributors.filter((share) => !canPool(share));
  const pools = analysis.pools.filter(({ resource }) => resource.environment === demand.environment && !excused.has(resource));
  const slots = room - Math.max(sumOf(others, ({ used }) => used), sumOf(pools, (pool) => pool.slots));
  const usePool = dialect.isCdk ? 'run each query as an AthenaQuery with one `pool`' : 'use a pool in the CDK';
  const pool = others.length < contributors.length && slots > 0 && !observed && `${usePool}: \`new QueryPool(stack, 'Pool', { slots: ${slots} })\``;

  const narrow = widthAdvice(widthsThatClear(demand, analysis, excused), dialect);
  const isExposed = contributors.some(({ load }) => load!.held?.exposed && load!.cause !== 'pool');
  if (narrow) return `${narrow}${isExposed ? `, and retry ${QUERY_REFUSAL}` : ''}.${pool ? ` Or ${pool}.` : ''}`;
  const roomFor = ({ used }: Share) => (observed ? 0 : room - (demand.used - used));
  const [first] = contributors;
  // A pool cannot catch up with starts that keep coming faster than it works.
  const slower = roomFor(first) >= (first.load!.held?.peak ?? Infinity) && fewerStarts(first, roomFor(first), analysis);
  if (slower) return `${slower}.${pool ? ` Or ${pool}.` : ''}`;
  if (pool) return `To hold the load, ${pool}.`;
  const [top = first] = others;
  return roomFor(top) > 0 ? `${boundOf(top, roomFor(top), analysis)}.` : `Keep all callers to ${room} queries at once together.`;
}

/** Where the executions of a state machine overlap because of what starts them. */
function fewerStarts(share: Share, most: number, { startersOf }: Analysis): string | undefined {
  const spread = share.load!.isUntimed ? 'Set a timeout and spread the schedules of' : 'Spread the schedules of';
  const schedule = startersOf.get(share.resource)?.length === 1 ? 'Slow the schedule of' : spread;
  const change = { throttle: 'Lower the throttle of the API that starts', schedule }[share.load!.cause as string];
  const executions = Math.floor(most / share.load!.held!.peak);
  return change && share.executions > 1 ? `${change} ${labelOf(share)}, until it has ${plural(executions, 'execution')} at once at most` : undefined;
}

/** How to hold one pool or caller to a figure. */
function boundOf(share: Share, most: number, { startersOf }: Analysis): string {
  const { resource, load, workflow } = share;
  const starters = startersOf.get(resource) ?? [];
  if (load!.cause === 'pool') return `Give the pool ${labelOf(share)} ${most} slots`;
  if (load!.cause === 'declared' || workflow) return `Keep ${labelOf(share)} to ${most} queries at once`;
  if (starters.length > 0 && starters.every(({ kind }) => kind === 'deployment')) return `Add dependencies so that at most ${most} of the custom resources are created at a time`;
  if (starters.length === 1 && starters[0].kind === 'service') return `Let ${starters[0].resource.label} scale to ${plural(most, 'task')} at most`;
  if (starters.length === 1 && starters[0].kind === 'queue' && most > 1) return `Set the MaximumConcurrency of ${starters[0].resource.label} to ${most}`;
  if (starters.length > 1 && starters.every(({ kind }) => kind === 'queue') && most >= 2 * starters.length) {
    return `Set the MaximumConcurrency of ${listSome(starters.map((starter) => starter.resource.label))} to ${most} together`;
  }
  return `Hold ${labelOf(share)} to ${most} at once${FUNCTION.types.includes(resource.type) ? ' with its reserved concurrency' : ''}`;
}
