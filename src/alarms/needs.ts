// Every alarm that could fire for a deployment, each with the ground on which it is worth having.
import { AlarmKind } from './options';
import { Analysis } from '../budget/analysis';
import { countGauges, machineOf } from '../budget/counts';
import { Demand, mayBurstIn } from '../budget/demand';
import { EXPRESS_TIME, HISTORY } from '../budget/executions';
import { Gauge } from '../budget/gauge';
import { pilesUp } from '../budget/versions';
import { apiOf, rateQuotaIdOf } from '../quotas/catalogue';
import { Limit } from '../quotas/limits';
import { labelOf } from '../rules/demand';
import { demandClause } from '../rules/gauge-wording';
import { isKnown } from '../template/references';
import { Resource } from '../template/resource';
import { TYPES } from '../template/types';
import { NONE } from '../util/collections';
import { formatNumber, formatSeconds } from '../util/format';
import { asBoolean, asText } from '../util/json';
import { LAMBDA_CONCURRENCY, OPEN_EXECUTIONS, startRateId } from '../workflow/facts/integrations';
import { Machine } from '../workflow/facts/machine';
import { isPoolSlots } from '../workflow/facts/pools';
import { Graph } from '../workflow/graph/states';
import { Growth } from '../workflow/measures/growth';
import { isTargetRate } from '../workflow/measures/traffic';
import { TRANSITION_RATE } from '../workflow/measures/workflow';

interface Ground {
  /** `likely` holds for any watched resource, `guarded` for a guarded construct, `all` where all alarms are asked for. */
  readonly basis: 'likely' | 'guarded' | 'all';
  /** Completes "Added because ...". */
  readonly reason: string;
}

interface Alarm {
  readonly kind: AlarmKind;
  /** The API, or the label of a Distributed Map. */
  readonly part?: string;
  readonly limit?: number;
}

export interface Call extends Ground, Alarm {
  readonly resource: Resource;
}

const LIKELY_SHARE = 0.5;
const ASKED: Ground = { basis: 'all', reason: 'all alarms were asked for' };
const everyGuarded = (what: string): Ground => ({ basis: 'guarded', reason: `every guarded ${what} has it` });

const HELD_KINDS: Record<string, AlarmKind> = {
  'athena.active-dml-queries': AlarmKind.ACTIVE_DML_QUERIES,
  'athena.active-ddl-queries': AlarmKind.ACTIVE_DDL_QUERIES,
  'sfn.open-executions': AlarmKind.OPEN_EXECUTIONS,
  'sfn.open-map-runs': AlarmKind.OPEN_MAP_RUNS,
};
const COUNT_KINDS: Record<string, AlarmKind> = {
  'sfn.versions-per-state-machine': AlarmKind.VERSION_COUNT,
  'sfn.aliases-per-state-machine': AlarmKind.ALIAS_COUNT,
};
/** AWS documents no metric or dimension for these. */
const UNMEASURED_RATES = new Set(['sfn.start-express-execution-rate', 'sfn.start-map-run-rate', 'sfn.http-task-rate']);

/** The calls with the most telling reasons come first. */
export function callsFor(analysis: Analysis): Call[] {
  const { machines, demands, deployment } = analysis;
  const workGroups = deployment.ofType(TYPES.workGroup);
  const allOf = (machine: Machine) => [...quotasOf(machine, analysis)].flatMap((quota) => alarmsOn(analysis.limit(machine.resource, quota), machine));
  return [
    ...demands.flatMap((demand) => (demand.target ? targetCalls(demand) : demandCalls(demand, analysis))),
    ...timeCalls(analysis),
    ...countGauges(deployment, analysis.limitsIn, analysis.existing, Object.keys(COUNT_KINDS)).flatMap(countCalls),
    ...workGroups.flatMap((resource) => calls(resource, everyGuarded('workgroup'), workGroupAlarms(resource))),
    ...machines.flatMap((machine) => [
      ...calls(machine.resource, everyGuarded('Standard state machine'), throttledAlarms(machine)),
      ...calls(machine.resource, everyGuarded('Express state machine'), machine.express === false ? [] : [{ kind: AlarmKind.EXECUTIONS_TIMED_OUT }]),
      ...calls(machine.resource, ASKED, allOf(machine)),
    ]),
    ...workGroups.flatMap((resource) => calls(resource, ASKED, [...workGroupAlarms(resource), { kind: AlarmKind.ACTIVE_DDL_QUERIES }])),
  ];
}

