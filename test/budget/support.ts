/** Builders for the load on one account and Region. */
import { attribute, ref, sub } from './sources/support';
import { Report, Usage } from '../../src/report/report';
import { Json, JsonObject } from '../../src/util/json';
import { checkResources, resource, sequence, STAGE_CONDITIONS, state, stateMachine } from '../support/templates';

/** Allows 20 active queries of each kind, so 16 are near the limit. */
export const REGION = 'eu-north-1';
export const DML = 'athena.active-dml-queries';
export const DDL = 'athena.active-ddl-queries';
export const RISK = 'athena-active-queries-risk';

export const check: typeof checkResources = (resources, context) =>
  checkResources(resources, { region: REGION, sections: STAGE_CONDITIONS, ...context });
export const rowOf = ({ usage }: Report, quota = DML): Usage | undefined => usage.find((row) => row.quota === quota);
/** The active DML queries of a stack. */
export const active = (resources: JsonObject) => rowOf(check(resources))?.used;

export const retrying = (...ErrorEquals: string[]): JsonObject => ({ Retry: [{ ErrorEquals }] });
export const retriedQuery = (QueryString = 'SELECT 1') => state.query({ QueryString }, retrying('Athena.TooManyRequestsException'));
export const invoking = (id: string, fields?: JsonObject) => state.task('lambda:invoke', { FunctionName: attribute(id) }, fields);
export const each = (work: JsonObject, fields?: JsonObject) => state.map(sequence({ Work: work }), fields);

/** Runs `work` for all of `items` side by side, in the Map `Each` around the Task `Work`. */
export function fanOut(items: number, work = retriedQuery(), workload: JsonObject = {}, fields: JsonObject = {}): JsonObject {
  return stateMachine(sequence({ Each: each(work) }, fields), { Items: { Each: items }, ...workload });
}

/** The same in a Distributed Map, which can be wider than 40. */
export function wideFanOut(items: number, work: JsonObject, MaxConcurrency = items, workload: JsonObject = {}): JsonObject {
  const ResultWriter = { Resource: 'arn:aws:states:::s3:putObject', Parameters: { Bucket: 'results', Prefix: 'runs' } };
  const Each = state.distributed('STANDARD', sequence({ Work: work }), { MaxConcurrency, ResultWriter });
  return stateMachine(sequence({ Each }), { Items: { Each: items }, ...workload });
}

export const single = (work = retriedQuery(), workload?: JsonObject) => stateMachine(sequence({ Work: work }), workload);
export const taking = (seconds: number) => ({ TaskSeconds: { Work: seconds } });

export function schedule(ScheduleExpression: string, Arn: Json, input?: Json): JsonObject {
  const target = { Id: 'only', Arn: typeof Arn === 'string' ? ref(Arn) : Arn, ...input === undefined ? {} : { Input: JSON.stringify(input) } };
  return resource('Events::Rule', { ScheduleExpression, Targets: [target] });
}

/** Every day at `time`, such as `03:30`. */
export function daily(time: string, target: Json, input?: Json): JsonObject {
  const [hour, minute] = time.split(':').map(Number);
  return schedule(`cron(${minute} ${hour} * * ? *)`, target, input);
}

export const onEvent = (id: string) => resource('Events::Rule', { EventPattern: { source: ['shop.orders'] }, Targets: [{ Id: 'only', Arn: ref(id) }] });

export function queueFeeding(id: string, MaximumConcurrency?: number): JsonObject {
  const scaling = MaximumConcurrency === undefined ? {} : { ScalingConfig: { MaximumConcurrency } };
  return resource('Lambda::EventSourceMapping', { EventSourceArn: 'arn:aws:sqs:eu-north-1:123456789012:jobs', FunctionName: ref(id), ...scaling });
}

/** A REST API whose one method has `integration`, within the throttle of its stage. */
export const STARTS_FLOW = {
  Type: 'AWS',
  Uri: 'arn:aws:apigateway:eu-north-1:states:action/StartExecution',
  RequestTemplates: { 'application/json': sub('{ "stateMachineArn": "${Flow}" }') },
};

export function restApi(integration: JsonObject, throttle?: readonly [rate: number, burst: number]): JsonObject {
  const MethodSettings = throttle ? [{ HttpMethod: '*', ResourcePath: '/*', ThrottlingRateLimit: throttle[0], ThrottlingBurstLimit: throttle[1] }] : [];
  return {
    Api: resource('ApiGateway::RestApi', { Name: 'shop' }),
    Post: resource('ApiGateway::Method', {
      RestApiId: ref('Api'), ResourceId: attribute('Api', 'RootResourceId'), HttpMethod: 'POST', Integration: integration,
    }),
    Live: resource('ApiGateway::Stage', { RestApiId: ref('Api'), StageName: 'live', MethodSettings }),
  };
}

export function withMetadata(base: JsonObject, QuotaGuard: JsonObject): JsonObject {
  const { Metadata } = base as { Metadata?: { QuotaGuard: JsonObject } };
  return { ...base, Metadata: { QuotaGuard: { ...Metadata?.QuotaGuard, ...QuotaGuard } } };
}

export const acknowledging = (Id: string, base: JsonObject) => withMetadata(base, { Acknowledge: [{ Id, Reason: 'Runs only by hand, at night' }] });
