/** Adds up how fast the executions of one account and Region draw on each token bucket. */
import { biggestFirst, Change, Demand, Share } from './demand';
import { Origin, paceOf, workflowsOf } from './origins';
import { Region } from './region-budget';
import { meanStartsPerSecond } from './timeline/timeline';
import { burstQuotaId } from '../quotas/catalogue';
import { TokenBucket } from '../quotas/limits';
import { getOrCreate, mapDefined, maxBy, NONE, sumOf, times } from '../util/collections';
import { formatNumber } from '../util/format';
import { startRateId } from '../workflow/facts/integrations';
import { usual } from '../workflow/measures/amount';
import { ASSUMED_REQUEST_SECONDS } from '../workflow/measures/time';
import { Burst, hardest, isTargetRate, pressureOf, sideBySide, simultaneous } from '../workflow/measures/traffic';
import { Scenario } from '../workflow/measures/workflow';

/** Calls within this time are told as one burst against the size of the bucket, and not as a rate. */
const INSTANT_SECONDS = 1;

interface Draw extends Share {
  /** Calls a second, kept up. */
  readonly mean: number;
  /** Where that asks more of the bucket. */
  readonly burst?: Burst;
}

export function rateDemands(region: Region, base: Scenario): Demand[] {
  const users = new Map<string, Origin[]>();
  for (const origin of region.origins) {
    leaveOpenThrottleUnchecked(origin, region);
    const rates = new Set([startRateId(origin.machine.express)]);
    workflowsOf(origin, base).forEach((workflow) => workflow.rates.forEach((rateId) => rates.add(rateId)));
    rates.forEach((rateId) => getOrCreate(users, rateId, () => []).push(origin));
  }
  return mapDefined([...users], ([rateId, origins]) => rateDemand(region, rateId, origins, { scenario: base }));
}

/** A throttle is often set far above the traffic, so one that admits more starts than are granted is a question and no finding. */
function leaveOpenThrottleUnchecked(origin: Origin, { limits }: Region): void {
  const { resource, express } = origin.machine;
  const [admitted, granted] = [admittedBy(origin), limits.get(startRateId(express)).low];
  if (admitted <= granted || paceOf(origin)) return;
  resource.stack.deployment.leaveUnchecked(resource,
    `how often it is started, since its APIs admit ${formatNumber(admitted)} requests a second and ${formatNumber(granted)} starts are granted. Lower the throttle, or declare StartsPerSecond in the workload`);
}

function admittedBy({ starts }: Origin): number {
  return sumOf(starts, ({ starter }) => starter?.throttle?.rate ?? 0);
}

function rateDemand(region: Region, rateId: string, origins: readonly Origin[], { scenario, excused }: Change): Demand | undefined {
  const { environment, limits } = region;
  const bucket = limits.bucket(rateId);
  const draws = mapDefined(origins, (origin) => (excused?.has(origin.machine.resource) ? undefined : drawOf(origin, rateId, bucket, scenario)));
  if (draws.length === 0) return undefined;

  // Small bursts of separate state machines would have to fall in the same second to add up.
  const bursts = mapDefined(draws, (draw) => draw.burst);
  const burst = hardest([...bursts, simultaneous(bursts)], bucket);
  const steady = sumOf(draws, (draw) => (draw.burst ? 0 : draw.mean));
  const sustained = sumOf(draws, (draw) => (draw.burst ? draw.mean : 0));
  const isInstant = burst !== undefined && burst.seconds <= INSTANT_SECONDS && steady + sustained <= bucket.refill;
  const shares = isInstant ? mapDefined(draws, (draw) => draw.burst && { ...draw, used: draw.burst.calls }) : draws;
  const contributors = biggestFirst(shares);
  return {
    limit: isInstant ? { ...limits.get(burstQuotaId(rateId)), low: bucket.size, high: bucket.size } : limits.get(rateId),
    environment,
    resource: contributors[0].resource,
    certain: 0,
    used: isInstant ? Math.round(burst.calls) : steady + Math.max(sustained, pressureOf(burst, bucket)),
    contributors,
    subject: isInstant ? { kind: 'burst', seconds: burst.seconds } : { kind: 'demand' },
    target: isTargetRate(rateId) ? {} : undefined,
    revised: (change) => rateDemand(region, rateId, origins, change),
  };
}

function drawOf(origin: Origin, rateId: string, bucket: TokenBucket, scenario: Scenario): Draw | undefined {
  const { machine: { resource, express }, starts } = origin;
  const pace = paceOf(origin);
  const together = pace?.together ?? 1;
  // An API's throttle is what it admits and not what it gets, so it counts only against what is scarce.
  const admitted = pace?.basis === 'declared' || rateId.startsWith('sfn.') ? 0 : admittedBy(origin);
  const scheduled = sumOf(starts, ({ starter }) => (starter?.schedule ? meanStartsPerSecond(starter.schedule) : 0));
  const perSecond = pace?.perSecond === undefined ? scheduled + admitted : Math.max(pace.perSecond, admitted);
  const ownStarts = rateId === startRateId(express) ? perSecond : 0;
  const workflows = workflowsOf(origin, scenario).filter(({ rates }) => rates.has(rateId));
  const workflow = maxBy(workflows, (one) => pressureOf(one.traffic(rateId).burst, bucket) + one.traffic(rateId).calls);
  if (!workflow) return ownStarts > 0 ? { resource, used: ownStarts, mean: ownStarts, maps: NONE, executions: together } : undefined;

  const traffic = workflow.traffic(rateId);
  const seconds = () => Math.max(usual(workflow.typical.of(workflow.plan)), ASSUMED_REQUEST_SECONDS);
  const executions = perSecond > 0 ? Math.max(together, Math.ceil(times(perSecond, seconds()) * (1 - 1e-12))) : together;
  const mean = Math.max(times(perSecond, traffic.calls), times(executions, traffic.polling)) + ownStarts;
  const burst = together > 1 && traffic.calls > 0
    ? sideBySide({ calls: together * traffic.calls, seconds: seconds(), map: traffic.burst?.map }, traffic, together, bucket)
    : traffic.burst;
  const pressure = pressureOf(burst, bucket);
  if (pressure + mean === 0) return undefined;
  const map = pressure > mean ? burst!.map : traffic.pollingMap;
  const maps = map ? [map] : NONE;
  return { resource, workflow, executions, mean, maps, used: Math.max(pressure, mean), burst: pressure > mean ? burst : undefined };
}
