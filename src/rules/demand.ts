/** What the findings on an account and Region's demand have in common. */
import { Dialect, dialectOf } from './dialect';
import { Acknowledged, Fix, Rule, Violation } from './rule';
import { STEP_FUNCTIONS_QUOTAS_PAGE } from './sources';
import { atRisk } from './wording';
import { Analysis } from '../budget/analysis';
import { burstStartersOf, Demand, Share, unboundedIn } from '../budget/demand';
import { mayBeOver } from '../budget/gauge';
import { Starter } from '../budget/sources/sources';
import { Width, widthsThatClear } from '../budget/widths';
import { Resource } from '../template/resource';
import { TYPES } from '../template/types';
import { NONE } from '../util/collections';
import { formatNumber, formatSeconds, listSome, plural, quote } from '../util/format';
import { Step } from '../workflow/facts/plan';
import { calls } from '../workflow/graph/task';
import { ASSUMED_GLUE_SECONDS, ASSUMED_REQUEST_SECONDS, ASSUMED_SLOW_SECONDS } from '../workflow/measures/time';

export type Excused = ReadonlySet<Resource>;

export function stateOf({ maps, load }: Share): string | undefined {
  return (maps[0] ?? load?.held?.task)?.state.name;
}

export function labelOf({ resource, load }: Share): string {
  return load?.label ?? resource.label;
}

/** An acknowledgement excuses the load of the contributor that it is on. The rest are added up again, and may be a finding of their own. */
export function* withExcuses(ruleId: string, demand: Demand, { scenario }: Analysis, acknowledged: Acknowledged,
  violationOf: (demand: Demand, excused: Excused) => Violation | undefined, already: Excused = new Set()): Iterable<Violation> {
  const whole = already.size > 0 ? demand.revised({ scenario, excused: already }) : demand;
  const first = whole && violationOf(whole, already);
  if (!first) return;
  const shares = whole.contributors.filter((share) => acknowledged.reasonFor(ruleId, share.resource, stateOf(share)) !== undefined);
  yield shares.length === 0 ? first : { ...first, resource: shares[0].resource, state: stateOf(shares[0]) };
  if (shares.length === 0) return;
  const excused = new Set([...already, ...shares.map(({ resource }) => resource)]);
  const rest = demand.revised({ scenario, excused });
  const second = rest && violationOf(rest, excused);
  if (second) yield second;
}

/** " It comes from A (15) and B (10).", or nothing where one state machine is behind it all. */
export function mostUsers({ contributors, at, observed }: Demand): string {
  if (observed) return ` That is the most that the account saw in the weeks up to ${observed.until}.`;
  const users = contributors.filter(({ used }) => used > 0);
  const first = users.slice(0, 3);
  const isAmbiguous = new Set(first.map(labelOf)).size < first.length;
  const named = first.map((share) => `${labelOf(share)}${isAmbiguous ? ` in ${share.resource.stack.source.name}` : ''} (${formatNumber(share.used)})`);
  const time = at === undefined ? '' : ` at ${[Math.floor(at / 60), at % 60].map((part) => String(part).padStart(2, '0')).join(':')} UTC`;
  return users.length > 1 ? ` It comes from ${listSome(named, 3, users.length)}${time}.` : time && ` Its schedules make that peak${time}.`;
}

/** What the biggest contributor's figure rests on. */
export function assumptionsOf({ contributors, at, observed }: Demand): string {
  const [{ executions, maps, load, workflow }] = contributors;
  if (observed) return '';
  if (!workflow) return admission(load?.admittedBy ?? NONE);
  const { observed: seen } = workflow.machine;
  const unsized = maps.filter(({ fanOut }) => fanOut!.iterations.likely === undefined).map(({ state }) => quote(state.name));
  const isTimed = !load || (executions > 1 && load.cause !== 'declared') || load.held!.task?.call!.awaits === false;
  const reason = { schedule: ' on its schedules', throttle: " at its API's throttle" }[load?.cause as string] ?? '';
  const undeclared = (isTimed ? workflow.facts.steps : NONE)
    .filter((step) => step.kind === 'visit' && step.call && (step.call.isSlow || !load) && step.seconds!.likely === undefined);
  const isGlueRun = ({ state }: Step) => calls(state.task, 'glue', 'startJobRun');
  // Starts with different inputs may be narrower than the widest, by which they are counted.
  const atLeast = new Set(load?.timed.map(({ schedule }) => schedule)).size > 1 ? 'at least ' : '';
  const untimed = contributors.length > 1 && contributors.find((share) => share.load?.isUntimed);
  const assumptions = [
    contributors.length > 1 && (at === undefined || contributors.some(isAtAnyTime)) && 'they run at the same time',
    executions > 1 && load?.cause !== 'observed' && `${atLeast}${formatNumber(executions)} executions overlap${reason}`,
    unsized.length > 0 && `${listSome(unsized)} ${unsized.length > 1 ? 'run' : 'runs'} at full width`,
    undeclared.some((step) => !isGlueRun(step)) && `an undeclared task takes ${ASSUMED_REQUEST_SECONDS} s, or ${ASSUMED_SLOW_SECONDS} s if it starts a query or a job`,
    undeclared.some(isGlueRun) && `an undeclared run of a Glue job takes ${formatSeconds(ASSUMED_GLUE_SECONDS)}`,
  ].filter((assumption) => typeof assumption === 'string');
  const observations = [
    ...load?.cause === 'observed' ? [`${plural(executions, 'execution')} at once`] : [],
    ...maps.filter(({ fanOut }) => fanOut!.items.basis === 'observed').map(({ state, fanOut }) => `${plural(fanOut!.items.likely!, 'item')} in ${quote(state.name)}`),
    ...isTimed && load?.held!.task?.seconds?.basis === 'observed' ? [`${quote(load.held!.task.state.name)} take ${formatNumber(load.held!.task.seconds.likely!)} s`] : [],
  ];
  return (assumptions.length === 0 ? '' : ` This assumes that ${listSome(assumptions, assumptions.length)}.`)
    + (untimed ? ` ${labelOf(untimed)} may still be running at any hour, since it has no timeout.` : '')
    + (observations.length === 0 ? '' : ` The account saw ${listSome(observations)} in the weeks up to ${seen?.until}.`);
}

