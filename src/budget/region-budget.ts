/** Adds up what is held at once in one account and Region. */
import { callerLoad, declaredOnSchedule, scheduledRuns } from './caller-loads';
import { biggestFirst, burstStartersOf, Change, Demand, failsIfRefused, Share } from './demand';
import { Load, machineLoad } from './loads';
import { Origin, paceOf, workflowsOf } from './origins';
import { QueryCaller, Starter } from './sources/sources';
import { heaviestTogether, ownPeakOf, peakOf } from './timeline/timeline';
import { Limit, Limits } from '../quotas/limits';
import { ObservedWorkloads } from '../quotas/snapshot';
import { Environment } from '../template/environment';
import { Resource } from '../template/resource';
import { instancesOf } from '../template/targets';
import { TYPES } from '../template/types';
import { getOrCreate, groupBy, lazy, mapDefined, maxBy, NONE, sumOf } from '../util/collections';
import { asBoolean } from '../util/json';
import { activeQueriesId, Capacity, LAMBDA_CONCURRENCY, OPEN_EXECUTIONS } from '../workflow/facts/integrations';
import { isPoolSlots, Pool } from '../workflow/facts/pools';
import { classify, QueryKind } from '../workflow/facts/sql';
import { DeclaredWorkload } from '../workflow/facts/workload';
import { OPEN_MAP_RUNS, Scenario } from '../workflow/measures/workflow';

/** All that lies in one account and Region. */
export interface Region {
  readonly environment: Environment;
  readonly limits: Limits;
  readonly origins: readonly Origin[];
  readonly callers: readonly QueryCaller[];
  /** The callers whose queries are no part of the workflows that call them, since it is not known which of them query. */
  readonly doubtful: ReadonlySet<Resource>;
  readonly startersOf: ReadonlyMap<Resource, readonly Starter[]>;
  readonly workloads: readonly DeclaredWorkload[];
  readonly pools: readonly Pool[];
  readonly observed?: ObservedWorkloads | null;
}

interface Total {
  readonly used: number;
  readonly shares: Share[];
  readonly at?: number;
}

const SUBJECT = { kind: 'demand' } as const;

export class RegionBudget {
  private readonly users = new Map<Capacity, Origin[]>();
  private readonly known = new Map<Capacity, Map<Origin, Load | undefined>>();
  /** `ConcurrentQueries`, by the resource that declares them. */
  private readonly declared = new Map<Resource, number>();
  private readonly callersByResource = lazy(() => groupBy(this.region.callers, ({ resource }) => resource));

  constructor(private readonly region: Region, private readonly base: Scenario) {
    groupBy(region.workloads.filter(({ concurrentQueries }) => concurrentQueries !== undefined), ({ subject }) => subject).forEach((all, subject) => {
      const figures = all.map(({ resource, concurrentQueries }) => ({ condition: resource.condition, amount: concurrentQueries! }));
      this.declared.set(subject, heaviestTogether(figures).amount);
    });
    for (const origin of region.origins) {
      const held = new Set<Capacity>([OPEN_EXECUTIONS]);
      workflowsOf(origin, base).forEach(({ holds }) => holds.forEach((capacity) => held.add(capacity)));
      held.forEach((capacity) => getOrCreate(this.users, capacity, () => []).push(origin));
    }
  }

  public demands(): Demand[] {
    const { limits } = this.region;
    const queries = (['dml', 'ddl'] as const).map((kind) => this.withObserved(kind, this.queries(kind)));
    const open = [OPEN_EXECUTIONS, OPEN_MAP_RUNS].map((quota) => this.demand(limits.get(quota), (change) => addUp(this.loadsOn(quota, change))));
    const targets = [...this.users.keys()].flatMap((capacity) => (capacity instanceof Resource ? this.onTarget(capacity) : []));
    // Unrelated state machines seldom meet at their widest, so each is held against the account's functions alone.
    const account = limits.get(LAMBDA_CONCURRENCY);
    const functions = (this.users.get(LAMBDA_CONCURRENCY) ?? NONE).filter((origin) => this.mayFill(origin, account)).map((origin) =>
      this.demand(account, (change) => addUp(this.loadsOn(LAMBDA_CONCURRENCY, change, false, [origin])), {}));
    return [...queries, ...open, ...targets, ...functions].filter((demand) => demand !== undefined);
  }

