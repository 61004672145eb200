import { Analysis } from '../../budget/analysis';
import { savedQueries } from '../../budget/resource-gauges';
import { Resource } from '../../template/resource';
import { TYPES } from '../../template/types';
import { groupBy } from '../../util/collections';
import { Machine } from '../../workflow/facts/machine';
import { Visit } from '../../workflow/facts/plan';
import { classify, Statement } from '../../workflow/facts/sql';
import { visitsOf } from '../followed';

interface TableWriter {
  readonly resource: Resource;
  readonly state?: string;
  readonly workGroup?: Resource;
  readonly outputLocation?: string;
  /** Where the statement was followed to the task. */
  readonly visit?: Visit;
}

/** The CTAS statements of tasks and saved queries that write their table to one kind of place. */
export function tableWriters(analysis: Analysis, place: Statement['tableLocation']): TableWriter[] {
  const { deployment, machines } = analysis;
  const writersIn = (machine: Machine): TableWriter[] => {
    // A statement may come from a variable or from literal input.
    const followed = visitsOf(machine, analysis).filter(({ call }) => call?.query?.tableLocation === place)
      .map((visit) => ({ ...visit.call!.query!, visit }));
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
