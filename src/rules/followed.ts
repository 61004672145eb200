/** A value that was followed to a state makes an error only where a run is certain to get there with it. */
import { Violation } from './rule';
import { Analysis } from '../budget/analysis';
import { implies } from '../template/conditions';
import { Resource } from '../template/resource';
import { getOrCreate, NONE } from '../util/collections';
import { quote } from '../util/format';
import { Machine } from '../workflow/facts/machine';
import { certainVisitsIn, Visit } from '../workflow/facts/plan';

const certain = new WeakMap<Analysis, Set<Visit>>();

/** With every input that it is given. */
export function visitsOf(machine: Machine, { workflows }: Analysis): Visit[] {
  return (workflows.get(machine) ?? NONE).flatMap(({ facts }) => facts.steps.filter((step) => step.kind === 'visit'));
}

/** The violation if every run makes `visit`; otherwise it is listed as unchecked. With no `visit`, the fault is in what the state itself says. */
export function ifReached<T extends Violation & { resource: Resource }>(violation: T, visit: Visit | undefined, analysis: Analysis): T | undefined {
  if (!visit || getOrCreate(certain, analysis, () => certainVisitsOf(analysis)).has(visit)) return violation;
  analysis.deployment.leaveUnchecked(violation.resource, `whether a run takes a value that AWS refuses, to ${quote(visit.state.name)}. ${violation.message}`);
  return undefined;
}

function certainVisitsOf({ workflows, origins }: Analysis): Set<Visit> {
  const always = origins.flatMap(({ machine, starts }) =>
    starts.filter(({ starter }) => implies(machine.resource.condition, starter?.condition ?? true)));
  const withoutInput = [...workflows.values()].flat().filter(({ facts }) => facts.input === undefined);
  const started = new Set([...always, ...withoutInput].map(({ facts }) => facts));
  const visits = new Set<Visit>();
  for (const { plan } of started) {
    for (const visit of certainVisitsIn(plan)) {
      visits.add(visit);
      if (visit.call?.child) started.add(visit.call.child);
    }
  }
  return visits;
}
