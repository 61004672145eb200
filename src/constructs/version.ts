import { RemovalPolicy, Resource, Token } from 'aws-cdk-lib';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { Guard } from '../cdk/guard';

/** Properties of a `StateMachineVersion`. */
export interface StateMachineVersionProps {
  /** The state machine to publish. */
  readonly stateMachine: sfn.StateMachine;

  /**
   * Whether earlier versions stay when a new one is published. They count toward the quota until you delete them.
   *
   * @default false
   */
  readonly retain?: boolean;
}

/**
 * The latest version of a state machine, published again whenever a deployment changes the state machine.
 *
 * @resource AWS::StepFunctions::StateMachineVersion
 */
export class StateMachineVersion extends Resource implements sfn.IStateMachineVersionRef {
  /** A version that was published before, by its number. */
  public static fromVersionNumber(scope: Construct, id: string, stateMachine: sfn.IStateMachineRef, version: number): sfn.IStateMachineVersionRef {
    if (!Token.isUnresolved(version) && !(Number.isInteger(version) && version >= 1)) {
      throw new Error(`A version number is a whole number from 1, got ${version}.`);
    }
    return new class extends Resource {
      public readonly stateMachineVersionRef = { stateMachineVersionArn: `${stateMachine.stateMachineRef.stateMachineArn}:${version}` };
    }(scope, id);
  }

  /**
   * The ARN of the version.
   *
   * @attribute
   */
  public readonly stateMachineVersionArn: string;

  constructor(scope: Construct, id: string, props: StateMachineVersionProps) {
    super(scope, id);
    // The revision changes with the definition, its substitutions, its file and the role, also where only CloudFormation knows them.
    const resource = new sfn.CfnStateMachineVersion(this, 'Resource', {
      stateMachineArn: props.stateMachine.stateMachineArn,
      stateMachineRevisionId: props.stateMachine.stateMachineRevisionId,
    });
    if (props.retain) resource.applyRemovalPolicy(RemovalPolicy.RETAIN);
    this.stateMachineVersionArn = resource.ref;
    Guard.of(this).cover(this);
  }

  public get stateMachineVersionRef(): sfn.StateMachineVersionReference {
    return { stateMachineVersionArn: this.stateMachineVersionArn };
  }
}
