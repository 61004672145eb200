/** What starts a target whenever something happens: pipes, IoT rules, pipelines, event sources, services and deployments. */
import { jsonAt, sole } from './input';
import { launchedBy } from './rules';
import { mayBringLoad, queryKindOf } from './sdk-calls';
import { StarterKind, targetsAt, Wire } from './starter';
import { allOf } from '../../template/conditions';
import { Resource } from '../../template/resource';
import { allBehind, allWithin, BUILD_PROJECT, FUNCTION, functionSetting, Kind, MACHINE, TASK_DEFINITION } from '../../template/targets';
import { Written } from '../../template/written';
import { getOrCreate, groupBy } from '../../util/collections';
import { asBoolean, asText, at } from '../../util/json';

/** By a CodePipeline action's provider: what it starts, and the key of its configuration that names it. */
const PIPELINE_ACTIONS = new Map<string, [Kind, string]>([
  ['StepFunctions', [MACHINE, 'StateMachineArn']],
  ['Lambda', [FUNCTION, 'FunctionName']],
  ['CodeBuild', [BUILD_PROJECT, 'ProjectName']],
]);
/** The services whose permission to invoke a function goes with a resource that says more. */
const KINDS_BY_SERVICE = new Map<string, readonly StarterKind[]>([
  ['events', ['event', 'schedule']], ['scheduler', ['schedule']], ['apigateway', ['api']], ['iot', ['iot']], ['*', ['api']],
]);
/** How the functions of the CDK's `Provider` are told what to pass a request on to. */
const PROVIDER_VARIABLES = ['USER_ON_EVENT_FUNCTION_ARN', 'USER_IS_COMPLETE_FUNCTION_ARN', 'WAITER_STATE_MACHINE_ARN'];

export function wiresOfPipe(resource: Resource): Wire[] {
  const pipe = Written.of(resource);
  const running = pipe.unless((state) => state === 'STOPPED', 'DesiredState');
  return [...launchedBy(pipe, 'Target', pipe.all('TargetParameters')[0]), ...launchedBy(pipe, 'Enrichment')].map(({ place, targets, count }) =>
    ({ kind: 'pipe', resource, targets, condition: allOf([running, place.when]), role: pipe.all('RoleArn')[0], variants: () => [{ count }] }));
}

export function wiresOfTopicRule(resource: Resource): Wire[] {
  return Written.of(resource).all('TopicRulePayload').flatMap((rule) => {
    const enabled = rule.unless((disabled) => asBoolean(disabled) === true, 'RuleDisabled');
    const wire = (place: Written, kind: Kind, role?: Written): Wire =>
      ({ kind: 'iot', resource, targets: targetsAt(place, kind), condition: allOf([enabled, place.when]), role });
    return [...rule.all('Actions'), ...rule.all('ErrorAction')].flatMap((action) => [
      ...action.all('StepFunctions', 'StateMachineName').map((name) => wire(name, MACHINE, action.all('StepFunctions', 'RoleArn')[0])),
      ...action.all('Lambda', 'FunctionArn').map((arn) => wire(arn, FUNCTION)),
    ]);
  });
}

export function wiresOfPipeline(resource: Resource): Wire[] {
  const isVariable = (placeholder: string) => placeholder.startsWith('#');
  const pipeline = Written.of(resource);
  return pipeline.all('Stages', 'Actions').flatMap((action) => {
    const [kind, key] = PIPELINE_ACTIONS.get(action.text('ActionTypeId', 'Provider') ?? '') ?? [];
    return !kind ? [] : action.all('Configuration', key!).map((place): Wire => ({
      kind: 'pipeline',
      resource,
      targets: targetsAt(place, kind),
      condition: place.when,
      role: action.all('RoleArn')[0] ?? pipeline.all('RoleArn')[0],
      variants: () => [{ input: action.text('Configuration', 'InputType') === 'FilePath' ? undefined : jsonAt(sole(action, 'Configuration', 'Input'), isVariable) }],
    }));
  });
}

/** An AppSync data source that calls Step Functions leaves the state machine to its resolvers, which are code. */
export function wiresOfDataSource(resource: Resource): Wire[] {
  const source = Written.of(resource);
  const wire = { kind: 'api', resource, role: source.all('ServiceRoleArn')[0] } as const;
  if (/^https:\/\/(sync-)?states\./.test(source.text('HttpConfig', 'Endpoint') ?? '')) return [{ ...wire, targets: [], isOpen: true, condition: source.when }];
  return source.all('LambdaConfig', 'LambdaFunctionArn').map((arn) => ({ ...wire, targets: targetsAt(arn, FUNCTION), condition: arn.when }));
}

