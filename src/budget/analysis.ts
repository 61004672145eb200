import { countGauges } from './counts';
import { Demand } from './demand';
import { ExecutionGauge, executionGauges, fullestOf } from './executions';
import { Existing, own } from './existing';
import { Gauge, LimitsIn } from './gauge';
import { followMachines, Origin } from './origins';
import { rateDemands } from './rates';
import { RegionBudget } from './region-budget';
import { definitionGauges, pollerGauges, querySizeGauges, tagGauge } from './resource-gauges';
import { sharingOneRole } from './sources/principals';
import { sourcesOf, Starter } from './sources/sources';
import { Limit, Limits, LimitSources } from '../quotas/limits';
import { Deployment } from '../template/deployment';
import { Environment } from '../template/environment';
import { Resource } from '../template/resource';
import { Tag, TAGGED_TYPES, tagsOf } from '../template/tags';
import { TYPES } from '../template/types';
import { getOrCreate, groupBy, lazy, mapDefined, NONE } from '../util/collections';
import { FactFinder } from '../workflow/facts/facts';
import { Machine, readMachine } from '../workflow/facts/machine';
import { Observed } from '../workflow/facts/observed';
import { Pool, Pools } from '../workflow/facts/pools';
import { Reservations } from '../workflow/facts/queries';
import { DeclaredWorkload } from '../workflow/facts/workload';
import { Scenario, Workflow } from '../workflow/measures/workflow';

const DEFAULT_NEAR_LIMIT_THRESHOLD = 0.8;

export interface AnalysisOptions extends LimitSources {
  readonly nearLimitThreshold?: number;
}

/** Everything that is known about a deployment. Rules, alarms and the report read it. */
export interface Analysis {
  readonly deployment: Deployment;
  readonly nearLimitThreshold: number;
  readonly limitsIn: LimitsIn;
  /** What the snapshot shows. */
  readonly existing: Existing;
  readonly machines: readonly Machine[];
  readonly workloads: readonly DeclaredWorkload[];
  /** Of each state machine that can be followed: one for each input that it is given. */
  readonly workflows: ReadonlyMap<Machine, readonly Workflow[]>;
  /** The deployment as it is. */
  readonly scenario: Scenario;
  readonly origins: readonly Origin[];
  readonly pools: readonly Pool[];
  readonly startersOf: ReadonlyMap<Resource, readonly Starter[]>;
  /** The history and time of one execution, for each input. */
  readonly executions: readonly ExecutionGauge[];
  /** What all executions and callers use together. */
  readonly demands: readonly Demand[];
  tagged(): readonly { readonly resource: Resource; readonly tags: readonly Tag[] }[];
  /** All of the above that show a quota, the counts of resources, and the sizes of single resources. */
  gauges(): readonly Gauge[];
  gaugesByQuota(): ReadonlyMap<string, readonly Gauge[]>;
  gaugesOf(...quotas: string[]): Gauge[];
  limit(resource: Resource, quota: string): Limit;
}

