/** What the findings on an account and Region's demand have in common. */
import { Rule, Violation } from './rule';
import { STEP_FUNCTIONS_QUOTAS_PAGE } from './sources';
import { atRisk } from './wording';
import { overlapping } from '../budget/callers';
import { Demand, Share } from '../budget/demand';
import { mayBeOver } from '../budget/gauge';
import { formatNumber, listSome, quote } from '../util/format';
import { narrowed, Setting } from '../workflow/narrowing';
import { Occupancy, peakOf } from '../workflow/occupancy';
import { ASSUMED_AWAITED_SECONDS, ASSUMED_REQUEST_SECONDS } from '../workflow/time';

/** " Most comes from A (15) and B (10).", or nothing where one state machine is behind it all. */
export function mostUsers({ contributors }: Demand): string {
  if (contributors.length < 2) return '';
  const named = contributors.slice(0, 3).map(({ resource, used }) => `${resource.label} (${formatNumber(used)})`);
  return ` It comes from ${listSome(named, 3, contributors.length)}.`;
}

/** What the biggest contributor's figure rests on. */
function assumptionsOf({ contributors }: Demand): string {
  const [{ caller, executions, occupancy, source }] = contributors;
  const { workflow, workload } = caller.machine;
  const unsized = (occupancy?.maps ?? (source ? [source] : [])).filter(({ sized }) => !sized).map(({ state }) => quote(state.name));
  const isTimed = !occupancy || caller.startsPerSecond > 0;
  const assumptions = [
    contributors.length > 1 && 'the state machines run at the same time',
    executions > 1 && `${formatNumber(executions)} executions overlap${caller.scheduled ? ' on its schedule' : ''}`,
    unsized.length > 0 && `${listSome(unsized)} ${unsized.length > 1 ? 'run' : 'runs'} at full width`,
    isTimed && workflow?.definition.states.some(({ task, name }) => task && !workload.taskSeconds.has(name))
      && `an undeclared task takes ${ASSUMED_REQUEST_SECONDS} s, or ${ASSUMED_AWAITED_SECONDS} s if it waits for its work`,
  ].filter((assumption) => typeof assumption === 'string');
  return assumptions.length === 0 ? '' : ` This assumes that ${listSome(assumptions, assumptions.length)}.`;
}

export function settingsAdvice(settings: readonly Pick<Setting, 'state' | 'fits'>[] | undefined, rest = ''): string | undefined {
  return settings && `Set MaxConcurrency to ${listSome(settings.map(({ state, fits }) => `${formatNumber(fits)} on ${quote(state.name)}`), 5)}${rest}.`;
}

function narrowerMaps({ caller, executions, used }: Share, occupancy: Occupancy, allowed: number): string | undefined {
  // Open executions include those of the state machine itself.
  const own = Math.max(used - executions * peakOf(occupancy), 0);
  const settings = narrowed(occupancy, (allowed - own) / executions);
  // A narrower Map takes longer, which is no help where that makes more executions overlap.
  const slower = settings?.reduce((factor, { width, fits }) => Math.max(factor, Math.ceil(width / fits)), 1) ?? 1;
  return overlapping(caller, occupancy.seconds * slower) > executions ? undefined : settingsAdvice(settings);
}

function narrowerSource({ source, executions, steady = 0 }: Share, allowed: number, burst: number): string | undefined {
  // The calls that its starts lead to are made at any width.
  if (!source || steady > allowed) return undefined;
  const { part = 1, slotRate, width, state } = source;
  const firstWave = burst + allowed * ASSUMED_REQUEST_SECONDS;
  const fits = Math.min(Math.floor(Math.min(allowed / slotRate, firstWave) * part / executions + 1e-9), width - 1);
  return fits >= 1 ? settingsAdvice([{ state, fits }], part < 1 ? ' and narrow the branches beside it alike' : '') : undefined;
}

/** The warning for a demand past its limit. Its fix is the `MaxConcurrency` that would fit where there is one, then `advice`. */
export function demandAtRisk(demand: Demand, advice: string, detail = ''): Violation {
  const [top] = demand.contributors;
  // The biggest contributor gives way if that is enough; otherwise all must, in proportion.
  const left = demand.limit.low - (demand.used - top.used);
  const alone = fitOf(demand, left);
  const shared = alone ?? fitOf(demand, demand.limit.low * top.used / demand.used)?.replace(/\.$/, ', and narrow the other state machines alike.');
  return {
    ...atRisk(demand, shared ? `${shared} ${advice}` : advice, detail, mostUsers(demand) + assumptionsOf(demand)),
    state: (top.occupancy ? top.occupancy.maps[0]?.state ?? top.occupancy.task : top.source?.state)?.name,
  };
}

function fitOf({ contributors: [top], burstSize = Infinity }: Demand, allowed: number): string | undefined {
  return top.occupancy ? narrowerMaps(top, top.occupancy, allowed) : narrowerSource(top, allowed, burstSize);
}

/** A warning for each demand on the rule's quotas that passes its limit. */
export function demandRule({ advice, ...rule }: Pick<Rule, 'id' | 'summary' | 'explanation' | 'quotas'> & { advice: string }): Rule {
  return {
    ...rule,
    severity: 'warning',
    source: STEP_FUNCTIONS_QUOTAS_PAGE,
    check: ({ demands }) => demands.filter((demand) => mayBeOver(demand) && rule.quotas.includes(demand.limit.quota.id))
      .map((demand) => demandAtRisk(demand, advice)),
  };
}
