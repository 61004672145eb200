/** The facts about one execution: the steps that it can take through its graphs, and what is known of each. */
import { Figure } from './figure';
import { Call } from './integrations';
import { Fingerprints, Size } from './values';
import { canSucceed } from '../graph/blocks';
import { Block, Edge, State, Target } from '../graph/states';

/** One pass through a graph, or one lap of a loop. Each step comes before those that it leads to. */
export type Plan = readonly Step[];
export type Step = Visit | Loop;

/** Passes that are alike. */
export interface Passes {
  readonly plan: Plan;
  readonly count: Figure;
}

export interface Visit {
  readonly kind: 'visit';
  readonly state: State;
  /** Those that the known data leaves open. */
  readonly edges: readonly Edge[];
  /** How long a Wait waits, or the work of a Task takes. */
  readonly seconds?: Figure;
  /** A Task's own timeout, where that is certain. */
  readonly timeout?: number;
  readonly call?: Call;
  readonly fanOut?: FanOut;
  /** The branches of a Parallel, or the iterations of a Map. */
  readonly bodies: readonly Passes[];
  /** The most items that it asks of `States.ArrayRange`, with the values that reach it. */
  readonly longestRange: number;
}

export interface FanOut {
  readonly items: Figure;
  /** Fewer than the items where they are batched. */
  readonly iterations: Figure;
  /** `MaxConcurrency`, within the service's cap. */
  readonly concurrency: Figure;
  /** What one iteration returns. */
  readonly returned: Size;
}

export interface Loop {
  readonly kind: 'loop';
  /** Where it is entered. */
  readonly state: State;
  readonly block: Block;
  /** The laps that go round again. */
  readonly laps: readonly Passes[];
  /** The laps on which it can be left. */
  readonly lastLaps: readonly Plan[];
  /** Absent where known values end the loop on every run. */
  readonly verdict?: Verdict;
}

/** What the structure of a loop says, where its values do not. */
export interface Verdict {
  /** `counted` has a likely number of laps, `poll` goes on until something else happens, and `work` grows with the data. */
  readonly kind: 'counted' | 'poll' | 'work';
  /** The way round that does most for the time that it waits. */
  readonly lap: readonly Step[];
  /** The Wait that paces it. */
  readonly wait?: Visit;
  /** Whether it polls for work whose time is declared or observed. The task that starts the work has that time, and the loop none. */
  readonly isTimedByWork: boolean;
  /** Whether the loop is left when the job that it asks about has failed; `undefined` where its Choices do not tell. */
  leavesOnFailure(): boolean | undefined;
  /** Whether the loop is left when every value that its Choices test is this text. */
  leavesOn(status: string): boolean;
  /** Whether a run can succeed once it has entered the loop. */
  canSucceed(): boolean;
}

/** The steps of a plan, and those within its loops and, where `enters` allows, its bodies. */
export function stepsIn(plan: Plan, enters: (visit: Visit) => boolean = () => true): Step[] {
  const steps: Step[] = [];
  const add = (step: Step) => {
    steps.push(step);
    if (step.kind === 'loop') plansOf(step).forEach((lap) => lap.forEach(add));
    else if (step.bodies.length > 0 && enters(step)) step.bodies.forEach((body) => body.plan.forEach(add));
  };
  plan.forEach(add);
  return steps;
}

export function visitsIn(plan: Plan, enters?: (visit: Visit) => boolean): Visit[] {
  return stepsIn(plan, enters).filter((step) => step.kind === 'visit');
}

/** Those that every run makes in which no state fails. Of a loop, only the laps that are sure to go round. */
export function certainVisitsIn(plan: Plan): Visit[] {
  const ahead = new Set<Target>(plan.slice(0, 1).map(({ state }) => state));
  const within = (passes: readonly Passes[]) => passes.flatMap((one) => (one.count.min > 0 ? certainVisitsIn(one.plan) : []));
  return plan.flatMap((step) => {
    if (!ahead.delete(step.state)) return [];
    const isCertain = ahead.size === 0;
    const edges = step.kind === 'visit' ? step.edges : step.lastLaps.flatMap((lap) => exitsOf(lap, step.block));
    edges.filter(leadsToSuccess).forEach(({ to }) => ahead.add(to));
    return !isCertain ? [] : step.kind === 'visit' ? [step, ...within(step.bodies)] : within(step.laps);
  });
}

export function plansOf({ laps, lastLaps }: Loop): Plan[] {
  const plans = laps.map(({ plan }) => plan);
  return plans.concat(lastLaps.filter((plan) => !plans.includes(plan)));
}

/** The edges by which a lap can leave its loop. */
export function exitsOf(lap: Plan, loop: Block): Edge[] {
  const inside = new Set<Target>(loop.states);
  return visitsIn(lap, () => false).flatMap(({ edges }) => edges).filter(({ to }) => !inside.has(to));
}

/** Whether a run in which no state fails may take it. */
export function leadsToSuccess({ to, catches }: Edge): boolean {
  return !catches && canSucceed(to);
}

/** The state that findings name for a loop. */
export function stateOfLoop({ state, verdict }: Loop): State {
  return (verdict?.kind === 'poll' ? verdict.wait?.state : undefined) ?? state;
}

/** Whether a loop calls DynamoDB alone, and so waits for a lock or an item and not for a job. */
export function waitsForRecord({ block }: Loop): boolean {
  const tasks = block.states.filter(({ task, bodies }) => task ?? bodies[0]);
  return tasks.length > 0 && tasks.every(({ task }) => task?.service === 'dynamodb');
}

/** Tells which plans are alike, so that a thousand laps or iterations are one entry. */
export class PlanKeys {
  private readonly keys = new WeakMap<Plan, string>();

  constructor(private readonly fingerprints: Fingerprints) {}

  public of(plan: Plan): string {
    if (!this.keys.has(plan)) this.keys.set(plan, this.fingerprints.shorten(plan.map((step) => this.ofStep(step)).join(';')));
    return this.keys.get(plan)!;
  }

  private ofStep(step: Step): string {
    const figure = (one?: Figure) => (one ? `${one.min}-${one.likely}-${one.max}` : '');
    const passes = (all: readonly Passes[]) => all.map(({ plan, count }) => this.of(plan) + figure(count));
    if (step.kind === 'loop') return `${step.state.id}(${passes(step.laps)}|${step.lastLaps.map((plan) => this.of(plan))})`;
    const { state, edges, seconds, call, fanOut, bodies } = step;
    const taken = edges.length === state.edges.length ? '' : edges.map((edge) => state.edges.indexOf(edge));
    return `${state.id} ${taken} ${figure(seconds)} ${call?.key} ${figure(fanOut?.concurrency)} ${passes(bodies)}`;
  }
}
