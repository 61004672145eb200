import { bounded, placeOf } from './findings';
import { apiOf, quotaById } from '../quotas/catalogue';
import { Bounds, Ceiling, WorkflowSummary } from '../report/report';
import { Range } from '../template/conditions';
import { formatNumber, formatSeconds, plural } from '../util/format';
import { bytesPerItem, historyCeilings } from '../workflow/ceilings';
import { Graph } from '../workflow/graph';
import { EXECUTION_EVENTS, fewestEventsOfAnyRun } from '../workflow/history';
import { Measure } from '../workflow/measure';
import { peakOf } from '../workflow/occupancy';
import { TRANSITION_RATE } from '../workflow/traffic';
import { Workflow } from '../workflow/workflow';

/** What one execution uses, for the report. */
export function summaryOf(workflow: Workflow): WorkflowSummary {
  const { root, machine, timeout = Infinity } = workflow;
  const events = rangeOf(workflow.events, root);
  const seconds = rangeOf(workflow.seconds, root);
  const fewestEvents = events.min < Infinity ? events.min : fewestEventsOfAnyRun(workflow, root);
  const { stack, logicalId, constructPath } = placeOf(machine.resource);
  return {
    stack,
    logicalId,
    constructPath,
    type: machine.express ? 'EXPRESS' : 'STANDARD',
    historyEvents: { min: fewestEvents + EXECUTION_EVENTS, max: bounded(events.max + EXECUTION_EVENTS) },
    transitions: boundsOf(rangeOf(workflow.transitions, root), 1),
    seconds: boundsOf({ min: seconds.min, max: Math.min(seconds.max, seconds.min < Infinity ? Math.max(timeout, seconds.min) : timeout) }, 0),
    peakAthenaQueries: bounded(peakOf(workflow.occupancy('queries'))),
    peakDmlQueries: bounded(peakOf(workflow.occupancy('dml'))),
    peakDdlQueries: bounded(peakOf(workflow.occupancy('ddl'))),
    calls: Object.fromEntries([...workflow.traffic].filter(([id]) => id !== TRANSITION_RATE).map(([id, { calls }]) => [apiOf(id), bounded(calls)])),
    ceilings: [...workflow.executions.flatMap((execution) => historyCeilingsOf(workflow, execution)), ...payloadCeilingsOf(workflow)]
      .filter(({ value }) => value < Infinity)
      .map((ceiling) => ({ ...ceiling, state: machine.resource.stack.references.show(ceiling.state) })),
  };
}

function rangeOf(measure: Measure, graph: Graph): Range {
  return { min: measure.of(graph, 'min'), max: measure.of(graph, 'max') };
}

function boundsOf({ min, max }: Range, whereAllRunsFail: number): Bounds {
  return { min: min < Infinity ? min : whereAllRunsFail, max: bounded(max) };
}

function historyCeilingsOf(workflow: Workflow, execution: Graph): Ceiling[] {
  if (execution.express) return [];
  const { maps, loops } = historyCeilings(workflow, execution, quotaById('sfn.history-events').value);
  return [
    ...maps.map(({ state, items }): Ceiling => ({ state: state.name, kind: 'items', value: items, message: `holds ${plural(items, 'item')} before the history is full` })),
    ...loops.map(({ loop: { wait, lap, seconds }, laps }): Ceiling => (wait
      ? { state: wait.name, kind: 'seconds', value: laps * seconds, message: `polls for ${formatSeconds(laps * seconds)} before the history is full` }
      : { state: lap[0].name, kind: 'laps', value: laps, message: `loops ${plural(laps, 'time')} before the history is full` })),
  ];
}

function payloadCeilingsOf(workflow: Workflow): Ceiling[] {
  return workflow.definition.states.flatMap((state) => {
    const value = state.type === 'Map' ? bytesPerItem(workflow, state) : undefined;
    return value === undefined ? [] : { state: state.name, kind: 'bytes-per-item', value, message: `lets each iteration return ${formatNumber(value)} bytes` };
  });
}
