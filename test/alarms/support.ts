import { Stack } from 'aws-cdk-lib';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { Workload, Workloads } from '../../src';
import { asObject, JsonObject } from '../../src/util/json';
import { plain, templateOf } from '../constructs/support';

/** The alarms of a stack, by logical id without its hash. */
export function alarmsOf(stack: Stack): Record<string, JsonObject> {
  return Object.fromEntries(Object.entries(templateOf(stack).findResources('AWS::CloudWatch::Alarm'))
    .map(([id, alarm]) => [id.replace(/[\dA-F]{8}$/, ''), asObject(plain(alarm.Properties))]));
}

export function idsOf(stack: Stack): string[] {
  return Object.keys(alarmsOf(stack)).sort();
}

export function query(sql = 'SELECT 1', WorkGroup = 'outside'): JsonObject {
  return {
    Type: 'Task',
    Resource: 'arn:aws:states:::athena:startQueryExecution.sync',
    Parameters: { QueryString: sql, WorkGroup },
    Retry: [{ ErrorEquals: ['Athena.TooManyRequestsException'] }],
  };
}

export function only(state: JsonObject, name = 'Step'): JsonObject {
  return { StartAt: name, States: { [name]: { ...state, End: true } } };
}

export function mapOf(state: JsonObject, MaxConcurrency: number): JsonObject {
  return { Type: 'Map', MaxConcurrency, ResultPath: null, ItemProcessor: only(state, 'Item') };
}

export function distributedMapOf(state: JsonObject, settings: JsonObject, ExecutionType = 'STANDARD'): JsonObject {
  return { Type: 'Map', ResultPath: null, ItemProcessor: { ...only(state, 'Child'), ProcessorConfig: { Mode: 'DISTRIBUTED', ExecutionType } }, ...settings };
}

export function bodyOf(state: JsonObject): sfn.DefinitionBody {
  return sfn.DefinitionBody.fromString(JSON.stringify(only(state)));
}

/** A plain state machine of one state. */
export function machine(scope: Construct, state: JsonObject, workload?: Workload, props?: sfn.StateMachineProps, id = 'Flow'): sfn.StateMachine {
  const flow = new sfn.StateMachine(scope, id, { definitionBody: bodyOf(state), ...props });
  if (workload) Workloads.declare(flow, workload);
  return flow;
}
