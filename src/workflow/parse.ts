import { assignComponents } from './components';
import { Component, Graph, State, Transition } from './graph';
import { retrierOf } from './retry';
import { taskOf } from './task';
import { isKnown, isReference, References } from '../template/references';
import { Resource } from '../template/resource';
import { mapDefined, NONE } from '../util/collections';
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
  public readonly tasks: State[] = [];
  public readonly maps: State[] = [];
  public readonly loops: Component[] = [];
  public readonly problems: Problem[] = [];
  public readonly root: Graph;
  /** Whether a part of its structure is known only at deployment. */
  public opaque = false;
  public graphCount = 0;
  private readonly references: References;

  constructor(public readonly raw: JsonObject, express: boolean | undefined, private readonly machine: Resource) {
    this.references = machine.stack.references;
    this.root = this.graph(raw, express, undefined, 0);
  }

  private graph(raw: Json | undefined, express: boolean | undefined, parent: State | undefined, depth: number): Graph {
    if (depth > MAX_STATE_NESTING) {
      const { stack, logicalId } = this.machine;
      throw new InputError(`${stack.file}: ${logicalId} nests Map and Parallel states more than ${MAX_STATE_NESTING} deep`);
    }
    const graph: Graph = { id: this.graphCount++, parent, express, states: NONE, components: NONE, loops: NONE, straight: false };
    const { States: rawStates, StartAt } = asObject(raw);
    if (!isObject(rawStates)) {
      this.problem(parent, parent ? 'has a body with no States' : 'The definition has no States', rawStates ?? raw);
      return graph;
    }

    const problemsBefore = this.problems.length;
    const byName = new Map<string, State>();
    graph.states = Object.keys(rawStates).map((name, index) => {
      const state = this.state(name, asObject(rawStates[name]), graph, index);
      byName.set(name, state);
      if (state.type === 'Map' || state.type === 'Parallel') state.bodies = this.bodies(state, depth + 1);
      return state;
    });
    graph.states.forEach((state) => (STATE_TYPES.has(state.type) ? this.link(state, byName) : this.refuseType(state, rawStates[state.name])));
    const start = this.target(parent, 'StartAt', StartAt, byName);
    if (start && !this.opaque && this.problems.length === problemsBefore) this.order(graph, start);
    return graph;
  }

  private state(name: string, raw: JsonObject, graph: Graph, index: number): State {
    const { Retry, Catch, End } = raw;
    const type = asText(raw.Type) ?? '';
    const state: State = {
      name,
      type,
      raw,
      // A state does not inherit the language of the Map or Parallel around it.
      jsonata: (raw.QueryLanguage ?? this.raw.QueryLanguage) === 'JSONata',
      graph,
      id: this.states.length,
      index,
      transitions: NONE,
      catchers: NONE,
      component: undefined,
      ends: type === 'Succeed' || (type !== 'Fail' && (End === true || End === 'true')),
      retriers: Array.isArray(Retry) ? Retry.map((retrier) => retrierOf(retrier, this.references)) : NONE,
      bodies: NONE,
      task: type === 'Task' ? taskOf(raw.Resource, this.references) : undefined,
      distributed: type === 'Map' && at(bodyOf(raw), 'ProcessorConfig', 'Mode') === 'DISTRIBUTED',
      query: undefined,
      fanOut: undefined,
    };
    this.states.push(state);
    if (state.task) this.tasks.push(state);
    if (type === 'Map') this.maps.push(state);
    if (isReference(Retry) || isReference(Catch)) this.opaque = true;
    return state;
  }

  private bodies(state: State, depth: number): Graph[] {
    const { raw, graph } = state;
    if (state.type === 'Parallel') {
      if (!Array.isArray(raw.Branches)) this.problem(state, 'has no Branches', raw.Branches);
      return asList(raw.Branches).map((branch) => this.graph(branch, graph.express, state, depth));
    }
    const config = asObject(bodyOf(raw)).ProcessorConfig;
    if (isReference(config) || isReference(asObject(config).Mode)) this.opaque = true;
    return [this.graph(bodyOf(raw), state.distributed ? isExpress(at(config, 'ExecutionType')) : graph.express, state, depth)];
  }

  private refuseType(state: State, value: Json | undefined): void {
    const { type } = state;
    this.problem(state, type ? `has the unknown Type ${quote(type)}` : 'has no Type', isObject(value) ? type : value);
  }

  private link(state: State, byName: Map<string, State>): void {
    const { type, raw, ends } = state;
    if (type === 'Succeed' || type === 'Fail') return;
    if (type === 'Choice') {
      if (!Array.isArray(raw.Choices)) this.problem(state, 'has no Choices', raw.Choices);
      const rules = this.transitions(state, raw.Choices, false, byName);
      const to = raw.Default === undefined ? undefined : this.target(state, 'Default', raw.Default, byName);
      if (to) rules.push(transitionOf(state, to, raw));
      state.transitions = rules;
      return;
    }
    const { Next, Catch } = raw;
    if (ends === (Next !== undefined)) this.problem(state, ends ? 'has both Next and End' : 'has neither Next nor End', raw.End);
    const to = ends || Next === undefined ? undefined : this.target(state, 'Next', Next, byName);
    if (to) state.transitions = [transitionOf(state, to, raw)];
    if (!Catch) return;
    state.catchers = this.transitions(state, Catch, true, byName);
    state.transitions = state.transitions.concat(state.catchers);
  }

  /** Of a list of Choice rules or catchers. */
  private transitions(from: State, clauses: Json | undefined, caught: boolean, byName: Map<string, State>): Transition[] {
    return mapDefined(asList(clauses), (clause) => {
      const to = this.target(from, 'Next', isObject(clause) ? clause.Next : clause, byName);
      return to && transitionOf(from, to, asObject(clause), caught);
    });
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
    const { states } = graph;
    const components = graph.components = assignComponents(start);
    graph.loops = components.filter(({ cyclic }) => cyclic);
    graph.loops.forEach((loop) => this.loops.push(loop));
    states.forEach((state) => state.component ?? this.problem(state, 'cannot be reached'));
    graph.straight = components[0].states[0].ends && states.every(({ transitions, catchers }) => transitions.length <= 1 && catchers.length === 0);
    if (!states.some(({ ends, type }) => ends || type === 'Fail')) this.problem(start, 'leads to no state that ends the run');
  }

  /** What may be right once `cause` is resolved is no problem, but cannot be analysed either. */
  private problem(state: State | undefined, text: string, cause?: Json): void {
    if (typeof cause === 'string' && !isKnown(cause)) this.opaque = true;
    else this.problems.push({ state: state?.name, message: `${state ? `State ${quote(state.name)} ` : ''}${text}${/[.?]$/.test(text) ? '' : '.'}` });
  }
}

function transitionOf(from: State, to: State, clause: JsonObject, caught = false): Transition {
  return { from, to, clause, caught };
}

function bodyOf(map: JsonObject): Json | undefined {
  return map.ItemProcessor ?? map.Iterator;
}

export function isExpress(type: Json | undefined): boolean | undefined {
  return isReference(type) ? undefined : type === 'EXPRESS';
}
