import { Stage } from 'aws-cdk-lib';
import { IConstruct } from 'constructs';
import { StageAlarms } from './stage-alarms';
import { AlarmCoverage, QuotaAlarmsOptions } from '../../alarms/options';
import { isSynthesized } from '../internals';

/** Adds alarms to plain state machines and workgroups, where throttling is likely. */
export class QuotaAlarms {
  /**
   * Watches every state machine and workgroup below `scope`, including those that are defined later.
   * The options are also the defaults of the guarded constructs there.
   *
   * It covers the Stages that exist when it is called, and later ones that hold a guarded construct.
   * In a pipeline, call it on each Stage before `addStage()`.
   */
  public static apply(scope: IConstruct, options: QuotaAlarmsOptions = {}): void {
    const wantsAlarms = options.alarmCoverage !== AlarmCoverage.NONE;
    const stagesBelow = () => scope.node.findAll().filter((construct) => construct !== scope && Stage.isStage(construct));
    for (const alarms of [scope, ...stagesBelow()].map(StageAlarms.of)) {
      const inside = alarms.stage !== scope && alarms.stage.node.scopes.includes(scope);
      if (!isSynthesized(alarms.stage)) {
        alarms.apply(scope, options);
      } else if (!inside || (wantsAlarms && alarms.isMissed)) {
        throw new Error(`QuotaAlarms.apply() comes too late for ${nameOf(alarms.stage)}, which is already synthesized. Call it on the Stage before pipeline.addStage().`);
      }
    }
    if (!wantsAlarms) return;
    scope.node.root.node.addValidation({
      validate: () => stagesBelow().map(StageAlarms.of).filter(({ isMissed }) => isMissed).map(({ stage }) =>
        `QuotaAlarms.apply() missed ${nameOf(stage)}, which was created after the call. Call it after creating the Stage, or on the Stage itself before pipeline.addStage().`),
    });
  }

  private constructor() {}
}

function nameOf(stage: IConstruct): string {
  return stage.node.path ? `the Stage ${stage.node.path}` : 'the App';
}
