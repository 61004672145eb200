import { bounded, placeOf } from './findings';
import { apiOf, quotaById } from '../quotas/catalogue';
import { Bounds, Ceiling, WorkflowSummary } from '../report/report';
import { Range } from '../template/conditions';
import { formatNumber, formatSeconds, plural } from '../util/format';
import { bytesPerItem, historyCeilings } from '../workflow/ceilings';
import { Graph, State } from '../workflow/graph';
import { EXECUTION_EVENTS, fewestEventsOfAnyRun } from '../workflow/history';
import { Measure } from '../workflow/measure';
import { peakOf } from '../workflow/occupancy';
import { TRANSITION_RATE } from '../workflow/traffic';
import { Workflow } from '../workflow/workflow';

const UNTIL_FULL = 'before the history is full';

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
    calls: callsOf(workflow),
    ceilings: ceilingsOf(workflow),
  };
}

function callsOf({ traffic }: Workflow): Record<string, number | null> {
  const byApi: Record<string, number | null> = {};
  traffic.forEach(({ calls }, rateId) => {
    if (rateId !== TRANSITION_RATE) byApi[apiOf(rateId)] = bounded(calls);
  });
  return byApi;
}

function rangeOf(measure: Measure, graph: Graph): Range {
  return { min: measure.of(graph, 'min'), max: measure.of(graph, 'max') };
}

function boundsOf({ min, max }: Range, whereAllRunsFail: number): Bounds {
  return { min: min < Infinity ? min : whereAllRunsFail, max: bounded(max) };
}

function ceilingsOf(workflow: Workflow): Ceiling[] {
  const { maps, resource } = workflow.machine;
  const ceilings: Ceiling[] = [];
  const add = ({ name }: State, kind: Ceiling['kind'], value: number, message: string) => {
    if (value < Infinity) ceilings.push({ state: resource.stack.references.show(name), kind, value, message });
  };
  workflow.executions.forEach((execution) => {
    if (execution.express) return;
    const history = historyCeilings(workflow, execution, quotaById('sfn.history-events').value);
    history.maps.forEach(({ state, items }) => add(state, 'items', items, `holds ${plural(items, 'item')} ${UNTIL_FULL}`));
    history.loops.forEach(({ loop: { wait, lap, seconds }, laps }) => (wait
      ? add(wait, 'seconds', laps * seconds, `polls for ${formatSeconds(laps * seconds)} ${UNTIL_FULL}`)
      : add(lap[0], 'laps', laps, `loops ${plural(laps, 'time')} ${UNTIL_FULL}`)));
  });
  maps.forEach((map) => {
    const bytes = bytesPerItem(workflow, map);
    if (bytes !== undefined) add(map, 'bytes-per-item', bytes, `lets each iteration return ${formatNumber(bytes)} bytes`);
  });
  return ceilings;
}
