/** Where load comes from: what starts each state machine, what else may run queries, and what starts those. */
import { Access, Found, mentionedBy } from './access';
import { wiresOfApis } from './apis';
import * as events from './events';
import { STARTS } from './permissions';
import { Principal, principalsAt, rolesOf } from './principals';
import { queriesOfSchedule, wiresOfRule, wiresOfSchedule, wiresOfTrigger } from './rules';
import { startsNoMachine } from './shortcut';
import { QueryCaller, Starter, Wire } from './starter';
import { allOf } from '../../template/conditions';
import { Deployment } from '../../template/deployment';
import { Resource } from '../../template/resource';
import { FUNCTION, instancesOf, Kind, MACHINE, timeoutSecondsOf } from '../../template/targets';
import { TYPES } from '../../template/types';
import { getOrCreate, groupBy, NONE, sumOf } from '../../util/collections';

export type { QueryCaller, Starter, StarterKind } from './starter';

export interface Sources {
  /** Of every state machine, caller and Glue job. */
  readonly starters: Starter[];
  readonly callers: QueryCaller[];
  /** The state machines that a rule, schedule or pipe would start, were it not switched off. */
  readonly switchedOff: ReadonlySet<Resource>;
}

type Readers = readonly (readonly [type: string, read: (resource: Resource) => Wire[]])[];

const OF_ANY_TARGET: Readers = [
  [TYPES.eventRule, wiresOfRule],
  [TYPES.schedule, wiresOfSchedule],
  ['AWS::Pipes::Pipe', events.wiresOfPipe],
  ['AWS::IoT::TopicRule', events.wiresOfTopicRule],
  ['AWS::CodePipeline::Pipeline', events.wiresOfPipeline],
  ['AWS::AppSync::DataSource', events.wiresOfDataSource],
];
const OF_FUNCTIONS_AND_JOBS: Readers = [
  ['AWS::Lambda::EventSourceMapping', events.wiresOfMapping],
  ['AWS::Lambda::Url', events.wiresOfUrl],
  [TYPES.samFunction, events.wiresOfUrl],
  ['AWS::Glue::Trigger', wiresOfTrigger],
];

export function sourcesOf(deployment: Deployment): Sources {
  const access = new Access(deployment);
  const machines = ownOfType(deployment, TYPES.stateMachine);
  const scheduled = ownOfType(deployment, TYPES.schedule).filter((one) => !startsNoMachine(one)).flatMap(queriesOfSchedule);
  const holders = access.queryCallers(new Set(scheduled.flatMap(({ role }) => (role ? principalsAt(role) : NONE))));
  // A job's own schedules share its cap with the state machines that run it.
  const jobs = machines.length > 0 ? deployment.ofType(TYPES.job) : NONE;
  const search = new Search(deployment, access);
  const starters = machines.length + holders.size === 0 ? [] : search.startersOf(machines, [...holders.keys(), ...jobs]);

  const byTarget = groupBy(holders.size === 0 ? NONE : starters, ({ target }) => target);
  const callers = Array.from(holders, ([resource, condition]): QueryCaller =>
    ({ resource, condition, instances: instancesOf(resource) ?? tasksOf(byTarget.get(resource)), timeoutSeconds: timeoutSecondsOf(resource) }));
  callers.push(...scheduled.filter(({ condition }) => condition !== false).map(({ role: _, ...caller }) => caller));
  return onceEach({ starters, callers, switchedOff: new Set(machines.filter((machine) => search.isSwitchedOff(machine))) }, deployment);
}

function onceEach(sources: Sources, deployment: Deployment): Sources {
  const distinct = deployment.distinct(deployment.resources);
  if (distinct.length === deployment.resources.length) return sources;
  const kept = new Set(distinct);
  const isKept = ({ resource }: Starter | QueryCaller) => kept.has(resource);
  return { ...sources, starters: sources.starters.filter(isKept), callers: sources.callers.filter(isKept) };
}

function ownOfType(deployment: Deployment, type: string): Resource[] {
  return deployment.ofType(type).filter((resource) => !resource.isPoolPart);
}

/** The cap of a task that only services run. */
function tasksOf(starters: readonly Starter[] | undefined): number | undefined {
  return starters?.every(({ kind, concurrency }) => kind === 'service' && concurrency !== undefined) ? sumOf(starters, ({ concurrency }) => concurrency!) : undefined;
}

class Search {
  private readonly wiresByTarget = new Map<Resource, Wire[]>();
  /** The roles that wires use, which are no starters of their own. */
  private readonly served = new Set<Principal>();
  private readonly permitted = new Map<Kind, ReturnType<Access['starters']>>();
  /** The starters that may start any state machine and name none. */
  private readonly unaimed: Wire[] = [];

  constructor(private readonly deployment: Deployment, private readonly access: Access) {}

