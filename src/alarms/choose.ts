// Which alarms the resources of a Stage call for.
import { CfnResource } from 'aws-cdk-lib';
import { IConstruct } from 'constructs';
import { AlarmCoverage, AlarmKind } from './options';
import { constructsOf } from './scopes';
import { Options } from '../engine/options';

/** One resource's reason for an alarm. Several may call for the same account-wide one. */
export interface Need {
  readonly kind: AlarmKind;
  readonly resource: CfnResource;
  /** The API, or the label of a Distributed Map. */
  readonly part?: string;
  readonly limit?: number;
  /** Completes "Added because ...". */
  readonly reason: string;
  /** Whether the reason is an estimate, which says more than a standing rule. */
  readonly likely?: boolean;
}

export interface Watch {
  readonly coverage: AlarmCoverage;
  readonly guarded: boolean;
}

export function chooseAlarms(stage: IConstruct, watchOf: (resource: CfnResource) => Watch): (options: Options) => Need[] {
  return () => constructsOf(stage).filter(CfnResource.isCfnResource).flatMap((resource): Need[] => {
    const { coverage, guarded } = watchOf(resource);
    if (!guarded || coverage === AlarmCoverage.NONE) return [];
    if (resource.cfnResourceType === 'AWS::Athena::WorkGroup') {
      return [AlarmKind.ACTIVE_DML_QUERIES, AlarmKind.QUERY_QUEUE_TIME].map((kind) => ({ kind, resource, reason: 'every guarded workgroup has it' }));
    }
    return 'stateMachineType' in resource && resource.stateMachineType === 'EXPRESS'
      ? [{ kind: AlarmKind.EXECUTIONS_TIMED_OUT, resource, reason: 'every guarded Express state machine has it' }]
      : [{ kind: AlarmKind.EXECUTION_THROTTLED, resource, reason: 'every guarded Standard state machine has it' }];
  });
}
