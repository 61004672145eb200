/** Follows what is known of the data through a definition, and writes down the plan of its runs. */
import { Count, countLaps } from './count-laps';
import { arrive, Data, Exits, joinData, Pass } from './data';
import { evaluate, MOST_ITEMS_EVALUATED, Notes, Scope } from './evaluate';
import { concurrencyOf, Iteration, iterationsOf } from './fan-out';
import { exactly, figureOf, ONCE, probably } from './figure';
import { answerOf, Integrations } from './integrations';
import { judgeLoop } from './judge-loop';
import { Machine, taskSecondsOf } from './machine';
import { FanOut, Loop, Passes, Plan, PlanKeys, Step, Visit, visitsIn } from './plan';
import { Fingerprints, insert, isFields, PARTIAL, SizedList, sizeOf, Value } from './values';
import { groupBy, mapDefined, maxBy, NONE, sumOf } from '../../util/collections';
import { lapOf } from '../graph/blocks';
import { FAILURE } from '../graph/definition';
import { Block, Edge, Graph, State } from '../graph/states';

/** A definition whose loops are entered in too many ways to be followed. */
export class TooTangled extends Error {}

/** Past this many steps, which is more than a history holds, loops and iterations are no longer followed one by one. */
const MOST_EXACT_STEPS = 40_000;
const MOST_STEPS_A_STATE = 100;
const USUAL_EDGES = 3;
const MOST_LOOP_NESTING = 100;
/** A loop whose data still changes after this many laps forgets all of it. */
const MOST_WIDENINGS = 4;
const LONG_WAIT = 3600;
const NOTHING_KNOWN: Data = { input: undefined, variables: undefined };

export class Follower {
  /** Whether a loop was still counting when the steps ran out. */
  public gaveUp = false;
  private steps = 0;
  private loopDepth = 0;
  private notes?: Notes;
  private context: Value;
  private readonly fuel = { items: MOST_ITEMS_EVALUATED };
  private readonly keys: PlanKeys;

  constructor(private readonly machine: Machine, private readonly integrations: Integrations, private readonly fingerprints: Fingerprints) {
    this.keys = new PlanKeys(fingerprints);
  }

  /** An execution of the definition, or a child of a Distributed Map. */
  public execution(graph: Graph, input: Value): Pass {
    const outer = this.context;
    this.context = insert(undefined, ['Execution', 'Input'], input);
    const pass = this.pass(graph.blocks, { input, variables: undefined });
    this.context = outer;
    return pass;
  }

  private pass(blocks: readonly Block[], entering: Data): Pass {
    const plan: Step[] = [];
    // What is left in it at the end has not been taken up by any block.
    const exits: Exits = new Map([[blocks[0].states[0], entering]]);
    for (const block of blocks) {
      for (const state of block.states) {
        const data = exits.get(state);
        if (!data) continue;
        exits.delete(state);
        plan.push(block.isLoop ? this.loop(block, state, data, exits) : this.visit(state, data, exits));
      }
    }
    return { plan, exits };
  }

  private visit(state: State, { input, variables }: Data, exits: Exits): Visit {
    const { machine, notes, context } = this;
    const { references } = machine;
    if (++this.steps > MOST_EXACT_STEPS + MOST_STEPS_A_STATE * machine.states.length) throw new TooTangled();
    // What a Choice assigns depends on the way that it takes.
    const ranges = state.type === 'Choice' ? undefined : { longest: 0 };
    const scope: Scope = { references, input, variables, context, result: undefined, notes, fuel: this.fuel, ranges };
    const setting = state.seconds && figureOf(evaluate(state.seconds, scope), references);
    const call = state.task && this.integrations.callOf(state, scope);
    const inner = state.map ? this.map(state, scope) : state.type === 'Parallel' ? this.parallel(state, scope) : undefined;
    const result = inner ? inner.result : call ? answerOf(state, call, machine) : evaluate(state.arguments, scope);

    const edges: Edge[] = [];
    let isDecided = false;
    for (const edge of inner?.fails ? [FAILURE, ...state.edges.slice(1)] : state.edges) {
      const holds: Value = edge.catches ? !notes?.assume : !isDecided && (!edge.condition || evaluate(edge.condition, scope));
      if (holds === false) continue;
      isDecided ||= holds === true;
      edges.push(edge);
      scope.result = edge.catches ? undefined : result;
      const assigned: Value = edge.assign ? assign(variables, evaluate(edge.assign, scope)) : variables;
      arrive(exits, edge.to, { input: evaluate(edge.output, scope), variables: assigned });
    }

    // Each way that stays open is as much work as a state.
    this.steps += Math.max(edges.length - USUAL_EDGES, 0);

    const seconds = call ? taskSecondsOf(state, machine) : setting;
    const [timeout, longestRange] = [call && setting?.max, ranges?.longest ?? 0];
    return { kind: 'visit', state, edges, seconds, timeout, call, fanOut: inner?.fanOut, bodies: inner?.bodies ?? NONE, longestRange };
  }

  private parallel(state: State, scope: Scope): Inner {
    const input = evaluate(state.arguments, scope);
    const branches = state.bodies.map(({ blocks }) => this.pass(blocks, { input, variables: scope.variables }));
    return {
      bodies: branches.map(({ plan }) => ({ plan, count: ONCE })),
      result: branches.map(({ exits }) => exits.get('success')?.input),
      fails: branches.some(({ exits }) => !exits.has('success')),
    };
  }

