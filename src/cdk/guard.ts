import { writeFileSync } from 'node:fs';
import * as path from 'node:path';
import { PolicyValidationPluginReport, Stage, Validations } from 'aws-cdk-lib';
import { ArtifactType } from 'aws-cdk-lib/cloud-assembly-schema';
import { IConstruct } from 'constructs';
import { onSynthesis } from './internals';
import { failureOf, violationsOf } from './violations';
import { ACKNOWLEDGED_RULES_METADATA, acknowledgementsIn, pathsAround } from '../engine/acknowledgements';
import { SETTINGS_ARTIFACT, SETTINGS_FILE, settingsText } from '../engine/app-settings';
import { Coverage } from '../engine/findings';
import { Options, withDefaultSnapshot } from '../engine/options';
import { Settings, verdictOn } from '../engine/run';
import { AddedAlarm } from '../report/report';
import { readAssembly } from '../template/assembly';
import { Deployment } from '../template/deployment';
import { lazy } from '../util/collections';

export const PLUGIN_NAME = 'QuotaGuard';
/** Registered, so that two copies of this library in one app share a guard. */
const GUARD = Symbol.for('cdk-quota-guard.Guard');

/** What one app has asked for, and the one check of it that every adapter reports from. */
export class Guard {
  public static of(construct: IConstruct): Guard {
    const app: IConstruct & { [GUARD]?: Guard } = construct.node.root;
    return app[GUARD] ??= new Guard(app);
  }

  /** The alarms added so far, for the report. */
  public readonly alarms: AddedAlarm[] = [];
  /** What stands before the id of each rule. */
  public ruleIdPrefix = '';
  private readonly covered = new Set<string>();
  private resolvedOptions = lazy(() => withDefaultSnapshot({}));
  private givenOptions?: Options;
  private isRegistered = false;
  /** What the check of this synthesis found, until a plugin has reported it. */
  private pending?: PolicyValidationPluginReport[];

  private constructor(private readonly app: IConstruct) {}

  public get options(): Options {
    return this.resolvedOptions();
  }

  /** Quotas belong to accounts and not to constructs, so an app has one set of options. */
  public configure(options: Options): void {
    if (this.givenOptions && JSON.stringify(this.givenOptions) !== JSON.stringify(options)) {
      throw new Error('QuotaGuard was given different options twice. Give them once for the app; a quota can name its account and Region.');
    }
    this.givenOptions = options;
    this.resolvedOptions = lazy(() => withDefaultSnapshot(options));
  }

  /** Reports, at synthesis, the findings on everything below `scope`. */
  public cover(scope: IConstruct): void {
    this.covered.add(scope.node.path);
    if (this.isRegistered) return;
    this.isRegistered = true;
    onSynthesis(this.app, ({ outdir, assembly }) => {
      this.pending = undefined;
      writeFileSync(path.join(outdir, SETTINGS_FILE), settingsText(this.settings()));
      assembly.addArtifact(SETTINGS_ARTIFACT, { type: ArtifactType.NONE });
    });
    // The CLI hides the findings on stacks that are not selected, yet fails a plugin that has any other finding left.
    // So what fails the run and what does not are reported by two plugins.
    const plugin = () => ({ name: PLUGIN_NAME, validate: () => this.nextReport() });
    Validations.of(this.app).addPlugins(plugin(), plugin());
  }

  /** The findings that no plugin has reported yet: first those that fail the run, then the rest. */
  public nextReport(): PolicyValidationPluginReport {
    this.pending ??= this.check(() => new Deployment(readAssembly((this.app as Stage).outdir)!.stacks), this.covered);
    return this.pending.shift() ?? { success: true, violations: [] };
  }

  public check(deployment: () => Deployment, paths: ReadonlySet<string>): PolicyValidationPluginReport[] {
    const covers: Coverage = (target) => paths.has('') || pathsAround(target.constructPath ?? target.stack?.source.name).some((one) => paths.has(one));
    try {
      return violationsOf(verdictOn(deployment(), this.settings(), covers), this.app, this.ruleIdPrefix);
    } catch (error) {
      // The CLI takes a plugin that throws for one that passes.
      return [failureOf(error as Error)];
    }
  }

  private settings(): Settings {
    const acknowledgements = this.app.node.findAll().flatMap(({ node }) =>
      node.metadata.flatMap(({ type, data }) => (type === ACKNOWLEDGED_RULES_METADATA ? acknowledgementsIn(node.path, data) : [])));
    return { options: this.options, acknowledgements, alarms: this.alarms };
  }
}