function isAtAnyTime({ load }: Share): boolean {
  return load !== undefined && load.constant > 0 && !load.isUntimed;
}

/** Where the figure of a function or task comes from. */
function admission(starters: readonly Starter[]): string {
  const bounds = new Set(starters.map(({ kind, resource: { label }, throttle }) => {
    if (throttle) return `the throttle of ${label}, if each lasts ${ASSUMED_SLOW_SECONDS} s at most`;
    return { stream: `the stream's shards times the ParallelizationFactor of ${label}`, queue: `the MaximumConcurrency of ${label}` }[kind as string] ?? `the tasks of ${label}`;
  }));
  return bounds.size === 0 ? '' : ` This assumes one query for each instance, going by ${listSome([...bounds])}.`;
}

/** "Set MaxConcurrency to 15 on 'Each'", without its full stop. */
export function widthAdvice(widths: readonly Width[] | undefined, dialect: Dialect): string | undefined {
  if (!widths?.length) return undefined;
  // One template may be nested several times.
  const pathOf = (resource: Resource) => (resource.constructPath ? resource.label : resource.logicalPath);
  const nameOf = ({ map, needsMachineName, machine }: Width) => quote(map.state.name) + (needsMachineName ? ` of ${pathOf(machine.resource)}` : '');
  const isAmbiguous = new Set(widths.map(nameOf)).size < widths.length;
  const names = widths.map((width) => nameOf(width) + (isAmbiguous ? ` in ${width.machine.resource.stack.source.name}` : ''));
  return `Set ${dialect.setting('MaxConcurrency', widths[0].width)} on ${listSome(names, names.length)}`;
}

/** The `MaxConcurrency` that clears a demand where there is one, and otherwise `advice`. */
export function narrowOr(advice: string, demand: Demand, analysis: Analysis, excused: Excused): Fix {
  return (dialect) => {
    const narrow = widthAdvice(widthsThatClear(demand, analysis, excused), dialect);
    return narrow ? `${narrow}.` : advice;
  };
}

export function demandAtRisk(demand: Demand, fix: Fix, detail = ''): Violation {
  return { ...atRisk(demand, fix, detail, mostUsers(demand) + assumptionsOf(demand)), state: stateOf(demand.contributors[0]) };
}

/** What starts a share that nothing bounds, by name. */
export function startersBehind(share: Share): string | undefined {
  const labels = [...new Set(burstStartersOf(share)!.map(({ resource }) => resource.label))];
  return labels.length > 0 ? listSome(labels) : undefined;
}

/** Lists each contributor that nothing bounds as unchecked, with the line that would bound it. */
export function leaveUnboundedUnchecked(demand: Demand, what: string, cap: string): void {
  for (const share of unboundedIn(demand)) {
    const { resource, load } = share;
    const isMachine = resource.type === TYPES.stateMachine;
    const fill = Math.max(Math.ceil(demand.limit.low / (load!.held?.peak ?? 1)), 1);
    const line = dialectOf(resource).declare(isMachine ? 'ConcurrentExecutions' : 'ConcurrentQueries', Math.max(Math.floor(fill / 2), 1));
    const starters = startersBehind(share);
    const why = starters ? `nothing bounds how often ${starters} ${isMachine ? 'starts' : 'invokes'} it` : 'it may run queries, and the templates do not say how many';
    resource.stack.deployment.leaveUnchecked(resource,
      `the load on ${what}, since ${why}. ${plural(fill, isMachine ? 'execution' : 'query', isMachine ? 'executions' : 'queries')} at once would fill ${cap}. Declare your figure: ${line}`);
  }
}

/** A warning for each demand on the rule's quotas that passes its limit. */
export function demandRule({ advice, ...rule }: Pick<Rule, 'id' | 'summary' | 'explanation' | 'quotas'> & { advice: string }): Rule {
  return {
    ...rule,
    severity: 'warning',
    source: STEP_FUNCTIONS_QUOTAS_PAGE,
    check: (analysis, acknowledged) => analysis.demands.filter((demand) => mayBeOver(demand) && rule.quotas.includes(demand.limit.quota.id))
      .flatMap((demand) => [...withExcuses(rule.id, demand, analysis, acknowledged, (left, excused) =>
        (mayBeOver(left) ? demandAtRisk(left, narrowOr(advice, left, analysis, excused)) : undefined))]),
  };
}