/** Whether some alarm can watch a quota. */
export function isWatched(quotaId: string): boolean {
  const rateId = rateQuotaIdOf(quotaId);
  if (rateId.endsWith('-rate')) return !UNMEASURED_RATES.has(rateId) && !isTargetRate(rateId);
  return quotaId === LAMBDA_CONCURRENCY || quotaId in HELD_KINDS || quotaId in COUNT_KINDS || /^sfn\.(express-)?execution-time$/.test(quotaId);
}

/** A metric counts the callers outside the app too, so the share that is kept for them is put back. */
export function wholeOf({ low, reservedShare }: Limit): number {
  return low / (1 - reservedShare);
}

function calls(resource: Resource, ground: Ground, alarms: Alarm[]): Call[] {
  return alarms.map((alarm) => ({ ...alarm, ...ground, resource }));
}

function isLikely({ used, limit }: Gauge): boolean {
  return used >= limit.low * LIKELY_SHARE;
}

/** Load that nothing bounds is where an alarm matters most. */
function groundOf(demand: Demand, isLikelyNow: boolean): Ground | undefined {
  const [unbounded] = mayBurstIn(demand);
  if (isLikelyNow) return { basis: 'likely', reason: `${demandClause(demand, demand.used)}, against a ${demand.target?.resource ? 'cap' : 'quota'} of ${formatNumber(demand.limit.low)}` };
  return unbounded && { basis: 'likely', reason: `nothing bounds the load from ${labelOf(unbounded)}` };
}

function demandCalls(demand: Demand, analysis: Analysis): Call[] {
  const ground = groundOf(demand, isLikely(demand));
  if (!ground) return [];
  const limit = analysis.limit(demand.resource, rateQuotaIdOf(demand.limit.quota.id));
  const { id } = limit.quota;
  const contributing = new Set(demand.contributors.map(({ resource }) => resource));
  const children = new Set(demand.contributors.flatMap(({ workflow }) => workflow?.family ?? []).map(({ machine }) => machine));
  const machines = analysis.machines
    .filter((machine) => contributing.delete(machine.resource) || (children.has(machine) && quotasOf(machine, analysis).has(id)));
  return [
    ...machines.flatMap((machine) => {
      const queried = id === 'athena.active-dml-queries' ? [...machine.queries.values()].filter(({ kind, reserved }) => kind === 'dml' && !reserved) : [];
      const workGroups = [...new Set(queried.flatMap(({ workGroup }) => workGroup ?? []))];
      return [
        ...calls(machine.resource, ground, alarmsOn(limit, machine)),
        ...workGroups.flatMap((resource) => calls(resource, ground, workGroupAlarms(resource))),
      ];
    }),
    // What is left are functions, jobs and pools.
    ...[...contributing].flatMap((resource) => calls(resource, ground, [{ kind: HELD_KINDS[id] }])),
  ];
}

/** Of the services that workflows call, only Lambda publishes its throttling. */
function targetCalls(demand: Demand): Call[] {
  const { limit, used, target, resource } = demand;
  const ground = limit.quota.id === LAMBDA_CONCURRENCY ? groundOf(demand, used > limit.low) : undefined;
  if (target!.resource) return ground ? calls(target!.resource, ground, [{ kind: AlarmKind.FUNCTION_THROTTLES }]) : [];
  return ground && used > limit.low ? calls(resource, ground, [{ kind: AlarmKind.ACCOUNT_FUNCTION_THROTTLES }]) : [];
}