  private map(state: State, scope: Scope): Inner {
    const [body] = state.bodies;
    const { items, iterations, alike, oneByOne } = iterationsOf(state, scope, this.machine);
    const follow = ({ input, count }: Iteration) =>
      ({ count, ...state.map!.distributed ? this.execution(body, input) : this.pass(body.blocks, { input, variables: scope.variables }) });
    let passes = alike.map(follow);
    // Literal items are followed one by one where they may settle what all of them together leave open.
    if (oneByOne && this.steps < MOST_EXACT_STEPS && dependsOnItem(passes[0].plan)) {
      const each = oneByOne();
      const followed = mapDefined(each, (iteration) => (this.steps < MOST_EXACT_STEPS ? follow(iteration) : undefined));
      if (followed.length === each.length) passes = followed;
    }

    const bodies = passes.length < 2 ? passes : [...groupBy(passes, ({ plan }) => this.keys.of(plan)).values()]
      .map((same) => ({ plan: same[0].plan, count: exactly(sumOf(same, ({ count }) => count.min), items.basis) }));
    const outputs = passes.flatMap(({ exits }) => exits.get('success') ?? []).map(({ input }) => input);
    const sizes = outputs.map((output) => sizeOf(output));
    const returned = { bytes: maxBy(sizes, ({ bytes }) => bytes)?.bytes ?? 0, isOpen: sizes.some(({ isOpen }) => isOpen) };
    const gathered = new SizedList(iterations.min, iterations.max, outputs.length === 1 ? outputs[0] : undefined);
    const result = state.map!.writesResults ? undefined : gathered;
    return { bodies, result, fanOut: { items, iterations, concurrency: concurrencyOf(state, scope, this.machine), returned }, fails: false };
  }

  private loop(block: Block, state: State, entering: Data, exits: Exits): Loop {
    if (++this.loopDepth > MOST_LOOP_NESTING) throw new TooTangled();
    const blocks = lapOf(block, state);
    const outer = this.notes;
    const count = (assume: boolean) => countLaps({ block, state, entering, keys: this.keys, fingerprints: this.fingerprints }, (data) => {
      if (this.steps > MOST_EXACT_STEPS) return undefined;
      const notes = this.notes = { decisions: [], assume, sawDefault: false };
      const lap = this.pass(blocks, data);
      this.notes = outer;
      outer?.decisions.push(this.fingerprints.shorten(notes.decisions.join()));
      if (outer) outer.sawDefault ||= notes.sawDefault;
      return { ...lap, notes };
    });

    const exact = count(outer?.assume ?? false);
    let loop: Loop = { kind: 'loop', state, block, laps: exact.laps, lastLaps: exact.lastLaps, verdict: undefined };
    let leaving = exact.exits;
    if (!exact.ended) {
      const { plan: widened, exits: widest } = exact.settled ?? this.widen(blocks, state, entering);
      const plan = exact.settled ? widened : widened.map((step) => withBackOff(step, exact));
      // A run in which nothing fails, with parameters at their defaults, may be counted where the others cannot.
      const hasCatcher = block.states.some(({ edges }) => edges.some(({ catches }) => catches));
      const likely = !outer?.assume && (exact.sawDefault || (hasCatcher && exact.decides)) ? count(true) : exact;
      const counted = likely.laps.filter(({ count: { min } }) => likely.ended || min > 0);
      const { verdict, laps } = judgeLoop(block, plan, counted.length > 0 && likely.ended, this.machine);
      loop = { ...loop, laps: [...counted, { plan, count: laps }], lastLaps: [plan], verdict };
      leaving = widest;
      this.gaveUp ||= this.steps > MOST_EXACT_STEPS && (exact.laps.length === 0 || counted.length > 0);
    }
    leaving.forEach((data, to) => to === state || arrive(exits, to, data));
    this.loopDepth--;
    return loop;
  }

  /** One lap that holds for all of them, with what they all have in common. */
  private widen(blocks: readonly Block[], entry: State, entering: Data): Pass {
    for (let data = entering, round = 0; ; round++) {
      if (round === MOST_WIDENINGS || this.steps > MOST_EXACT_STEPS) return this.pass(blocks, NOTHING_KNOWN);
      const lap = this.pass(blocks, data);
      const wider = joinData(data, lap.exits.get(entry) ?? data);
      if (wider === data) return lap;
      data = wider;
    }
  }
}

interface Inner {
  readonly bodies: readonly Passes[];
  readonly result: Value;
  readonly fanOut?: FanOut;
  /** Whether a branch of it always fails. */
  readonly fails: boolean;
}

/** A Wait that the loop itself lengthens is taken at its cap, or as long where it has none. */
function withBackOff(step: Step, { laps, steady }: Count): Step {
  if (step.kind === 'loop' || step.state.type !== 'Wait' || step.seconds?.likely !== undefined) return step;
  const secondsIn = (plan: Plan | undefined) => visitsIn(plan ?? NONE).find(({ state }) => state === step.state)?.seconds?.likely;
  const [first, second] = [secondsIn(laps[0]?.plan), secondsIn(laps[1]?.plan ?? steady)];
  return first !== undefined && second !== undefined && second > first ? { ...step, seconds: probably(secondsIn(steady) ?? LONG_WAIT, 'assumed') } : step;
}

function dependsOnItem(plan: Plan): boolean {
  return visitsIn(plan).some(({ state, edges, seconds, fanOut, call }) => call?.dependsOnData
    || (state.type === 'Choice' && edges.length > 1) || (state.type === 'Wait' && !seconds?.likely) || (fanOut && fanOut.items.min < fanOut.items.max));
}

function assign(variables: Value, assigned: Value): Value {
  if (!isFields(assigned)) return undefined;
  return Object.entries(assigned).reduce<Value>((all, [name, value]) => insert(all, [name], value), variables ?? { [PARTIAL]: true });
}
