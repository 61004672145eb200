/** EventBridge rules, Scheduler schedules and Glue triggers. */
import { jsonAt, sole } from './input';
import { isAwsApiFunction, mayBringLoad, queryKindOf } from './sdk-calls';
import { QueryCaller, StartDetails, targetsAt, Variant, Wire } from './starter';
import { allOf } from '../../template/conditions';
import { isKnown } from '../../template/references';
import { Resource } from '../../template/resource';
import { BUILD_PROJECT, FUNCTION, JOB, JOB_DEFINITION, Kind, MACHINE, TASK_DEFINITION } from '../../template/targets';
import { Written } from '../../template/written';
import { parseSchedule } from '../timeline/timeline';

interface Api {
  readonly kind: Kind;
  /** The keys of the request that name the target, hold its input, and say how many to launch. */
  readonly target: string;
  readonly input?: string;
  readonly count?: readonly string[];
}

/** Scheduler's universal targets. */
const APIS = new Map<string, Api>([
  ['sfn:startexecution', { kind: MACHINE, target: 'StateMachineArn', input: 'Input' }],
  ['sfn:startsyncexecution', { kind: MACHINE, target: 'StateMachineArn', input: 'Input' }],
  ['lambda:invoke', { kind: FUNCTION, target: 'FunctionName', input: 'Payload' }],
  ['glue:startjobrun', { kind: JOB, target: 'JobName' }],
  ['ecs:runtask', { kind: TASK_DEFINITION, target: 'TaskDefinition', count: ['Count'] }],
  ['batch:submitjob', { kind: JOB_DEFINITION, target: 'JobDefinition', count: ['ArrayProperties', 'Size'] }],
  ['codebuild:startbuild', { kind: BUILD_PROJECT, target: 'ProjectName' }],
]);
const MAX_FLEXIBLE_MINUTES = 1440;
const isDisabled = (state: string) => state === 'DISABLED';
const isSchedulers = (placeholder: string) => placeholder.startsWith('aws.scheduler.');

export function wiresOfRule(resource: Resource): Wire[] {
  const rule = Written.of(resource);
  const enabled = rule.unless(isDisabled, 'State');
  const isScheduled = rule.has('ScheduleExpression');
  const kinds = !isScheduled ? ['event'] as const : rule.has('EventPattern') ? ['schedule', 'event'] as const : ['schedule'] as const;
  return rule.all('Targets').flatMap((target) => launchedBy(target, 'Arn').flatMap(({ place, targets, count }) => kinds.map((kind): Wire => ({
    kind,
    resource,
    targets,
    condition: allOf([enabled, place.when, !targets.some(isAwsApiFunction) || mayBringLoad(target.raw)]),
    role: target.all('RoleArn')[0] ?? rule.all('RoleArn')[0],
    variants() {
      const input = inputOfRule(target);
      const details = { count, input, queryKind: targets.some(isAwsApiFunction) ? queryKindOf(input) : undefined };
      return kind === 'event' ? [details] : schedulesAt(rule, 'ScheduleExpression', details);
    },
  }))));
}

export function wiresOfSchedule(resource: Resource): Wire[] {
  const schedule = Written.of(resource);
  const enabled = schedule.unless(isDisabled, 'State');
  return schedule.all('Target').flatMap((target) => {
    const api = APIS.get(apiOf(target) ?? '');
    const request = api && requestOf(target);
    const launches = !request ? launchedBy(target, 'Arn')
      : request.all(api.target).map((place) => ({ place, targets: targetsAt(place, api.kind), count: api.count && request.most(...api.count) }));
    const input = () => (request ? api.input === undefined ? undefined : sole(request, api.input) : sole(target, 'Input'));
    return launches.map(({ place, targets, count }): Wire => ({
      kind: 'schedule',
      resource,
      targets,
      condition: allOf([enabled, place.when]),
      role: target.all('RoleArn')[0],
      variants: () => schedulesAt(schedule, 'ScheduleExpression', { count, input: jsonAt(input(), isSchedulers) }),
    }));
  });
}

