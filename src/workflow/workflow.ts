import { Component, Graph, State } from './graph';
import { eventsOf, transitionsOf } from './history';
import { Loop, loopOf } from './loops';
import type { Machine } from './machine';
import { Measure } from './measure';
import { Held, IDLE, Occupancy, occupancyOf } from './occupancy';
import { ParsedDefinition } from './parse';
import { longest, sumAt } from './paths';
import { Sizes } from './sizes';
import { calls } from './task';
import { secondsOf, TypicalTime } from './time';
import { bucketsOf, Traffic, trafficOf, TRANSITION_RATE } from './traffic';
import { Limits } from '../quotas/limits';
import { mapDefined, NO_ENTRIES, NONE, times } from '../util/collections';
import { asNumber } from '../util/json';

/** What one execution of a sound definition uses, with the child state machines that it starts. */
export class Workflow {
  public readonly root: Graph;
  /** The definition, and the body of each Distributed Map that may get an item. */
  public readonly executions: readonly Graph[];
  /** The state machines that its tasks start, where they are followed. */
  public readonly children: readonly Workflow[] = NONE;
  /** The definition's `TimeoutSeconds`, where it is certain. */
  public readonly timeout?: number;
  /** The same, with parameters at their defaults. */
  public readonly likelyTimeout?: number;
  public readonly sizes: Sizes;
  public readonly events = new Measure(this, eventsOf);
  public readonly transitions = new Measure(this, transitionsOf);
  public readonly seconds = new Measure(this, secondsOf);
  public readonly typical = new TypicalTime(this);
  /** By the id of each rate quota that it draws on. */
  public readonly traffic = new Map<string, Traffic>();
  private readonly followed: ReadonlyMap<State, Workflow> = NO_ENTRIES;
  private readonly occupancies = new Map<Held, Occupancy>();

  /** `started` are analysed first. Where state machines start each other in a circle, one of them has no workflow yet. */
  constructor(
    public readonly machine: Machine,
    public readonly definition: ParsedDefinition,
    private readonly started: ReadonlyMap<State, Machine>,
    limits: Limits,
  ) {
    const { maps, root, raw } = definition;
    const { references } = machine.resource.stack;
    this.root = root;
    this.timeout = Math.max(asNumber(raw.TimeoutSeconds) ?? 0, 0) || undefined;
    this.likelyTimeout = this.timeout ?? references.assumedNumber(raw.TimeoutSeconds);
    this.sizes = new Sizes(machine.workload, references);
    const distributed = maps.filter((map) => map.distributed && this.sizes.fanOut(map).iterations.max > 0);
    this.executions = [root].concat(distributed.map(({ bodies }) => bodies[0]));
    if (started.size > 0) {
      this.followed = new Map(mapDefined([...started], ([state, { workflow }]) => workflow && [state, workflow] as const));
      this.children = [...new Set(this.followed.values())];
    }
    // Asked for now, from the bottom up, so that a long chain of children does not recurse.
    this.children.forEach((child) => {
      child.seconds.of(child.root, 'min');
      child.seconds.of(child.root, 'plain');
      child.typical.of(child.root);
    });
    this.heldKinds().forEach((kind) => this.occupancies.set(kind, occupancyOf(this, kind)));
    this.rateIds().forEach((rateId) => this.traffic.set(rateId, trafficOf(this, rateId, limits.bucket(rateId))));
  }

  public childOf(state: State): Workflow | undefined {
    return this.followed.get(state);
  }

  public occupancy(held: Held): Occupancy {
    const onlyKind = held === 'queries' ? this.occupancies.get('dml') ?? this.occupancies.get('ddl') : undefined;
    return this.occupancies.get(held) ?? onlyKind ?? IDLE;
  }

  public startsExpress(state: State): boolean {
    return this.started.get(state)?.express === true;
  }

  public loop(component: Component): Loop {
    return component.loop ??= loopOf(component, this.sizes, this.likelyTimeout);
  }

  /** The highest total of the states' `amounts` on any path. */
  public longest(graph: Graph, amounts: readonly number[]): number {
    return longest(graph, { states: amounts, loop: (component, once) => this.withLaps(component, once, () => amounts), withoutCatchers: false });
  }

  /** Weighs a loop as its states once, and its lap as often as its counter allows. */
  public withLaps(component: Component, once: number, amounts: () => readonly number[]): number {
    const { lap, counter } = this.loop(component);
    return counter?.laps ? once + times(counter.laps - 1, sumAt(lap, amounts())) : once;
  }

  private heldKinds(): Set<Held> {
    const { queries, maps, starts } = this.machine;
    const held = new Set<Held>();
    queries.forEach(({ kind }) => held.add(kind));
    if (maps.some(({ distributed }) => distributed)) held.add('mapRuns').add('executions');
    if (starts.some((state) => calls(state, 'sfn', 'startExecution'))) held.add('executions');
    this.children.forEach((child) => child.occupancies.forEach((_, kind) => held.add(kind)));
    return held.has('dml') && held.has('ddl') ? held.add('queries') : held;
  }

  private rateIds(): Set<string> {
    const rateIds = new Set<string>();
    const add = (rateId: string) => rateIds.add(rateId);
    if (this.executions.some(({ express }) => !express)) add(TRANSITION_RATE);
    this.definition.states.forEach((state) => (state.task ?? state.distributed) && bucketsOf(state, this).forEach(add));
    this.children.forEach((child) => child.traffic.forEach((_, rateId) => add(rateId)));
    return rateIds;
  }
}
