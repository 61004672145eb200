import { scheduledStarts } from './schedules';
import { Deployment } from '../template/deployment';
import { mapDefined, times } from '../util/collections';
import { Machine } from '../workflow/machine';

/** A state machine that something other than a state machine of the app starts. */
export interface Caller {
  readonly machine: Machine;
  readonly startsPerSecond: number;
  /** Whether that rate comes from schedules. */
  readonly scheduled: boolean;
  /** The executions that are declared to run at once, or else 1. */
  readonly together: number;
}

/** A child's use is part of its parent's, so it counts again only if it has starts of its own. */
export function callersOf(deployment: Deployment, machines: readonly Machine[]): Caller[] {
  const schedules = scheduledStarts(deployment);
  const children = new Set<Machine>();
  machines.forEach(({ workflow }) => workflow?.children.forEach((child) => children.add(child.machine)));
  return mapDefined(machines, (machine) => {
    const { concurrentExecutions, startsPerSecond: declared } = machine.workload;
    const startsPerSecond = declared ?? schedules.get(machine.resource) ?? 0;
    if (children.has(machine) && startsPerSecond === 0 && concurrentExecutions === undefined) return undefined;
    return { machine, startsPerSecond, scheduled: declared === undefined && startsPerSecond > 0, together: concurrentExecutions ?? 1 };
  });
}

/** How many executions run at the same time. */
export function running(caller: Caller): number {
  const { workflow } = caller.machine;
  return workflow && caller.startsPerSecond > 0 ? overlapping(caller, workflow.typical.of(workflow.root)) : caller.together;
}

/** How many executions are in a phase that lasts `seconds` at the same time. */
export function overlapping({ startsPerSecond, together }: Caller, seconds: number): number {
  if (startsPerSecond === 0) return together;
  // The tolerance keeps 1500 s at one start a minute from being 25.000000000000004, and so 26.
  return Math.max(together, Math.ceil(times(startsPerSecond, seconds) * (1 - 1e-12)));
}
