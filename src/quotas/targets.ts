/** The quotas of the services that state machines call or log to. */
import { DOCS, inRegions, quotasOf } from './define';
import { Quota } from './quota';

const reference = (page: string) => `${DOCS}/general/latest/gr/${page}.html`;
const batch = quotasOf('batch', 'batch', `${DOCS}/batch/latest/userguide/service_limits.html`);
const ecs = quotasOf('ecs', 'ecs', reference('ecs-service'));
const fargate = quotasOf('fargate', 'fargate', reference('ecs-service'));
const lambda = quotasOf('lambda', 'lambda', reference('lambda-service'));
const logs = quotasOf('logs', 'logs', `${DOCS}/step-functions/latest/dg/sfn-best-practices.html#bp-cwl`);

const FARGATE_RUN_TASK = { adjustable: true, source: `${DOCS}/AmazonECS/latest/developerguide/throttling.html` };
const FAST_FARGATE = [
  'us-east-1', 'us-east-2', 'us-west-1', 'us-west-2', 'ap-northeast-1', 'ap-northeast-2', 'ap-south-1', 'ap-southeast-1',
  'ap-southeast-2', 'ca-central-1', 'eu-central-1', 'eu-north-1', 'eu-west-1', 'eu-west-2', 'eu-west-3', 'sa-east-1',
];

export const TARGET_QUOTAS: readonly Quota[] = [
  lambda('concurrent-executions', 'Concurrent executions', 1000, 'executions', {
    adjustable: true, code: 'L-B99A9384', note: 'New accounts start lower.',
  }),

  batch('submit-job-rate', 'SubmitJob transactions per second', 50, 'per second'),
  batch('submit-job-burst', 'SubmitJob calls at once', 50, 'calls', { note: 'AWS publishes no burst; this is one second at the rate.' }),

  ecs('run-task-rate', 'Sustained rate of cluster resource modify actions', 40, 'per second', {
    adjustable: true, code: 'L-C3AEE9D2', note: 'RunTask shares it with StartTask, StopTask and others.',
  }),
  ecs('run-task-burst', 'Burst rate of cluster resource modify actions', 100, 'calls', { adjustable: true, code: 'L-3B4FAC68' }),

  fargate('run-task-rate', 'Sustained rate of RunTask calls on Fargate', 20, 'per second', FARGATE_RUN_TASK),
  fargate('run-task-burst', 'Burst of RunTask calls on Fargate', 20, 'calls', FARGATE_RUN_TASK),
  fargate('task-launch-rate', 'Fargate On-Demand Sustained Launch Rate', 5, 'per second', {
    regions: inRegions(FAST_FARGATE, 20), adjustable: true, code: 'L-551A4E9D',
  }),
  fargate('task-launch-burst', 'Fargate On-Demand Burst Launch Rate', 25, 'calls', {
    regions: inRegions(FAST_FARGATE, 100), adjustable: true, code: 'L-6BAD92DD', note: 'Counts tasks; one call can launch ten.',
  }),

  logs('resource-policy-characters', 'Size of the resource policy that lets Step Functions write logs', 5120, 'characters'),
];