  /** Most state machines call a function, and few are wide or busy enough to be worth measuring for it. */
  private mayFill(origin: Origin, { low }: Limit): boolean {
    const { machine, starts } = origin;
    const isBusy = paceOf(origin) !== undefined || machine.workload.taskSeconds.size > 0 || starts.some(({ starter }) => starter?.throttle);
    return isBusy || starts.length * Math.max(...workflowsOf(origin, this.base).map(({ widest }) => widest)) > low;
  }

  private demand(limit: Limit, totalAfter: (change: Change) => Total, target?: Demand['target'], change?: Change): Demand | undefined {
    const { used, shares, at } = totalAfter(change ?? { scenario: this.base });
    if (shares.length === 0) return undefined;
    const contributors = biggestFirst(shares);
    const revised = (other: Change) => this.demand(limit, totalAfter, target, other);
    const { environment } = this.region;
    return { limit, environment, resource: contributors[0].resource, certain: 0, used, contributors, subject: SUBJECT, target, at, revised };
  }

  private queries(kind: QueryKind): Demand | undefined {
    const quota = activeQueriesId(kind);
    return this.demand(this.region.limits.get(quota), (after) => {
      const pooled = [...this.users.keys()].filter(isPoolSlots).filter((slots) => slots.quota === quota)
        .flatMap((slots) => capped(this.loadsOn(slots, after).map((load) => ({ ...load, cause: 'pool' })), poolLoad(slots.pool)));
      const isCounted = ({ resource }: Load) => !after.excused?.has(resource);
      const total = addUp(this.withDeclared(kind, [...this.loadsOn(quota, after), ...this.callerLoads(kind, after), ...pooled]).filter(isCounted));
      // Pools promise their slots whatever uses them today.
      const promised = addUp(kind === 'dml' ? this.region.pools.map(poolLoad).filter(isCounted) : NONE);
      return promised.used > total.used ? promised : total;
    });
  }

  private callerLoads(kind: QueryKind, change: Change): Load[] {
    const { callers, doubtful, startersOf } = this.region;
    return callers.flatMap((caller) => {
      const { resource, instances = Infinity } = caller;
      const all = startersOf.get(resource) ?? NONE;
      const starters = all.filter(({ queryKind = 'dml' }) => queryKind === kind);
      if (this.declared.has(resource) || (all.length > 0 ? starters.length === 0 : classify(caller.sql ?? '').kind !== kind)) return [];
      // What a service declares is the load of its tasks.
      const undeclared = starters.filter((starter) => starter.kind !== 'service' || !this.declared.has(starter.resource));
      const isCalled = this.users.has(resource) && !doubtful.has(resource);
      const own = callerLoad(caller, undeclared, isCalled || undeclared.length < starters.length);
      // Without a cap, the queries of its callers are a part of what their workflows hold.
      const called = (instances < Infinity ? this.loadsOn(resource, change) : []).map((load) => ({ ...load, held: { ...load.held!, exposed: 0 } }));
      return capped(own ? [own, ...called] : called, { resource, constant: instances, timed: NONE, cause: 'cap' });
    });
  }

  /** `ConcurrentQueries` bounds what is unknown of a resource, but does not hide what its definition shows. */
  private withDeclared(kind: QueryKind, loads: Load[]): Load[] {
    const { declared } = this;
    if (kind !== 'dml' || declared.size === 0) return loads;
    const byResource = groupBy(loads, ({ resource }) => (declared.has(resource) ? resource : undefined));
    return [...loads.filter(({ resource }) => !declared.has(resource)), ...[...declared].flatMap(([resource, constant]): Load[] => {
      const shown = byResource.get(resource) ?? NONE;
      if (addUp(shown).used <= constant) return this.declaredLoads(resource, constant);
      return shown.map((load) => ({ ...load, unbounded: undefined, observedOnly: undefined }));
    })];
  }

  private declaredLoads(resource: Resource, constant: number): Load[] {
    const always: Load = { resource, constant, timed: NONE, cause: 'declared' };
    const caller = this.users.has(resource) ? undefined : this.callersByResource().get(resource)?.[0];
    const scheduled = caller && declaredOnSchedule(caller, this.region.startersOf.get(resource) ?? NONE, constant);
    return scheduled && ownPeakOf(scheduled.timed) <= constant ? [scheduled] : [always];
  }

  private withObserved(kind: QueryKind, demand: Demand | undefined): Demand | undefined {
    const { observed } = this.region;
    const peak = (kind === 'dml' ? observed?.peakDmlQueries : observed?.peakDdlQueries) ?? 0;
    // The account's figure includes the callers for whom a share is kept.
    if (!demand || peak <= demand.used || demand.limit.reservedShare > 0) return demand;
    return { ...demand, used: peak, at: undefined, observed: { until: observed!.to.slice(0, 10) } };
  }

