import { Component, Graph, inSameLoop, State } from './graph';
import { retriesOf } from './retry';
import { taskOf } from './task';
import { isKnown, isReference } from '../template/references';
import { Resource } from '../template/resource';
import { stronglyConnected } from '../util/components';
import { quote } from '../util/format';
import { InputError } from '../util/input-error';
import { asList, asObject, asText, at, isObject, Json, JsonObject } from '../util/json';
import { didYouMean } from '../util/suggest';

/** Levels of Map and Parallel states within each other. */
export const MAX_STATE_NESTING = 64;
const MAX_SUGGESTIONS = 3;
const STATE_TYPES = new Set(['Pass', 'Task', 'Choice', 'Wait', 'Succeed', 'Fail', 'Parallel', 'Map']);

export interface Problem {
  readonly state?: string;
  readonly message: string;
}

/** A definition as graphs, with whatever keeps it from running. */
export class ParsedDefinition {
  /** Every state at every level, each before those in its bodies. */
  public readonly states: State[] = [];
  public readonly problems: Problem[] = [];
  public readonly root: Graph;
  /** Whether a part of its structure is known only at deployment. */
  public opaque = false;

  constructor(public readonly raw: JsonObject, express: boolean | undefined, private readonly machine: Resource) {
    this.root = this.graph(raw, express, undefined, 0);
  }

  private graph(raw: Json | undefined, express: boolean | undefined, parent: State | undefined, depth: number): Graph {
    if (depth > MAX_STATE_NESTING) {
      const { stack, logicalId } = this.machine;
      throw new InputError(`${stack.source.file}: ${logicalId} nests Map and Parallel states more than ${MAX_STATE_NESTING} deep`);
    }
    const graph: Graph = { parent, express, states: [], components: [], straight: false, componentOf: [] };
    const rawStates = at(raw, 'States');
    if (!isObject(rawStates)) {
      this.problem(parent, parent ? 'has a body with no States' : 'The definition has no States', rawStates ?? raw);
      return graph;
    }

    const problemsBefore = this.problems.length;
    const byName = new Map<string, State>();
    Object.keys(rawStates).forEach((name) => byName.set(name, this.state(name, rawStates[name], graph, depth)));
    graph.states.forEach((state) => this.link(state, rawStates[state.name], byName));
    const start = this.target(parent, 'StartAt', at(raw, 'StartAt'), byName);
    if (start && !this.opaque && this.problems.length === problemsBefore) this.order(graph, start);
    return graph;
  }

  private state(name: string, value: Json | undefined, graph: Graph, depth: number): State {
    const raw = asObject(value);
    const type = asText(raw.Type) ?? '';
    const body = raw.ItemProcessor ?? raw.Iterator;
    const config = type === 'Map' ? at(body, 'ProcessorConfig') : undefined;
    const mode = config && at(config, 'Mode');
    const state: State = {
      name,
      type,
      raw,
      // A state does not inherit the language of the Map or Parallel around it.
      jsonata: (raw.QueryLanguage ?? this.raw.QueryLanguage) === 'JSONata',
      graph,
      index: graph.states.length,
      next: [],
      catchers: [],
      transitions: [],
      ends: type === 'Succeed' || (type !== 'Fail' && (raw.End === true || raw.End === 'true')),
      retries: retriesOf(raw.Retry, this.machine.stack.references),
      bodies: [],
      task: type === 'Task' ? taskOf(raw.Resource, this.machine.stack.references) : undefined,
      distributed: mode === 'DISTRIBUTED',
    };
    graph.states.push(state);
    this.states.push(state);
    if (isReference(config) || isReference(mode) || isReference(raw.Retry) || isReference(raw.Catch)) this.opaque = true;

    if (type === 'Parallel') {
      if (!Array.isArray(raw.Branches)) this.problem(state, 'has no Branches', raw.Branches);
      for (const branch of asList(raw.Branches)) state.bodies.push(this.graph(branch, graph.express, state, depth + 1));
    } else if (type === 'Map') {
      const express = state.distributed ? isExpress(at(config, 'ExecutionType')) : graph.express;
      state.bodies.push(this.graph(body, express, state, depth + 1));
    }
    return state;
  }

  private link(state: State, value: Json | undefined, byName: Map<string, State>): void {
    const { type, raw } = state;
    const add = (clause: Json | undefined, field = 'Next', caught = false) => {
      const to = this.target(state, field, isObject(clause) ? clause[field] : clause, byName);
      if (!to) return;
      const transition = { from: state, to, clause: asObject(clause), caught };
      (caught ? state.catchers : state.next).push(transition);
      state.transitions.push(transition);
    };
    if (!STATE_TYPES.has(type)) {
      this.problem(state, type ? `has the unknown Type ${quote(type)}` : 'has no Type', isObject(value) ? type : value);
    } else if (type === 'Choice') {
      if (!Array.isArray(raw.Choices)) this.problem(state, 'has no Choices', raw.Choices);
      asList(raw.Choices).forEach((rule) => add(rule));
      if (raw.Default !== undefined) add(raw, 'Default');
    } else if (type !== 'Succeed' && type !== 'Fail') {
      if (state.ends === (raw.Next !== undefined)) this.problem(state, state.ends ? 'has both Next and End' : 'has neither Next nor End', raw.End);
      else if (!state.ends) add(raw);
      if (raw.Catch) asList(raw.Catch).forEach((catcher) => add(catcher, 'Next', true));
    }
  }

  private target(from: State | undefined, field: string, value: Json | undefined, byName: Map<string, State>): State | undefined {
    const name = asText(value);
    const state = byName.get(name ?? '');
    if (state) return state;
    const subject = from ? 'has' : 'The definition has';
    if (name === undefined) {
      this.problem(from, `${subject} no ${field} where one is needed`);
    } else if (this.problems.length < MAX_SUGGESTIONS && ![...byName.keys()].every(isKnown)) {
      this.opaque = true;
    } else {
      const hint = this.problems.length < MAX_SUGGESTIONS ? didYouMean(name, byName.keys()) : '';
      this.problem(from, `${subject} a ${field} of ${quote(name)}, which is no state at that level.${hint}`, name);
    }
    return undefined;
  }

  private order(graph: Graph, start: State): void {
    graph.components = stronglyConnected([start], (state) => state.transitions.map(({ to }) => to)).map((states) => {
      const component: Component = { states, cyclic: false, exits: [], inner: [] };
      states.forEach(({ index }) => graph.componentOf[index] = component);
      return component;
    });
    graph.states.forEach((state) => {
      const component = graph.componentOf[state.index];
      if (!component) return this.problem(state, 'cannot be reached');
      state.transitions.forEach((transition) => (inSameLoop(state, transition.to) ? component.inner : component.exits).push(transition));
      component.cyclic = component.inner.length > 0;
    });
    graph.straight = graph.components[0].states[0].ends && graph.states.every(({ next, catchers }) => next.length <= 1 && catchers.length === 0);
    if (!graph.states.some(({ ends, type }) => ends || type === 'Fail')) this.problem(start, 'leads to no state that ends the run');
  }

  /** What may be right once `cause` is resolved is no problem, but cannot be analysed either. */
  private problem(state: State | undefined, text: string, cause?: Json): void {
    if (typeof cause === 'string' && !isKnown(cause)) this.opaque = true;
    else this.problems.push({ state: state?.name, message: `${state ? `State ${quote(state.name)} ` : ''}${text}${/[.?]$/.test(text) ? '' : '.'}` });
  }
}

export function isExpress(type: Json | undefined): boolean | undefined {
  return isReference(type) ? undefined : type === 'EXPRESS';
}
