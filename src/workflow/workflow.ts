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
  public readonly children: readonly Workflow[];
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
  private readonly followed: ReadonlyMap<State, Workflow>;
  private readonly occupancies = new Map<Held, Occupancy>();

  /** Children are analysed first, and all that a parent asks of them is computed here: a long chain of them must not recurse. */
  constructor(
    public readonly machine: Machine,
    public readonly definition: ParsedDefinition,
    private readonly started: ReadonlyMap<State, Machine>,
    limits: Limits,
  ) {
    const { tasks, maps, root, raw } = definition;
    const { references } = machine.resource.stack;
    this.root = root;
    this.followed = started.size === 0 ? NO_ENTRIES : new Map(mapDefined([...started], ([state, { workflow }]) => workflow && [state, workflow] as const));
    this.children = started.size === 0 ? NONE : [...new Set(this.followed.values())];
    this.timeout = Math.max(asNumber(raw.TimeoutSeconds) ?? 0, 0) || undefined;
    this.likelyTimeout = this.timeout ?? references.assumedNumber(raw.TimeoutSeconds);
    this.sizes = new Sizes(machine.workload, references);

    const executions = this.executions = [root];
    const held = new Set<Held>();
    const rateIds = new Set<string>();
    maps.forEach((map) => map.distributed && this.sizes.fanOut(map).iterations.max > 0 && executions.push(map.bodies[0]));
    if (executions.some(({ express }) => !express)) rateIds.add(TRANSITION_RATE);
    machine.queries.forEach(({ kind }) => held.add(kind));
    (maps.some(({ distributed }) => distributed) ? definition.states : tasks).forEach((state) => {
      bucketsOf(state, this).forEach((rateId) => rateIds.add(rateId));
      if (state.distributed) held.add('mapRuns');
      if (state.distributed || calls(state, 'sfn', 'startExecution')) held.add('executions');
    });
    this.children.forEach((child) => {
      child.seconds.of(child.root, 'min');
      child.seconds.of(child.root, 'plain');
      child.typical.of(child.root);
      child.occupancies.forEach((_, kind) => held.add(kind));
      child.traffic.forEach((_, rateId) => rateIds.add(rateId));
    });
    if (held.has('dml') && held.has('ddl')) held.add('queries');
    held.forEach((kind) => this.occupancies.set(kind, occupancyOf(this, kind)));
    rateIds.forEach((rateId) => this.traffic.set(rateId, trafficOf(this, rateId, limits.bucket(rateId))));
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
}