/** A schedule whose target is Athena's own API, with the role that it uses. */
export function queriesOfSchedule(resource: Resource): (QueryCaller & { role?: Written })[] {
  const written = Written.of(resource);
  return written.all('Target').filter((target) => apiOf(target) === 'athena:startqueryexecution').flatMap((target) => {
    const request = requestOf(target);
    return schedulesAt(written, 'ScheduleExpression', {}).map(({ when = true, schedule, unreadable }) => ({
      resource,
      condition: allOf([written.unless(isDisabled, 'State'), target.when, when]),
      schedule,
      unreadable,
      sql: request.text('QueryString'),
      workGroup: request.text('WorkGroup'),
      role: target.all('RoleArn')[0],
    }));
  });
}

export function wiresOfTrigger(resource: Resource): Wire[] {
  const trigger = Written.of(resource);
  const isScheduled = trigger.assumedText('Type') === 'SCHEDULED';
  return trigger.all('Actions', 'JobName').map((job) => ({
    kind: isScheduled ? 'schedule' : 'event',
    resource,
    targets: targetsAt(job, JOB),
    condition: job.when,
    variants: isScheduled ? () => schedulesAt(trigger, 'Schedule', {}) : undefined,
  }));
}

/** What a target of a rule, a schedule or a pipe launches. For ECS and Batch, its ARN is only the cluster or the queue. */
export function launchedBy(target: Written, arnKey: string, parameters = target): { place: Written; targets: Resource[]; count?: number }[] {
  const launches = (kind: Kind, keys: string[], name: string, ...count: string[]) => keys.flatMap((key) => parameters.all(key))
    .flatMap((settings) => settings.all(name).map((place) => ({ place, targets: targetsAt(place, kind), count: settings.most(...count) })));
  const tasks = [
    ...launches(TASK_DEFINITION, ['EcsParameters', 'EcsTaskParameters'], 'TaskDefinitionArn', 'TaskCount'),
    ...launches(JOB_DEFINITION, ['BatchParameters', 'BatchJobParameters'], 'JobDefinition', 'ArrayProperties', 'Size'),
  ];
  return tasks.length > 0 ? tasks : target.all(arnKey).map((place) => ({ place, targets: targetsAt(place, MACHINE, FUNCTION, BUILD_PROJECT) }));
}

function apiOf(target: Written): string | undefined {
  return /:scheduler:::aws-sdk:(.+)/.exec(target.text('Arn') ?? '')?.[1].toLowerCase();
}

function requestOf(target: Written): Written {
  return new Written(jsonAt(target.all('Input')[0], isSchedulers), target.stack, target.when);
}

function inputOfRule(target: Written) {
  const names = new Set(target.entries('InputTransformer', 'InputPathsMap').map(([name]) => name));
  return jsonAt(sole(target, 'Input')) ?? jsonAt(sole(target, 'InputTransformer', 'InputTemplate'), (name) => names.has(name) || name.startsWith('aws.events.'));
}

/** One for each expression that the conditions can choose. */
function schedulesAt(owner: Written, property: string, details: StartDetails): Variant[] {
  const zones = owner.all('ScheduleExpressionTimezone').map((zone) => zone.assumedText());
  const isFlexible = owner.all('FlexibleTimeWindow', 'Mode').some((mode) => mode.assumedText() === 'FLEXIBLE');
  const window = Math.min(owner.most('FlexibleTimeWindow', 'MaximumWindowInMinutes') ?? Infinity, MAX_FLEXIBLE_MINUTES);
  const options = { timeZone: zones.length === 0 ? undefined : zones.join(' or '), flexibleMinutes: isFlexible ? Math.max(window, 0) : 0 };
  return owner.all(property).map((place): Variant => {
    const expression = place.assumedText() ?? '';
    const schedule = parseSchedule(expression, options);
    if (schedule) return { when: place.when, schedule, assumed: expression !== place.text() || undefined, ...details };
    return { ...details, when: place.when, unreadable: isKnown(expression) ? 'its expression cannot be read' : 'its expression is known only at deployment' };
  });
}