export function wiresOfMapping(resource: Resource): Wire[] {
  const mapping = Written.of(resource);
  const enabled = mapping.unless((text) => asBoolean(text) === false, 'Enabled');
  const arn = mapping.text('EventSourceArn');
  const named = resource.stack.references.behind(arn)?.resource;
  const source = named?.type === 'AWS::Kinesis::StreamConsumer' ? named.stack.references.behind(Written.of(named).text('StreamARN'))?.resource : named;
  const isStream = mapping.has('StartingPosition') || arn === undefined;
  const concurrency = () => {
    if (!isStream) return mapping.most('ScalingConfig', 'MaximumConcurrency');
    // Each shard is read by as many invocations as the parallelization factor says.
    const shards = source?.type === 'AWS::Kinesis::Stream' ? Written.of(source).most('ShardCount') : undefined;
    const factor = mapping.has('ParallelizationFactor') ? mapping.most('ParallelizationFactor') : 1;
    return shards && factor && shards * factor;
  };
  return mapping.all('FunctionName').map((name) => ({
    kind: isStream ? 'stream' : 'queue',
    resource,
    targets: targetsAt(name, FUNCTION),
    condition: allOf([enabled, name.when]),
    variants: () => [{ concurrency: concurrency() }],
  }));
}

export function wiresOfUrl(resource: Resource): Wire[] {
  const written = Written.of(resource);
  if (!FUNCTION.types.includes(resource.type)) {
    return written.all('TargetFunctionArn').map((arn) => ({ kind: 'api', resource, targets: targetsAt(arn, FUNCTION), condition: arn.when }));
  }
  return functionSetting(resource, 'FunctionUrlConfig') ? [{ kind: 'api', resource, targets: [resource], condition: written.when }] : [];
}

/** S3, SNS, log subscriptions, load balancers and other accounts all need a permission on the function. */
export function wiresOfPermissions(permissions: readonly Resource[], wiresTo: (target: Resource) => readonly Wire[]): Wire[] {
  const kindsByTarget = new Map<Resource, Set<StarterKind>>();
  return permissions.flatMap((permission) => {
    const written = Written.of(permission);
    const service = written.has('FunctionUrlAuthType') || written.has('InvokedViaFunctionUrl') ? '*' : written.text('Principal')?.split('.')[0] ?? '';
    const kinds = KINDS_BY_SERVICE.get(service) ?? [];
    const source = permission.stack.references.within(written.text('SourceArn') ?? '').find((part) => part.resource)?.resource;
    const isExplained = (target: Resource) => {
      const found = getOrCreate(kindsByTarget, target, () => new Set(wiresTo(target).map(({ kind }) => kind)));
      return kinds.some((kind) => found.has(kind));
    };
    return written.all('FunctionName').map((name): Wire => ({
      kind: service === 'apigateway' ? 'api' : 'event',
      resource: source ?? permission,
      targets: targetsAt(name, FUNCTION).filter((target) => !isExplained(target)),
      condition: name.when,
    }));
  });
}

/** An ECS service keeps its tasks running: as many as it asks for, or as Auto Scaling may give it. */
export function wiresOfServices(services: readonly Resource[], scalableTargets: readonly Resource[]): Wire[] {
  const scaled = groupBy(scalableTargets.map(Written.of), (target) => target.text('ResourceId')?.split('/').pop());
  return services.flatMap((resource) => {
    const service = Written.of(resource);
    const concurrency = () => {
      const scaling = [asText(resource.stack.attribute(resource.logicalId, 'Name')), service.text('ServiceName')].flatMap((name) => scaled.get(name ?? '') ?? []);
      if (scaling.length > 0) return scaling[0].most('MaxCapacity');
      return service.has('DesiredCount') ? service.most('DesiredCount') : service.text('SchedulingStrategy') === 'DAEMON' ? undefined : 1;
    };
    return service.all('TaskDefinition').map((task): Wire =>
      ({ kind: 'service', resource, targets: targetsAt(task, TASK_DEFINITION), condition: task.when, variants: () => [{ concurrency: concurrency() }] }));
  });
}

export function isCustomResource({ type }: Resource): boolean {
  return type.startsWith('Custom::') || type === 'AWS::CloudFormation::CustomResource';
}

export function isProviderFunction({ raw }: Resource): boolean {
  return at(raw.Properties, 'Environment', 'Variables', PROVIDER_VARIABLES[0]) !== undefined;
}

export function wiresOfCustomResource(resource: Resource): Wire[] {
  const written = Written.of(resource);
  const isSdkCall = resource.type === 'Custom::AWS';
  if (isSdkCall && !mayBringLoad(resource.raw.Properties)) return [];
  const kinds = () => new Set(['Create', 'Update', 'Delete'].flatMap((event) => written.all(event)).map((call) => queryKindOf(jsonAt(call))));
  const variants = isSdkCall ? () => Array.from(kinds(), (queryKind) => ({ queryKind })) : undefined;
  return [...written.all('ServiceToken'), ...written.all('HandlerArn')].map((token) => {
    const targets = allBehind(FUNCTION, token.value, resource.stack).flatMap((handler) => {
      if (!isProviderFunction(handler)) return [handler];
      const passedOn = PROVIDER_VARIABLES.map((name) => Written.of(handler).text('Environment', 'Variables', name)).join(' ');
      return [FUNCTION, MACHINE].flatMap((kind) => allWithin(kind, passedOn, handler.stack));
    });
    return { kind: 'deployment', resource, targets, condition: token.when, variants };
  });
}
