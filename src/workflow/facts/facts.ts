import { Follower, TooTangled } from './follow';
import { Integrations, Surroundings } from './integrations';
import { Machine } from './machine';
import { Plan, Step, stepsIn } from './plan';
import { Pools } from './pools';
import { Reservations, textAt } from './queries';
import { Fingerprints, Value } from './values';
import { Resource } from '../../template/resource';
import { machineBehind } from '../../template/state-machine-arn';
import { getOrCreate, mapDefined } from '../../util/collections';
import { stronglyConnected } from '../../util/components';
import { listSome, quote } from '../../util/format';
import { State, statesAround } from '../graph/states';

/** Of one state machine with one input. */
export interface Facts {
  readonly id: number;
  readonly machine: Machine;
  /** Empty where the definition cannot be followed. */
  plan: Plan;
  /** Every step at every level. */
  steps: readonly Step[];
  readonly input: Value;
}

/** A state machine is followed once for each of this many inputs, which keeps the cost linear however children are shared. */
export const MOST_INPUTS = 64;

/** Follows state machines, each with the inputs that its starters and parents give it. */
export class FactFinder implements Surroundings {
  private readonly fingerprints = new Fingerprints();
  private readonly byInput = new Map<Machine, Map<string, Facts>>();
  private readonly started = new Map<State, Machine>();
  /** The starts that close no circle. */
  private readonly followed = new Set<State>();
  /** Parents before their children. */
  private readonly order: Machine[];
  private count = 0;

  constructor(
    machines: readonly Machine[],
    public readonly reservations: Reservations,
    public readonly pools: Pools,
    public readonly queryRunners: ReadonlySet<Resource>,
  ) {
    const byResource = new Map(machines.map((machine) => [machine.resource, machine]));
    for (const machine of machines) this.findChildren(machine, (arn) => byResource.get(machineBehind(arn, machine.resource.stack)!));
    const children = ({ starts }: Machine) => mapDefined(starts, (state) => this.started.get(state));
    this.order = stronglyConnected(machines, children).reverse().flat();
    const rank = new Map(this.order.map((machine, index) => [machine, index]));
    for (const machine of machines) {
      for (const state of machine.starts) if (rank.get(this.started.get(state)!)! > rank.get(machine)!) this.followed.add(state);
    }
  }

  public startedBy(state: State): Machine | undefined {
    return this.started.get(state);
  }

  public factsOfChild(state: State, input: Value): Facts | undefined {
    return this.followed.has(state) ? this.factsOf(this.started.get(state)!, input) : undefined;
  }

  /** They are filled in by `followAll`. */
  public factsOf(machine: Machine, given: Value): Facts {
    const known = getOrCreate(this.byInput, machine, () => new Map<string, Facts>());
    let input = given !== undefined && readsItsInput(machine) ? given : undefined;
    if (known.size >= MOST_INPUTS && !known.has(this.fingerprints.of(input))) {
      machine.resource.stack.deployment.leaveUnchecked(machine.resource, `what its inputs lead to, past the first ${MOST_INPUTS} different ones`);
      input = undefined;
    }
    return getOrCreate(known, this.fingerprints.of(input), () => ({ id: this.count++, machine, plan: [], steps: [], input }));
  }

  /** `startsAlone` is told of each state machine whether a parent starts it, and may ask for its facts with other inputs. */
  public followAll(startsAlone: (machine: Machine, hasParent: boolean) => void): Facts[] {
    const called = new Set<Facts>();
    return this.order.flatMap((machine) => {
      const asked = [...this.byInput.get(machine)?.values() ?? []];
      // A lap that was only tried out may have asked for a child that no plan holds.
      this.byInput.set(machine, new Map(asked.filter((facts) => called.has(facts)).map((facts) => [this.fingerprints.of(facts.input), facts])));
      startsAlone(machine, this.byInput.get(machine)!.size > 0);
      const integrations = new Integrations(machine, this);
      return [...this.byInput.get(machine)!.values()].filter((facts) => {
        this.follow(facts, integrations);
        for (const step of facts.steps) if (step.kind === 'visit' && step.call?.child) called.add(step.call.child);
        return facts.plan.length > 0;
      });
    });
  }

  private follow(facts: Facts, integrations: Integrations): void {
    const { machine, machine: { definition, resource } } = facts;
    if (!definition || definition.opaque || definition.broken) return;
    const follower = new Follower(machine, integrations, this.fingerprints);
    try {
      facts.plan = follower.execution(definition.root, facts.input).plan;
      facts.steps = stepsIn(facts.plan);
      if (follower.gaveUp) resource.stack.deployment.leaveUnchecked(resource, 'the later laps of its loops, which are too many to follow one by one');
    } catch (error) {
      if (!(error instanceof TooTangled)) throw error;
      resource.stack.deployment.leaveUnchecked(resource, 'what an execution uses, since its loops run into each other in too many ways');
    }
  }

  private findChildren({ resource, starts, references, workload }: Machine, machineAt: (arn: string | undefined) => Machine | undefined): void {
    const unknown = starts.filter((state) => {
      const child = machineAt(textAt(state.arguments, { references }, 'StateMachineArn'));
      if (child?.resource.environment === resource.environment) this.started.set(state, child);
      return !child && statesAround(state.graph).some(({ map }) => map);
    });
    if (unknown.length === 0 || workload.concurrentQueries !== undefined) return;
    resource.stack.deployment.leaveUnchecked(resource, `what the executions use that ${listSome(unknown.map(({ name }) => quote(name)))} starts for each item, since their state machine is not in the templates`);
  }
}

/** Only then can an input change a plan. */
function readsItsInput({ states }: Machine): boolean {
  return states.some(({ type, map, seconds, task }) => type === 'Choice' || map || (seconds && seconds.op !== 'literal') || /^(sfn|athena|glue)$/.test(task?.service ?? ''));
}
