import { evaluate, evaluateTemplate, partition, Scope } from './expressions';
import { Component, Graph, startOf, State, Transition } from './graph';
import { insert, isFields, itemOf, join, lengthOf, parsePath, Shape, SizedList } from './shapes';
import { DeclaredWorkload } from './workload';
import { Range } from '../template/conditions';
import { References } from '../template/references';
import { asNumber, at, Json, JsonObject } from '../util/json';

interface Data {
  readonly input: Shape;
  readonly variables: Shape;
}

const ANY_COUNT: Range = { min: 0, max: Infinity };
const NOTHING_KNOWN: Data = { input: undefined, variables: undefined };
/** A loop whose data still changes after this many rounds forgets all of it. */
const MAX_ROUNDS = 4;

export interface MapInput {
  readonly items: Range;
  /** Iterations or child executions: fewer than the items where they are batched. */
  readonly iterations: Range;
  /** Whether the last batch is smaller than the full one that the body is followed with. */
  readonly endsShort?: boolean;
}

/** Follows literals through a definition, to learn how many items its Maps get and how long it waits. */
export class DataFlow {
  /** By `State.id`; a loop by that of its first state. */
  private readonly entering: (Data | undefined)[] = [];
  private readonly enteringLoop: (Data | undefined)[] = [];
  private readonly enteringBodies: (Data | undefined)[] = [];
  /** By `Graph.id`. */
  private readonly followed: boolean[] = [];

  constructor(private readonly workload: DeclaredWorkload, private readonly references: References) {}

  public inputOf(map: State): MapInput {
    return this.mapInput(map, this.scopeAt(map));
  }

  /** A numeric setting: literal, a JSONata expression, or its `...Path` twin. */
  public number(state: State, field: string, holder: Json | undefined = state.raw): number | undefined {
    const scope = this.scopeAt(state);
    const path = at(holder, `${field}Path`);
    const value = typeof path === 'string' ? evaluate(path, scope) : evaluateTemplate(at(holder, field), scope);
    return typeof value === 'number' || typeof value === 'string' ? asNumber(value) : undefined;
  }

  public atEntry(loop: Component, path: string, jsonata: boolean): number | undefined {
    this.follow(loop.states[0].graph);
    const value = evaluate(path, { ...this.enteringLoop[loop.states[0].id] ?? NOTHING_KNOWN, jsonata, references: this.references });
    return typeof value === 'number' ? value : undefined;
  }

  /** A body is followed once, when it is first asked about and the data around it has settled, so that nested loops do not multiply the work. */
  private follow(graph: Graph): void {
    if (this.followed[graph.id]) return;
    this.followed[graph.id] = true;
    const data = graph.parent ? this.enteringBodies[graph.parent.id] ??= this.dataForBodies(graph.parent) : NOTHING_KNOWN;
    // In most graphs, data that starts unknown stays so.
    if (!isAnyKnown(data) && !graph.states.some(passesLiteralsOn)) return;
    this.entering[startOf(graph).id] = data;
    for (let i = graph.components.length - 1; i >= 0; i--) this.settle(graph.components[i]);
  }

  private dataForBodies(state: State): Data {
    const scope = this.scopeAt(state);
    return { input: state.type === 'Map' ? this.bodyInput(state, scope) : this.parameters(state, scope), variables: scope.variables };
  }

  private settle(component: Component): void {
    const { states } = component;
    if (component.cyclic) this.enteringLoop[states[0].id] = this.entering[states[0].id];
    for (let round = 0, changed = true; changed; round++) {
      if (round === MAX_ROUNDS) states.forEach(({ id }) => this.entering[id] = NOTHING_KNOWN);
      const visited = component.cyclic ? new Set<State>() : undefined;
      changed = false;
      states.forEach((state) => {
        const data = this.entering[state.id];
        visited?.add(state);
        if (!data) return;
        state.transitions.forEach((transition) => {
          if (this.arrive(transition.to, this.leave(state, data, transition)) && visited?.has(transition.to)) changed = true;
        });
      });
    }
  }

  /** Returns whether this changes what is known at `state`. */
  private arrive(state: State, data: Data): boolean {
    const before = this.entering[state.id];
    if (before === data) return false;
    const after = before ? { input: join(before.input, data.input), variables: join(before.variables, data.variables) } : data;
    this.entering[state.id] = after;
    return !before || before.input !== after.input || before.variables !== after.variables;
  }

  private scopeAt(state: State): Scope {
    this.follow(state.graph);
    return this.scopeOf(state, this.entering[state.id] ?? NOTHING_KNOWN);
  }

  private scopeOf({ jsonata, raw }: State, { input, variables }: Data): Scope {
    // Every key is there, since V8 is slow to add one to a spread copy.
    const scope = { jsonata, input, variables, references: this.references, result: undefined, item: undefined, literal: false };
    return jsonata || raw.InputPath === undefined ? scope : { ...scope, input: filtered(raw.InputPath, scope) };
  }

