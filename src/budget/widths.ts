/** Finds `MaxConcurrency` settings by running the model on them. */
import { Analysis } from './analysis';
import { Change, Demand, failsIfRefused, isDemand } from './demand';
import { executionGauges } from './executions';
import { Gauge } from './gauge';
import { Resource } from '../template/resource';
import { maxBy, sumOf } from '../util/collections';
import { Machine } from '../workflow/facts/machine';
import { Visit } from '../workflow/facts/plan';
import { Scenario, Workflow } from '../workflow/measures/workflow';

export interface Width {
  readonly map: Visit;
  readonly width: number;
  readonly machine: Machine;
  /** Whether that is another than the state machine which the finding is on. */
  readonly needsMachineName: boolean;
}

/** More settings than this are no longer one fix. */
const MOST_MAPS = 5;

/** The largest whole number from `least` to `most` of which `holds` is true, given that it is of `least`. */
export function largestThat(holds: (value: number) => boolean, least: number, most: number): number {
  let [good, bad] = [least, most + 1];
  while (bad - good > 1) {
    const middle = Math.floor((good + bad) / 2);
    if (holds(middle)) good = middle;
    else bad = middle;
  }
  return good;
}

/** Whether a gauge draws no finding, `near-limit` included. A target's cap may be used to the full. */
export function isClear(gauge: Gauge | undefined, { nearLimitThreshold }: Analysis): boolean {
  if (!gauge) return true;
  return isDemand(gauge) && gauge.target ? gauge.used <= gauge.limit.low : gauge.used / gauge.limit.low < nearLimitThreshold;
}

/** The widest settings that clear a demand and every other that the same Maps drive, and slow no execution into a finding. */
export function widthsThatClear(demand: Demand, analysis: Analysis, excused?: ReadonlySet<Resource>): Width[] | undefined {
  // Unless they share a child's Map, a few settings narrow only a few contributors.
  const isApart = demand.contributors.every(({ workflow }) => !workflow?.children.length);
  if (isApart && !demand.observed && sumOf(demand.contributors.slice(MOST_MAPS), ({ used }) => used) > demand.limit.low) return undefined;

  const maps: Visit[] = [];
  const touched = new Set<Workflow>();
  const widerThan = (cap: number) => maps.filter(({ fanOut }) => fanOut!.concurrency.likely! > cap);
  const changeTo = (cap: number): Change =>
    ({ excused, scenario: new Scenario(new Map(widerThan(cap).map(({ state }) => [state, cap])), analysis.scenario) });

  // Takes in the Maps behind the biggest share that is left, until the narrowest setting is enough.
  for (let left: Demand | undefined = demand; maps.length === 0 || !isClear(left, analysis); left = demand.revised(changeTo(1))) {
    const share = left?.contributors.find((one) => one.maps.some(({ state }) => !maps.some((map) => map.state === state)));
    if (!share) return undefined;
    maps.push(...share.maps.filter(({ state }, index) => ![...maps, ...share.maps.slice(0, index)].some((map) => map.state === state)));
    touched.add(share.workflow!);
    if (maps.length > MOST_MAPS) return undefined;
  }

  const narrowest = changeTo(1);
  const machines = new Set([...touched].map(({ machine }) => machine.resource));
  const driven = analysis.demands.filter((other) => !isClear(other, analysis) && other.contributors.some(({ resource }) => machines.has(resource))
    && isRelevant(other) && isClear(other.revised(narrowest), analysis));
  const clears = (change: Change) => [demand, ...driven].every((one) => isClear(one.revised(change), analysis));
  const cap = largestThat((width) => clears(changeTo(width)), 1, maxBy(maps.map(({ fanOut }) => fanOut!.concurrency.likely!), Number)! - 1);

  const { scenario } = changeTo(cap);
  const workflows = [...touched].flatMap(({ family }) => family);
  if (workflows.some((workflow) => isSlowed(workflow, scenario.workflowOf(workflow.facts), analysis))) return undefined;
  return widerThan(cap).map((map) => {
    const { machine } = workflows.find((workflow) => workflow.machine.maps.includes(map.state))!;
    return { map, width: cap, machine, needsMachineName: machine.resource !== demand.resource || demand.contributors.length > 1 };
  });
}

/** A target whose throttling is retried draws no finding, however full it is. */
export function isRelevant({ target, contributors }: Demand): boolean {
  return !target || contributors.some((share) => (share.load ? failsIfRefused(share) : share.used > 0));
}

function isSlowed(before: Workflow, after: Workflow, analysis: Analysis): boolean {
  const endsInTime = ({ seconds, plan, machine }: Workflow) => seconds.of(plan).clean <= (machine.timeout?.likely ?? Infinity);
  const wasClear = executionGauges(before).map((gauge) => isClear(gauge, analysis));
  return (endsInTime(before) && !endsInTime(after)) || executionGauges(after).some((gauge, index) => wasClear[index] && !isClear(gauge, analysis));
}
