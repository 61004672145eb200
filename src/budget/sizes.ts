/** Gauges of what one resource holds: tags, query text, a definition, one execution's history and time. */
import { Gauge, LimitsIn } from './gauge';
import { anyOf, Condition, countHolding } from '../template/conditions';
import { Deployment } from '../template/deployment';
import { isReference, knownBytes } from '../template/references';
import { Resource } from '../template/resource';
import { hasReservedPrefix, Tag, TAGGED_TYPES } from '../template/tags';
import { TYPES } from '../template/types';
import { flatMap, groupBy, mapDefined } from '../util/collections';
import { quote } from '../util/format';
import { asText } from '../util/json';
import { Graph } from '../workflow/graph';
import { EXECUTION_EVENTS } from '../workflow/history';
import { Machine } from '../workflow/machine';
import { Measure } from '../workflow/measure';
import { Workflow } from '../workflow/workflow';
import { DeclaredWorkload } from '../workflow/workload';

export interface ExecutionGauge extends Gauge {
  readonly workflow: Workflow;
  readonly execution: Graph;
}

function ownGauge(resource: Resource, limitsIn: LimitsIn, quota: string, figures: Pick<Gauge, 'certain' | 'used' | 'state' | 'describe'>): Gauge {
  const { environment } = resource;
  const { certain, used, state, describe } = figures;
  return { resource, environment, limit: limitsIn(environment).get(quota), certain, used, state, describe };
}

export function tagGauge(resource: Resource, tags: readonly Tag[], limitsIn: LimitsIn): Gauge | undefined {
  const stackKeys = resource.stack.tagKeys();
  if (tags.length + stackKeys.length === 0) return undefined;
  const conditions = new Map<string, Condition>();
  const byKey = groupBy(tags, ({ key }) => (hasReservedPrefix(key) ? undefined : key));
  byKey.forEach((same, key) => conditions.set(key, anyOf(same.map(({ when }) => when))));
  const { min, max } = countHolding(Array.from(conditions.values()));
  const inherited = stackKeys.filter((key) => conditions.get(key) !== true && !hasReservedPrefix(key));
  inherited.forEach((key) => conditions.set(key, true));
  if (conditions.size === 0) return undefined;
  return ownGauge(resource, limitsIn, `${TAGGED_TYPES.get(resource.type)}.tags-per-resource`, {
    certain: min,
    used: inherited.length > 0 ? countHolding(Array.from(conditions.values())).max : max,
    describe: (amount) => `The resource has ${amount}`,
  });
}

export function querySizeGauges(deployment: Deployment, machines: readonly Machine[], limitsIn: LimitsIn): Gauge[] {
  const describe = (amount: string) => `The query has ${amount} in UTF-8`;
  const gaugeOf = (resource: Resource, sql: string, state?: string) => {
    const sizes = deployment.references.alternatives(sql).map(({ value }) => knownBytes(asText(value) ?? ''));
    return ownGauge(resource, limitsIn, 'athena.query-bytes', { certain: Math.min(...sizes), used: Math.max(...sizes), state, describe });
  };
  const saved = savedQueries(deployment).map(({ resource, sql }) => {
    if (isReference(sql)) deployment.leaveUnchecked(resource, 'the query, which is known only at deployment');
    return gaugeOf(resource, sql);
  });
  return saved.concat(flatMap(machines, ({ resource, queries }) => queries.map(({ sql, state }) => gaugeOf(resource, sql, state.name))));
}

export function savedQueries(deployment: Deployment): { resource: Resource; sql: string }[] {
  return deployment.ofType(TYPES.namedQuery, TYPES.preparedStatement)
    .map((resource) => ({ resource, sql: asText(resource.get(resource.type === TYPES.namedQuery ? 'QueryString' : 'QueryStatement')) ?? '' }));
}

export function definitionGauges(machines: readonly Machine[], limitsIn: LimitsIn): Gauge[] {
  const describe = (amount: string) => `The definition has ${amount}`;
  return mapDefined(machines, ({ resource, source }) =>
    source && ownGauge(resource, limitsIn, 'sfn.definition-bytes', { certain: source.bytes, used: source.bytes, describe }));
}

export function pollerGauges(workloads: readonly DeclaredWorkload[], limitsIn: LimitsIn): Gauge[] {
  const describe = (amount: string) => `The activity has ${amount}`;
  return mapDefined(workloads, ({ resource, pollers }) =>
    (pollers ? ownGauge(resource, limitsIn, 'sfn.activity-pollers', { certain: pollers, used: pollers, describe }) : undefined));
}

export function executionName({ parent }: Graph): string {
  return parent ? `A child execution of ${quote(parent.name)}` : 'An execution';
}

/** The history and the time of each kind of execution that the workflows run. */
export function executionGauges(workflows: readonly Workflow[], limitsIn: LimitsIn): ExecutionGauge[] {
  const gauges: ExecutionGauge[] = [];
  const add = (workflow: Workflow, execution: Graph, quota: string, verb: string, measure: Measure, overhead = 0) => {
    const { resource } = workflow.machine;
    const { environment } = resource;
    const limit = limitsIn(environment).get(quota);
    const used = measure.of(execution, 'worst') + overhead;
    // The shortest run matters only if the longest is too long. Where some state always fails, there is none.
    const least = used > limit.high ? measure.of(execution, 'min') + overhead : 0;
    const describe = (amount: string) => `${executionName(execution)} ${verb} ${amount}`;
    const certain = least < Infinity ? least : 0;
    gauges.push({ resource, environment, limit, certain, used, state: execution.parent?.name, describe, workflow, execution });
  };
  workflows.forEach((workflow) => workflow.executions.forEach((execution) => {
    if (execution.express === undefined) return;
    add(workflow, execution, execution.express ? 'sfn.express-execution-time' : 'sfn.execution-time', 'takes', workflow.seconds);
    if (!execution.express) add(workflow, execution, 'sfn.history-events', 'records', workflow.events, EXECUTION_EVENTS);
  }));
  return gauges;
}