export function analyse(deployment: Deployment, options: AnalysisOptions): Analysis {
  const limits = new Map<Environment, Limits>();
  const shared = new Map<string, Limits>();
  const limitsIn: LimitsIn = (environment) => getOrCreate(limits, environment, () => {
    const { account, region } = environment;
    // Each loose template is an environment of its own, with the same limits as the rest.
    return getOrCreate(shared, `${account} ${region}`, () => new Limits(options, account, region));
  });

  const existing = new Existing(options.snapshot);
  const reservations = new Reservations(deployment);
  const machines = deployment.ofType(TYPES.stateMachine).filter((resource) => !resource.isPoolPart)
    .map((resource) => readMachine(resource, limitsIn(resource.environment), reservations, observedOf(resource, existing)));
  const others = deployment.annotated.filter(({ type }) => type !== TYPES.stateMachine).map((resource) => new DeclaredWorkload(resource));
  const workloads = machines.map(({ workload }) => workload).concat(others);

  const { starters, callers, switchedOff } = sourcesOf(deployment);
  const startersOf = groupBy(starters, ({ target }) => target);
  const declaring = new Set(others.filter((workload) => workload.concurrentQueries !== undefined).map(({ subject }) => subject));
  const uncapped = callers.filter(({ resource, instances }) => instances === undefined && !declaring.has(resource));
  const doubtful = sharingOneRole(uncapped.map(({ resource }) => resource), deployment.ofType(TYPES.stateMachine));
  const queryRunners = new Set(uncapped.map(({ resource }) => resource).filter((resource) => !doubtful.has(resource)));
  const pools = new Pools(deployment);
  const { origins, followed } = followMachines(new FactFinder(machines, reservations, pools, queryRunners), startersOf, switchedOff);
  const scenario = new Scenario();
  const byMachine = groupBy(followed.map((facts) => scenario.workflowOf(facts)), ({ machine }) => machine);
  const workflows = new Map(mapDefined(machines, (machine) => (byMachine.has(machine) ? [machine, byMachine.get(machine)!] as const : undefined)));
  const executions = [...workflows.values()].flat().flatMap(executionGauges);

  const inRegions = <T extends { resource: Resource }>(all: readonly T[]) => groupBy(all, ({ resource }) => resource.environment);
  const originsIn = groupBy(origins, ({ machine }) => machine.resource.environment);
  const [callersIn, workloadsIn, poolsIn] = [inRegions(callers), inRegions(workloads), inRegions(pools.all)];
  const demands = [...new Set([...workloadsIn.keys(), ...callersIn.keys()])].flatMap((environment) => {
    const region = {
      environment,
      startersOf,
      doubtful,
      limits: limitsIn(environment),
      origins: originsIn.get(environment) ?? NONE,
      callers: callersIn.get(environment) ?? NONE,
      workloads: workloadsIn.get(environment) ?? NONE,
      pools: poolsIn.get(environment) ?? NONE,
      observed: existing.region(environment)?.workloads,
    };
    return [...new RegionBudget(region, scenario).demands(), ...rateDemands(region, scenario)];
  });

  // Placing alarms needs none of these.
  const tagged = lazy(() => deployment.ofType(...TAGGED_TYPES.keys()).map((resource) => ({ resource, tags: tagsOf(resource) })));
  const gauges = lazy(() => countGauges(deployment, limitsIn, existing).concat(
    mapDefined(tagged(), ({ resource, tags }) => tagGauge(resource, tags, limitsIn)),
    querySizeGauges(deployment, machines, limitsIn),
    definitionGauges(machines, limitsIn),
    pollerGauges(workloads, limitsIn),
    fullestOf(executions),
    demands.filter(({ target }) => !target),
  ));
  const gaugesByQuota = lazy(() => groupBy(gauges(), ({ limit }) => limit.quota.id));

  return {
    deployment,
    nearLimitThreshold: options.nearLimitThreshold ?? DEFAULT_NEAR_LIMIT_THRESHOLD,
    limitsIn,
    existing,
    machines,
    workloads,
    workflows,
    scenario,
    origins,
    pools: pools.all,
    startersOf,
    executions,
    demands,
    tagged,
    gauges,
    gaugesByQuota,
    gaugesOf: (...quotas) => quotas.flatMap((quota) => gaugesByQuota().get(quota) ?? []),
    limit: (resource, quota) => limitsIn(resource.environment).get(quota),
  };
}

function observedOf(machine: Resource, existing: Existing): Observed | undefined {
  const workloads = existing.region(machine.environment)?.workloads;
  if (!workloads) return undefined;
  const name = existing.nameOf(machine);
  if (name === null && Object.keys(workloads.stateMachines).length > 0) {
    machine.stack.deployment.leaveUnchecked(machine, 'what the account has seen of it, since the snapshot does not tell its generated name');
  }
  const seen = own(workloads.stateMachines, name ?? undefined);
  return seen ? new Observed(seen, workloads.to.slice(0, 10)) : undefined;
}
