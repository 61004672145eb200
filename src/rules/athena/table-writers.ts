import { Analysis } from '../../budget/analysis';
import { savedQueries } from '../../budget/resource-gauges';
import { Resource } from '../../template/resource';
import { TYPES } from '../../template/types';
import { groupBy, mapDefined, NONE } from '../../util/collections';
import { Machine } from '../../workflow/facts/machine';
import { Visit } from '../../workflow/facts/plan';
import { classify, Statement } from '../../workflow/facts/sql';

interface TableWriter {
  readonly resource: Resource;
  readonly state?: string;
  readonly workGroup?: Resource;
  readonly outputLocation?: string;
  /** Where the statement was followed to the task. */
  readonly visit?: Visit;
}

/** The CTAS statements of tasks and saved queries that write their table to one kind of place. */
export function tableWriters({ deployment, machines, workflows }: Analysis, place: Statement['tableLocation']): TableWriter[] {
  const writersIn = (machine: Machine): TableWriter[] => {
    // A statement may come from a variable or from literal input.
    const steps = (workflows.get(machine) ?? NONE).flatMap(({ facts }) => facts.steps);
    const followed = mapDefined(steps, (step) => (step.kind === 'visit' && step.call?.query?.tableLocation === place ? { ...step.call!.query!, visit: step } : undefined));
    const writing = [...machine.queries.values(), ...followed]
      .filter(({ tableLocation, state }) => tableLocation === place && !state.task!.hasCredentials);
    return Array.from(groupBy(writing, ({ state }) => state).values(),
      ([first]) => ({ ...first, resource: machine.resource, state: first.state.name }));
  };
  return [
    ...machines.filter(({ queries }) => queries.size > 0).flatMap(writersIn),
    ...savedQueries(deployment).filter(({ sql }) => classify(sql).tableLocation === place)
      .map(({ resource }) => ({ resource, workGroup: deployment.find(TYPES.workGroup, resource.get('WorkGroup'), resource.environment) })),
  ];
}