  private onTarget(resource: Resource): (Demand | undefined)[] {
    const { limits, startersOf } = this.region;
    const isJob = resource.type === TYPES.job;
    if (isJob && asBoolean(resource.get('JobRunQueuingEnabled'))) return [];
    const byDefault = limits.get(isJob ? 'glue.job-concurrent-runs' : LAMBDA_CONCURRENCY);
    const cap = isJob && resource.get('ExecutionProperty', 'MaxConcurrentRuns') === undefined ? byDefault.low : instancesOf(resource);
    // A function with none reserved is switched off on purpose.
    if (!cap) return [];
    const limit = { ...byDefault, low: cap, high: cap, reservedShare: 0, quota: { ...byDefault.quota, adjustable: false } };
    // A state machine that is started by hand is not taken to be started while another runs.
    const isByHand = (origin: Origin) => !paceOf(origin) && origin.starts.every(({ starter }) => !starter || starter.kind === 'deployment');
    const groups = groupBy(this.users.get(resource)!, (origin) => (isByHand(origin) ? origin : 'started'));
    return Array.from(groups, ([key, origins]) => this.demand(limit, (change) => {
      const loads = this.loadsOn(resource, change, false, origins);
      const meetsTriggers = isJob && key === 'started' && !change.excused?.has(resource);
      const all = meetsTriggers ? addUp([...loads, scheduledRuns(resource, startersOf.get(resource) ?? NONE, loads)]) : undefined;
      // A peak that the triggers make by themselves fails no execution.
      return all?.shares.some(failsIfRefused) ? all : addUp(loads);
    }, { resource }));
  }

  private loadsOn(capacity: Capacity, { scenario, excused }: Change, mayMeet = true, origins = this.users.get(capacity) ?? NONE): Load[] {
    const known = getOrCreate(this.known, capacity, () => new Map());
    return mapDefined(origins, (origin) => {
      if (excused?.has(origin.machine.resource)) return undefined;
      const isAsItIs = scenario === this.base || workflowsOf(origin, this.base).every((one) => scenario.workflowOf(one.facts) === one);
      const load = () => machineLoad(origin, capacity, scenario, mayMeet);
      return isAsItIs && mayMeet ? getOrCreate(known, origin, load) : load();
    });
  }
}

function poolLoad({ resource, slots, label }: Pool): Load {
  return { resource, label, constant: slots, timed: NONE, cause: 'pool' };
}

/** Loads that pass through something which holds no more than `full`. */
function capped(loads: Load[], full: Load): Load[] {
  return full.constant < Infinity && (loads.some(({ unbounded }) => unbounded) || addUp(loads).used > full.constant) ? [full] : loads;
}

/** A state machine whose starters are switched off must fit by itself, but is not taken to run beside the others. */
function addUp(loads: readonly Load[]): Total {
  const isPaused = ({ cause }: Load) => cause === 'paused';
  const total = together(loads.filter((load) => !isPaused(load)));
  const widest = maxBy(loads.filter(isPaused), ({ constant }) => constant);
  if (!widest || widest.constant <= total.used) return total;
  // What nothing bounds is still listed.
  const unbounded = total.shares.filter(burstStartersOf).map((share) => ({ ...share, used: 0 }));
  const { used, shares } = together([widest]);
  return { used, shares: [...shares, ...unbounded] };
}

function together(loads: readonly Load[]): Total {
  const timed = loads.flatMap((load) => load.timed);
  const onSchedules = timed.length > 0 ? peakOf(timed) : undefined;
  // Nothing says that callers with no starter ever run together. They are listed as unchecked.
  const [, ...alsoUnstarted] = loads.filter(({ unbounded }) => unbounded?.length === 0);
  const apart = new Set(alsoUnstarted);
  const constants = loads.map((load) => ({ condition: load.resource.condition, amount: apart.has(load) ? 0 : load.constant }));
  const { amount, included } = heaviestTogether(constants);
  let next = 0;
  const shares = loads.map((load, index): Share => {
    const used = (included[index] ? constants[index].amount : 0) + sumOf(load.timed, () => onSchedules!.shares[next++]);
    const { resource, workflow, held } = load;
    return { resource, used, load, workflow, maps: held?.maps ?? NONE, executions: Math.ceil(used / (held?.peak ?? Infinity)) || 1 };
  });
  const counted = shares.filter(({ used, load }) => used > 0 || load!.timed.length > 0 || load!.unbounded);
  return { used: amount + (onSchedules?.amount ?? 0), shares: counted, at: onSchedules?.at };
}
