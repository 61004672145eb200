import { Aspects, CfnResource, Stack, Stage } from 'aws-cdk-lib';
import { IConstruct } from 'constructs';
import { chooseAlarms, Need } from './choose';
import { allowAlarms } from './notification';
import { PlacedAlarm, Placement } from './placement';
import { loadActionsOf } from './policies';
import { validateThresholds } from '../../alarms/definitions';
import { AlarmCoverage, AlarmOptions, QuotaAlarmsOptions } from '../../alarms/options';
import { Options } from '../../engine/options';
import { afterChildren, visitEarly } from '../aspects';
import { Guard } from '../guard';
import { constructsOf, isWatchable, stateOf } from '../scopes';

/** The alarms of one Stage (the App is one too), chosen and added just before it is synthesized. */
export class StageAlarms {
  public static of(construct: IConstruct): StageAlarms {
    const stage = Stage.isStage(construct) ? construct : Stage.of(construct) ?? construct.node.root;
    return stateOf(stage, 'StageAlarms', () => new StageAlarms(stage));
  }

  private readonly optionsByScope = new Map<IConstruct, QuotaAlarmsOptions>();
  private readonly guarded = new Set<IConstruct | undefined>();
  private readonly placement = new Placement((construct) => this.optionsOf(construct));
  private readonly listeners: ((alarms: readonly PlacedAlarm[]) => void)[] = [];
  private pending = false;
  /** The resources that the last choice was made for. Another aspect may add more. */
  private seen = new Set<IConstruct>();
  /** What the policies allowed then. */
  private loadActions = new Map<IConstruct, string>();
  private readonly aspect = {
    visit: (construct: IConstruct) => (this.pending || (isWatchable(construct) && !this.seen.has(construct))) && this.place(),
  };

  private constructor(public readonly stage: IConstruct) {}

  /** Gives a guarded construct its basic alarms, and those that the analysis calls for. */
  public guard(construct: IConstruct, { alarmTopic, alarmCoverage, alarmThresholds, alarmCustomizer }: AlarmOptions): void {
    this.adoptOuterOptions();
    this.guarded.add(construct.node.defaultChild);
    this.watch(construct, { alarmTopic, alarmCoverage, alarmThresholds, alarmCustomizer });
    this.runAt(construct);
  }

  /** Watches this Stage's resources below `scope`, which may be a construct around the Stage. */
  public apply(scope: IConstruct, options: QuotaAlarmsOptions): void {
    this.watch(scope, options);
    this.pending = true;
    const top = scope.node.scopes.includes(this.stage) ? scope : this.stage;
    visitEarly(top, 'QuotaAlarms.apply()', (construct) => {
      this.aspect.visit(construct);
      if (construct === top) afterChildren(top, () => this.followPolicies(top));
    });
  }

  private watch(scope: IConstruct, options: QuotaAlarmsOptions): void {
    validateThresholds(options.alarmThresholds);
    // Now, while the topic's own Stage can still change.
    if (options.alarmTopic && options.alarmCoverage !== AlarmCoverage.NONE) allowAlarms(options.alarmTopic);
    this.optionsByScope.set(scope, merge(this.optionsByScope.get(scope) ?? {}, options));
  }

  /** Whether it holds something to alarm, and no `QuotaAlarms.apply` on this Stage or around it has reached it. */
  public get isMissed(): boolean {
    if (this.stage.node.scopes.some((scope) => this.optionsByScope.has(scope))) return false;
    const constructs = constructsOf(this.stage);
    const unwatched = (resource: CfnResource) => ({ coverage: this.optionsOf(resource) ? AlarmCoverage.NONE : AlarmCoverage.LIKELY, guarded: false });
    return constructs.some(isWatchable) || chooseAlarms(constructs, unwatched)(Guard.of(this.stage).options).length > 0;
  }

  /** Calls `listener` once, when the alarms have been added. */
  public whenPlaced(construct: IConstruct, listener: (alarms: readonly PlacedAlarm[]) => void): void {
    this.listeners.push(listener);
    this.runAt(construct);
  }

  /** `QuotaAlarms.apply` cannot see a Stage that is created after it, but a guarded construct in that Stage can see the call. */
  private adoptOuterOptions(): void {
    for (const scope of this.stage.node.scopes) {
      const options = !this.optionsByScope.has(scope) && StageAlarms.of(scope).optionsByScope.get(scope);
      if (options) this.watch(scope, options);
    }
  }

  /** For a construct that has just been made, which no aspect has visited. */
  private runAt(construct: IConstruct): void {
    this.pending = true;
    // The CDK refuses an aspect that comes after one of a higher priority; with the lowest, ours never stands in another's way.
    Aspects.of(construct).add(this.aspect, { priority: 0 });
  }

  private optionsOf(construct: IConstruct): QuotaAlarmsOptions | undefined {
    const given = construct.node.scopes.flatMap((scope) => this.optionsByScope.get(scope) ?? []);
    return given.length > 0 ? given.reduce(merge) : undefined;
  }

  /** Other aspects may have let something run queries or start workflows. */
  private followPolicies(scope: IConstruct): void {
    if (constructsOf(scope).some((construct) => loadActionsOf(construct) !== (this.loadActions.get(construct) ?? ''))) this.place();
  }

  private place(): void {
    this.pending = false;
    const constructs = constructsOf(this.stage);
    this.loadActions = new Map(constructs.map((construct) => [construct, loadActionsOf(construct)]));
    this.seen = new Set(constructs.filter(isWatchable));
    if (this.optionsByScope.size > 0) {
      const choose = chooseAlarms(constructs, (resource: CfnResource) => {
        const options = this.optionsOf(resource);
        return { coverage: options ? options.alarmCoverage ?? AlarmCoverage.LIKELY : AlarmCoverage.NONE, guarded: this.guarded.has(resource) };
      });
      const needs = choose(Guard.of(this.stage).options);
      this.placement.add(needs, this.hostStacks());
      this.refuseLateOptions(choose, needs);
    }
    for (const listener of this.listeners.splice(0)) listener(this.placement.alarms);
  }

  private hostStacks(): Stack[] {
    const hosts = [...this.optionsByScope.values()].flatMap(({ hostStacks = [] }) => hostStacks);
    return [...new Set(hosts)].filter((stack) => Stage.of(stack) === this.stage);
  }

  /** A pipeline synthesizes a Stage early, and `QuotaGuard.apply` may bring other quotas after that. */
  private refuseLateOptions(choose: (options: Options) => Need[], placed: Need[]): void {
    const guard = Guard.of(this.stage);
    const used = JSON.stringify(guard.options);
    const outline = (needs: Need[]) => needs.map(({ kind, part, limit, resource }) => `${kind} ${part} ${limit} ${resource.node.path}`).sort().join();
    this.stage.node.root.node.addValidation({
      validate: () => (JSON.stringify(guard.options) === used || outline(choose(guard.options)) === outline(placed) ? [] : [
        `The options of QuotaGuard.apply() change the alarms of the Stage ${this.stage.node.path}, which was already synthesized. Call QuotaGuard.apply() before pipeline.addStage().`,
      ]),
    });
  }
}

function merge(outer: QuotaAlarmsOptions, inner: QuotaAlarmsOptions): QuotaAlarmsOptions {
  return { ...outer, ...defined(inner), alarmThresholds: { ...outer.alarmThresholds, ...defined(inner.alarmThresholds ?? {}) } };
}

function defined<T extends object>(options: T): Partial<T> {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)) as Partial<T>;
}
