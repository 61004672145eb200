/** What all the executions of an account and Region use together. */
import { Caller, overlapping, running } from './callers';
import { Contributor, Gauge, LimitsIn } from './gauge';
import { apiOf } from '../quotas/catalogue';
import { Limits, TokenBucket } from '../quotas/limits';
import { Environment, whereIn } from '../template/environment';
import { groupBy, mapDefined, sumOf, times } from '../util/collections';
import { Held, IDLE, Occupancy, peakOf } from '../workflow/occupancy';
import { ASSUMED_REQUEST_SECONDS } from '../workflow/time';
import { Burst, hardest, pressureOf, sideBySide, simultaneous, Source, startRateId, Traffic, TRANSITION_RATE } from '../workflow/traffic';
import { Workflow } from '../workflow/workflow';

export interface Share extends Contributor {
  readonly caller: Caller;
  /** How many of the state machine's executions overlap. */
  readonly executions: number;
  /** For a quota on what is open at once: what one execution holds. */
  readonly occupancy?: Occupancy;
  /** For a rate: the Map that drives it. */
  readonly source?: Source;
  /** For a rate: the part that follows from the start rate alone. */
  readonly steady?: number;
}

/** Estimated use of one quota. It is never certain. */
export interface Demand extends Gauge {
  /** Biggest first. */
  readonly contributors: readonly Share[];
  /** For a rate: the size of its token bucket. */
  readonly burstSize?: number;
}

export const HELD_QUOTAS: readonly (readonly [quota: string, held: Held, what: string])[] = [
  ['athena.active-dml-queries', 'dml', 'Active DML queries'],
  ['athena.active-ddl-queries', 'ddl', 'Active DDL queries'],
  ['sfn.open-executions', 'executions', 'Open executions'],
  ['sfn.open-map-runs', 'mapRuns', 'Open Map Runs'],
];

export function demandsOf(callers: readonly Caller[], limitsIn: LimitsIn): Demand[] {
  return [...groupBy(callers, ({ machine }) => machine.resource.environment)].flatMap(([environment, together]) => {
    const limits = limitsIn(environment);
    const rateIds = new Set<string>();
    together.forEach(({ machine }) => {
      rateIds.add(startRateId(machine.express));
      machine.workflow?.traffic.forEach((_, rateId) => rateIds.add(rateId));
    });
    return [
      ...HELD_QUOTAS.flatMap(([quota, held, what]) => {
        const shares = mapDefined(together, (caller) => heldShare(caller, held));
        return demandOf(quota, what, sumOf(shares, ({ used }) => used), shares, environment, limits);
      }),
      ...[...rateIds].flatMap((rateId) => rateDemand(rateId, together, environment, limits)),
    ];
  });
}

function demandOf(quota: string, what: string, used: number, shares: Share[], environment: Environment, limits: Limits): Demand[] {
  const contributors = shares.filter((share) => share.used > 0).sort((a, b) => (a.used === b.used ? 0 : b.used - a.used));
  if (contributors.length === 0) return [];
  return [{
    limit: limits.get(quota),
    environment,
    resource: contributors[0].resource,
    certain: 0,
    used,
    contributors,
    describe: (amount) => `${what} can reach ${amount.replace(/ (queries|executions|Map Runs)$/, '').replace(/^any number of$/, 'any number')}${whereIn(environment)}`,
  }];
}

/** Executions that start one after another are spread over the phases of a sequence, and not all in its widest. */
function heldTogether(caller: Caller, occupancy: Occupancy): number {
  const atPeak = (phase: Occupancy) => times(overlapping(caller, phase.seconds), peakOf(phase));
  if (occupancy.parts?.kind !== 'sequence') return atPeak(occupancy);
  const phases = occupancy.parts.of;
  // A loop repeats its phases, which then take longer than their sum.
  const isSpread = sumOf(phases, ({ seconds }) => seconds) >= occupancy.seconds * (1 - 1e-12);
  return Math.min(atPeak(occupancy), isSpread ? sumOf(phases, atPeak) : Infinity);
}

function heldShare(caller: Caller, held: Held): Share | undefined {
  const { resource, workflow, express } = caller.machine;
  const occupancy = workflow?.occupancy(held) ?? IDLE;
  if (occupancy === IDLE && held !== 'executions') return undefined;
  const executions = overlapping(caller, occupancy.seconds);
  if (held === 'dml' || held === 'ddl') return { resource, caller, occupancy, executions, used: heldTogether(caller, occupancy) };

  // The history limit stops a state machine long before it can start a million others, so an unknown number of them is left out.
  const inner = times(executions, occupancy.detached < Infinity ? peakOf(occupancy) : occupancy.awaited);
  const own = held === 'executions' && !express ? running(caller) : 0;
  return { resource, caller, occupancy, executions: Math.max(executions, own), used: inner + own };
}

function startedTogether({ typical, root }: Workflow, traffic: Traffic, executions: number, bucket: TokenBucket): Burst | undefined {
  const whole = { calls: executions * traffic.calls, seconds: Math.max(typical.of(root), ASSUMED_REQUEST_SECONDS), source: traffic.burst?.source };
  return sideBySide(whole, traffic, executions, bucket);
}

function rateDemand(rateId: string, callers: readonly Caller[], environment: Environment, limits: Limits): Demand[] {
  const bucket = limits.bucket(rateId);
  const bursts: Burst[] = [];
  let steady = 0;
  let sustained = 0;
  const shares = mapDefined(callers, (caller): Share | undefined => {
    const { machine: { resource, workflow, express }, startsPerSecond, together } = caller;
    const starts = rateId === startRateId(express) ? startsPerSecond : 0;
    const traffic = workflow?.traffic.get(rateId);
    if (!workflow || !traffic) {
      steady += starts;
      return starts > 0 ? { resource, caller, executions: together, used: starts } : undefined;
    }
    const executions = running(caller);
    const polling = times(executions, traffic.polling);
    const mean = Math.max(times(startsPerSecond, traffic.calls), polling) + starts;
    const burst = together > 1 ? startedTogether(workflow, traffic, together, bucket) : traffic.burst;
    const pressure = pressureOf(burst, bucket);
    // Small bursts of separate state machines would have to fall in the same second to add up.
    if (pressure > mean) {
      bursts.push(burst!);
      sustained += mean;
    } else {
      steady += mean;
    }
    const source = pressure > mean ? burst?.source : traffic.pollingSource;
    return { resource, caller, executions, used: Math.max(pressure, mean), source, steady: times(startsPerSecond, traffic.calls) };
  });
  const used = steady + Math.max(sustained, pressureOf(hardest([...bursts, simultaneous(bursts)], bucket), bucket));
  const what = rateId === TRANSITION_RATE ? 'State transitions' : `${apiOf(rateId)} calls`;
  return demandOf(rateId, what, used, shares, environment, limits).map((demand) => ({ ...demand, burstSize: bucket.size }));
}