/** The account's quotas that a state machine draws on. */
function quotasOf(machine: Machine, { workflows }: Analysis): Set<string> {
  const used = (workflows.get(machine) ?? NONE).flatMap(({ rates, holds }) => [
    ...rates,
    ...[...holds].map((held) => (isPoolSlots(held) ? held.quota : held)).filter((held) => typeof held === 'string').filter((quota) => quota in HELD_KINDS),
  ]);
  return new Set([startRateId(machine.express), ...machine.express ? [] : [TRANSITION_RATE, OPEN_EXECUTIONS], ...used]);
}

function alarmsOn(limit: Limit, machine: Machine): Alarm[] {
  const { id } = limit.quota;
  if (id in HELD_KINDS) return [{ kind: HELD_KINDS[id] }];
  if (!isWatched(id)) return [];
  if (id.startsWith('athena.')) return [{ kind: AlarmKind.CALL_COUNT, part: apiOf(id), limit: wholeOf(limit) }];
  return [{ kind: AlarmKind.THROTTLED_EVENTS, part: apiOf(id) }, ...id === TRANSITION_RATE ? throttledAlarms(machine) : []];
}

function throttledAlarms({ express, states }: Machine): Alarm[] {
  const children = states.flatMap(({ map, bodies }) => (map?.distributed ? bodies.filter((body) => !body.express) : []));
  return [...express ? [] : [{}], ...children.flatMap(metricsOf)].map((where) => ({ ...where, kind: AlarmKind.EXECUTION_THROTTLED }));
}

/** Where an execution's metrics are found. The children of a Map with no label report under a name that nobody can foresee. */
function metricsOf({ parent }: Graph): { part?: string }[] {
  const label = asText(parent?.map!.label);
  return !parent ? [{}] : label && isKnown(label) ? [{ part: label }] : [];
}

function workGroupAlarms(workGroup: Resource): Alarm[] {
  const published = workGroup.get('WorkGroupConfiguration', 'PublishCloudWatchMetricsEnabled');
  const queue = published === undefined || asBoolean(published) === false ? [] : [{ kind: AlarmKind.QUERY_QUEUE_TIME }];
  return [{ kind: AlarmKind.ACTIVE_DML_QUERIES }, ...queue];
}

function timeCalls({ executions }: Analysis): Call[] {
  return executions.filter(({ limit }) => limit.quota.id !== HISTORY).flatMap((gauge) => {
    const { resource, workflow, execution: { graph }, limit: { low, quota }, used, isOpen, growth } = gauge;
    const limit = Math.min(low, (graph.parent ? undefined : workflow.machine.timeout?.likely) ?? Infinity);
    const isExpress = quota.id === EXPRESS_TIME;
    const isEndless = ({ step, poll }: Growth) => poll?.deadline === Infinity && step.kind === 'loop' && !step.verdict!.isTimedByWork;
    const seconds = isExpress && isOpen && growth().some(isEndless) ? Infinity : used;
    const isNear = seconds >= low * LIKELY_SHARE;
    if (!isNear && !isExpress) return [];
    const ground: Ground = isNear ? { basis: 'likely', reason: `a run can take ${formatSeconds(seconds)}, against ${formatSeconds(limit)} allowed` } : ASKED;
    return metricsOf(graph).flatMap(({ part }) =>
      calls(resource, ground, [{ kind: AlarmKind.EXECUTIONS_TIMED_OUT, part }, { kind: AlarmKind.EXECUTION_TIME, part, limit }]));
  });
}

function countCalls(count: Gauge): Call[] {
  const { limit, used, contributors = [] } = count;
  const kind = COUNT_KINDS[limit.quota.id];
  const resource = kind && machineOf(count.resource)?.resource;
  if (!resource) return [];
  const retained = contributors.some((contributor) => pilesUp(contributor.resource));
  const reason = retained ? 'its versions are retained, and pile up' : `it has ${formatNumber(used)} of ${formatNumber(limit.low)} ${limit.quota.unit}`;
  return [{ ...retained || isLikely(count) ? { basis: 'likely', reason } : ASKED, kind, resource, limit: limit.low }];
}