  public startersOf(machines: readonly Resource[], callers: readonly Resource[]): Starter[] {
    this.readAnyTarget((resource) => !startsNoMachine(resource));
    this.add(this.deployment.resources.filter(events.isCustomResource).flatMap(events.wiresOfCustomResource));
    const found = machines.flatMap((machine) => this.startersOfOne(machine, MACHINE));
    const starters = found.concat(this.broadStarters(machines, new Set(found.map(({ target }) => target))));

    if (callers.length > 0) this.readFunctionsAndJobs();
    const kinds = [...STARTS.keys()];
    return starters.concat([...new Set(callers)].flatMap((target) => {
      const kind = kinds.find(({ types }) => types.includes(target.type));
      return kind ? this.startersOfOne(target, kind) : [];
    }));
  }

  public isSwitchedOff(target: Resource): boolean {
    return this.wiresByTarget.get(target)?.some(({ condition }) => condition === false) ?? false;
  }

  private read(readers: Readers, isWanted: (resource: Resource) => boolean = () => true): void {
    for (const [type, read] of readers) this.add(ownOfType(this.deployment, type).filter(isWanted).flatMap(read));
  }

  private readAnyTarget(isWanted: (resource: Resource) => boolean): void {
    this.read(OF_ANY_TARGET, isWanted);
    this.add(wiresOfApis(this.deployment, isWanted));
  }

  private readFunctionsAndJobs(): void {
    const own = (type: string) => ownOfType(this.deployment, type);
    this.readAnyTarget(startsNoMachine);
    this.read(OF_FUNCTIONS_AND_JOBS);
    this.add(events.wiresOfServices(own('AWS::ECS::Service'), own('AWS::ApplicationAutoScaling::ScalableTarget')));
    this.add(events.wiresOfPermissions(own('AWS::Lambda::Permission'), (target) => this.wiresByTarget.get(target) ?? NONE));
  }

  private add(wires: readonly Wire[]): void {
    for (const wire of wires) {
      const roles = wire.role && (wire.isOpen || wire.targets.length > 0) ? principalsAt(wire.role) : NONE;
      roles.forEach((role) => this.served.add(role));
      const reaches = wire.isOpen ? roles.map((role) => this.access.machinesOf(role)) : NONE;
      if (reaches.some(({ any }) => any !== false)) this.unaimed.push(wire);
      for (const target of new Set([...wire.targets, ...reaches.flatMap(({ named }) => [...named.keys()])])) {
        getOrCreate(this.wiresByTarget, target, () => []).push(wire);
      }
    }
  }

  private permittedTo(kind: Kind) {
    return getOrCreate(this.permitted, kind, () => this.access.starters(kind, this.served));
  }

  private startersOfOne(target: Resource, kind: Kind): Starter[] {
    const wires: readonly Wire[] = this.wiresByTarget.get(target) ?? NONE;
    const principals = this.permittedTo(kind).byTarget.get(target);
    return (principals ? wires.concat(wiresOfPrincipals(principals)) : wires).flatMap((wire) => startersThrough(wire, target));
  }

  /** Something that may start any state machine must be there to start some: those of its stack that nothing else does. */
  private broadStarters(machines: readonly Resource[], started: ReadonlySet<Resource>): Starter[] {
    const orphans = machines.filter((machine) => !started.has(machine) && !this.wiresByTarget.has(machine));
    const candidates = orphans.length === 0 ? NONE : [...this.unaimed, ...wiresOfPrincipals(this.permittedTo(MACHINE).unaimed)];
    if (candidates.length === 0) return [];
    // A state machine's own functions have such permissions to answer its callbacks, and its children have their starter.
    const called = new Set(machines.flatMap((machine) => [MACHINE, FUNCTION].flatMap((kind) => mentionedBy(machine, kind))));
    const likely = candidates.filter(({ resource, condition }) => condition !== false && !called.has(resource));
    const byStack = groupBy(likely, ({ resource }) => resource.stack.root);
    return orphans.filter((machine) => !called.has(machine)).flatMap((machine) => {
      const wire = byStack.get(machine.stack.root)?.[0];
      const isDenied = wire && rolesOf(wire.resource).some((role) => this.access.machinesOf(role).unlessDenied(machine) === false);
      return wire && !isDenied ? startersThrough(wire, machine).map((starter) => ({ ...starter, broad: true })) : [];
    });
  }
}

function wiresOfPrincipals(found: Found | undefined): Wire[] {
  return Array.from(found ?? NONE, ([resource, condition]) => ({ kind: 'principal', resource, condition, targets: NONE }));
}

function startersThrough({ kind, resource, condition: wired, variants }: Wire, target: Resource): Starter[] {
  if (wired === false) return [];
  return (variants?.() ?? [{}]).map(({ when = true, ...details }) =>
    ({ kind, resource, target, condition: allOf([wired, when, target.condition]), ...details }));
}
