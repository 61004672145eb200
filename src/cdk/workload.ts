import { CfnResource } from 'aws-cdk-lib';
import { IConstruct } from 'constructs';
import { Guard } from './guard';
import { isSynthesized } from './internals';
import { asObject } from '../util/json';

/** What a definition cannot say: how much work a state machine is given. */
export interface Workload {
  /**
   * How many executions run at once.
   *
   * @default - what the start rate and schedules lead to, or else 1
   */
  readonly concurrentExecutions?: number;

  /**
   * How many executions start each second, in place of the schedules in the app.
   *
   * @default - the rate of the EventBridge rules and schedules that start it
   */
  readonly startsPerSecond?: number;

  /**
   * How many items each Map state gets, by state name.
   *
   * @default - followed from the literals in the definition, or else unknown
   */
  readonly items?: Record<string, number>;

  /**
   * How many seconds each Task state takes, by state name.
   *
   * @default - unknown
   */
  readonly taskSeconds?: Record<string, number>;

  /**
   * How many workers poll an activity at once. For activities only.
   *
   * @default - unknown
   */
  readonly pollers?: number;
}

const RESOURCE_TYPES = ['AWS::StepFunctions::StateMachine', 'AWS::StepFunctions::Activity', 'AWS::Serverless::StateMachine'];

/** Declares workloads on state machines and activities that are not guarded constructs. */
export class Workloads {
  /**
   * Stores a workload in the metadata of a state machine or activity, L1 or L2, and checks it at synthesis.
   * Keys that an earlier call declared are kept unless this one gives them too.
   */
  public static declare(construct: IConstruct, workload: Workload): void {
    const resource = CfnResource.isCfnResource(construct) ? construct : construct.node.defaultChild;
    if (!CfnResource.isCfnResource(resource) || !RESOURCE_TYPES.includes(resource.cfnResourceType)) {
      throw new Error(`A workload belongs on a state machine or activity that this app creates, and ${construct.node.path} is neither.`);
    }
    if (isSynthesized(resource)) {
      throw new Error(`The workload of ${construct.node.path} comes too late: its Stage is already synthesized. Declare it before pipeline.addStage().`);
    }
    const declared = Object.entries(workload)
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => [key[0].toUpperCase() + key.slice(1), value]);
    const metadata = asObject(resource.getMetadata('QuotaGuard'));
    resource.addMetadata('QuotaGuard', { ...metadata, Workload: { ...asObject(metadata.Workload), ...Object.fromEntries(declared) } });
    Guard.of(resource).cover(resource);
  }

  private constructor() {}
}
