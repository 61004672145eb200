/** The state machines that something other than a parent starts. A child's use is part of its parent's. */
import { Starter } from './sources/sources';
import { Resource } from '../template/resource';
import { mapDefined, NONE } from '../util/collections';
import { FactFinder, Facts } from '../workflow/facts/facts';
import { Machine } from '../workflow/facts/machine';
import { Scenario, Workflow } from '../workflow/measures/workflow';

export interface Start {
  /** With the input that this start gives. */
  readonly facts: Facts;
  /** Absent where the templates show none. */
  readonly starter?: Starter;
}

export interface Origin {
  readonly machine: Machine;
  readonly starts: readonly Start[];
  readonly hasParent: boolean;
  /** Whether all that would start it is switched off. */
  readonly isPaused: boolean;
}

/** Follows every state machine, with each input that a starter or parent gives it. */
export function followMachines(finder: FactFinder, startersOf: ReadonlyMap<Resource, readonly Starter[]>,
  switchedOff: ReadonlySet<Resource>): { origins: Origin[]; followed: Facts[] } {
  const origins: Origin[] = [];
  const followed = finder.followAll((machine, hasParent) => {
    const starters = startersOf.get(machine.resource) ?? NONE;
    const { concurrentExecutions, startsPerSecond } = machine.workload;
    if (starters.length === 0 && hasParent && concurrentExecutions === undefined && !startsPerSecond) return;
    const starts = (starters.length > 0 ? starters : [undefined]).map((starter) => ({ starter, facts: finder.factsOf(machine, starter?.input) }));
    origins.push({ machine, starts, hasParent, isPaused: starters.length === 0 && switchedOff.has(machine.resource) });
  });
  return { origins, followed };
}

/** One for each input. None where the definition cannot be followed. */
export function workflowsOf({ starts }: Origin, scenario: Scenario): Workflow[] {
  return mapDefined([...new Set(starts.map(({ facts }) => facts))], (facts) => scenario.workflowIfFollowed(facts));
}

/** How often a state machine runs, where a workload or the account says. That stands in for all its starters. */
export interface Pace {
  readonly basis: 'declared' | 'observed';
  readonly together: number;
  readonly perSecond?: number;
}

export function paceOf({ machine: { workload, observed }, starts, hasParent }: Origin): Pace | undefined {
  const { concurrentExecutions, startsPerSecond } = workload;
  if (concurrentExecutions !== undefined || startsPerSecond !== undefined) return { basis: 'declared', together: concurrentExecutions ?? 1, perSecond: startsPerSecond };
  // Schedules speak for themselves, and what a parent starts is counted there.
  if (!observed || starts.every(({ starter }) => (starter ? starter.schedule : hasParent))) return undefined;
  const { concurrentExecutions: together, startsPerSecond: perSecond } = observed.seen;
  // The rate is that of the busiest minute, which says little of how many overlap.
  return together ? { basis: 'observed', together } : perSecond ? { basis: 'observed', together: 1, perSecond } : undefined;
}