  private leave(state: State, data: Data, transition: Transition): Data {
    if (!isAnyKnown(data) && !addsLiterals(transition)) return NOTHING_KNOWN;
    const { clause, caught: failed } = transition;
    const scope = this.scopeOf(state, data);
    const result = failed ? undefined : this.resultOf(state, scope);
    const variables = assigned(clause.Assign, state.jsonata ? { ...scope, result } : { ...scope, input: result });
    if (state.jsonata) return { variables, input: clause.Output === undefined ? result : evaluateTemplate(clause.Output, { ...scope, result }) };
    if (failed) return { variables, input: merged(clause, data.input, undefined) };
    // `Assign` reads the result as it comes, not what `ResultSelector` makes of it.
    const selected = state.raw.ResultSelector === undefined ? result : evaluateTemplate(state.raw.ResultSelector, { ...scope, input: result });
    const output = state.type === 'Choice' || state.type === 'Wait' ? result : merged(state.raw, data.input, selected);
    return { variables, input: filtered(state.raw.OutputPath, { ...scope, input: output }) };
  }

  private resultOf(state: State, scope: Scope): Shape {
    const { type, raw } = state;
    if (type === 'Choice' || type === 'Wait') return scope.input;
    if (type === 'Pass') return raw.Result === undefined ? this.parameters(state, scope) : evaluateTemplate(raw.Result, { ...scope, literal: true });
    return type === 'Map' && raw.ResultWriter === undefined ? new SizedList(this.mapInput(state, scope).iterations, undefined) : undefined;
  }

  private parameters({ jsonata, raw }: State, scope: Scope): Shape {
    const template = jsonata ? raw.Arguments : raw.Parameters;
    return template === undefined ? scope.input : evaluateTemplate(template, scope);
  }

  private mapInput(state: State, scope: Scope): MapInput & { item: Shape; batch?: Range } {
    const { raw } = state;
    const given = scope.jsonata && raw.Items !== undefined ? evaluateTemplate(raw.Items, scope) : filtered(raw.ItemsPath, scope);
    const list = raw.ItemReader === undefined ? given : undefined;
    const declared = this.workload.items.get(state.name);
    const found = declared === undefined ? lengthOf(list) ?? ANY_COUNT : { min: declared, max: declared };
    const reader = at(raw.ItemReader, 'ReaderConfig');
    const most = (reader === undefined ? 0 : Math.max(this.number(state, 'MaxItems', reader) ?? 0, 0)) || Infinity;
    const items = { min: Math.min(found.min, most), max: Math.min(found.max, most) };
    if (raw.ItemBatcher === undefined) return { items, iterations: items, item: itemOf(list) };

    const batches = partition(new SizedList(items, undefined), this.number(state, 'MaxItemsPerBatch', raw.ItemBatcher));
    const byCountAlone = batches && Object.keys(raw.ItemBatcher ?? {}).every((key) => !key.startsWith('MaxInputBytesPerBatch'));
    const batch = lengthOf(batches?.item) ?? { min: 1, max: items.max };
    return {
      items,
      iterations: byCountAlone ? batches.length : { min: batches?.length.min ?? Math.min(items.min, 1), max: items.max },
      endsShort: byCountAlone && batch.min < batch.max,
      item: itemOf(list),
      // Each child is an execution of its own, and the one with a full batch is the first to meet a limit.
      batch: { min: byCountAlone ? Math.max(Math.min(items.min, batch.max), 1) : 1, max: batch.max },
    };
  }

  private bodyInput(state: State, scope: Scope): Shape {
    const { item, batch } = this.mapInput(state, scope);
    const selector = state.raw.ItemSelector ?? state.raw.Parameters;
    const selected = selector === undefined ? item : evaluateTemplate(selector, { ...scope, item });
    return batch ? { Items: new SizedList(batch, selected), BatchInput: evaluateTemplate(at(state.raw, 'ItemBatcher', 'BatchInput'), scope) } : selected;
  }
}

function isAnyKnown({ input, variables }: Data): boolean {
  return input !== undefined || variables !== undefined;
}

function passesLiteralsOn({ transitions }: State): boolean {
  return transitions.some(addsLiterals);
}

/** A Map adds the length of the list of its results. */
function addsLiterals({ from: { type, jsonata }, clause, caught }: Transition): boolean {
  return type === 'Pass' || (type === 'Map' && !caught && (jsonata || clause.ResultPath !== null))
    || (clause.Assign ?? clause.Output ?? clause.ResultSelector) !== undefined;
}

/** `InputPath`, `OutputPath` or `ItemsPath`. */
function filtered(path: Json | undefined, scope: Scope): Shape {
  if (path === undefined) return scope.input;
  return typeof path === 'string' ? evaluate(path, scope) : undefined;
}

function merged({ ResultPath }: JsonObject, input: Shape, result: Shape): Shape {
  if (ResultPath === null) return input;
  const steps = ResultPath === undefined ? [] : parsePath(String(ResultPath))?.steps;
  return steps && insert(input, steps, result);
}

function assigned(assign: Json | undefined, scope: Scope): Shape {
  if (assign === undefined) return scope.variables;
  const values = evaluateTemplate(assign, scope);
  return isFields(values) ? Object.keys(values).reduce((all, name) => insert(all, [name], values[name]), scope.variables) : undefined;
}
