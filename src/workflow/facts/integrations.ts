/** What a task holds, calls and answers. Another service is another row. */
import { evaluate, isComputed, Scope, withSampleUuids } from './evaluate';
import { Facts } from './facts';
import { Machine } from './machine';
import { Pools, PoolSlots } from './pools';
import { Query, queryOf, Reservations, textAt } from './queries';
import { listingOf } from './results';
import { QueryKind } from './sql';
import { ABSENT, PARTIAL, select, Sized, Value } from './values';
import { rateQuotaId } from '../../quotas/catalogue';
import { isKnown, knownPart } from '../../template/references';
import { Resource } from '../../template/resource';
import { Stack } from '../../template/stack';
import { functionBehind, instancesOf, jobBehind, jobDefinitionBehind, taskDefinitionBehind } from '../../template/targets';
import { getOrCreate, NONE } from '../../util/collections';
import { quote } from '../../util/format';
import { tryJson } from '../../util/json';
import { blockOf, statesAfter } from '../graph/blocks';
import { fieldOf } from '../graph/expression';
import { Graph, State, statesAround, Target } from '../graph/states';
import { awaitsWork, calls } from '../graph/task';

/** Something of which only so much can be held at once: a quota by its id, the instances of a resource, or a pool's slots. */
export type Capacity = string | Resource | PoolSlots;

export interface Call {
  readonly holds: readonly Capacity[];
  /** How many of each: the size of an array job, or the tasks that it runs. */
  readonly instances: number;
  /** The token buckets that it draws on, by the id of their rate. */
  readonly rates: readonly string[];
  /** The error with which it is throttled. */
  readonly refusal?: string;
  /** Whether it starts work that takes longer than a request. */
  readonly isSlow: boolean;
  /** Whether the execution waits for that work, in this state or by polling. */
  readonly awaits: boolean;
  readonly query?: Query;
  readonly child?: Facts;
  /** The name of the execution that it starts, as far as it is known. */
  readonly executionName?: string;
  /** Whether knowing more of the data could change any of this. */
  readonly dependsOnData: boolean;
  /** Equal for calls of one state that are alike. */
  readonly key: string;
}

interface Integration {
  /** The error for throttling, through the optimized integration and through the SDK one. */
  readonly refusal: string | readonly [optimized: string, sdk: string];
  /** The argument that names the resource which does the work, and how to find that. */
  readonly target?: readonly [argument: string, find: (value: string | undefined, stack: Stack) => Resource | undefined];
  /** The path of the argument that says how many of the target one call runs. */
  readonly count?: readonly string[];
  /** The actions that ask whether slow work has ended. Absent where the call is all the work. */
  readonly askedBy?: readonly string[];
  readonly quota?: (target: Resource | undefined) => string | undefined;
  readonly rates?: (argument: (key: string) => string | undefined) => readonly string[];
}

export const QUERY_REFUSAL = 'Athena.TooManyRequestsException';
export const ALL_QUERIES = 'athena.queries';
export const LAMBDA_CONCURRENCY = 'lambda.concurrent-executions';
export const OPEN_EXECUTIONS = 'sfn.open-executions';
export const activeQueriesId = (kind: QueryKind) => `athena.active-${kind}-queries`;
export const isOnQueries = (capacity: Capacity) => typeof capacity === 'string' && capacity.startsWith('athena.');
export const startRateId = (express: boolean | undefined) => (express ? 'sfn.start-express-execution-rate' : 'sfn.start-execution-rate');

const CALLBACK_RATE = 'sfn.send-task-success-rate';
const INTEGRATIONS = new Map(Object.entries<Integration>({
  'athena:startQueryExecution': { refusal: QUERY_REFUSAL, askedBy: ['getQueryExecution', 'batchGetQueryExecution'] },
  'batch:submitJob': {
    refusal: ['Batch.AWSBatchException', 'Batch.BatchException'],
    target: ['JobDefinition', jobDefinitionBehind],
    count: ['ArrayProperties', 'Size'],
    askedBy: ['describeJobs'],
  },
  'ecs:runTask': {
    refusal: ['ECS.AmazonECSException', 'Ecs.EcsException'],
    target: ['TaskDefinition', taskDefinitionBehind],
    count: ['Count'],
    askedBy: ['describeTasks'],
    rates: (argument) => (argument('LaunchType') === 'FARGATE' ? ['fargate.run-task-rate', 'fargate.task-launch-rate'] : NONE),
  },
  'glue:startJobRun': { refusal: 'Glue.ConcurrentRunsExceededException', target: ['JobName', jobBehind], askedBy: ['getJobRun'] },
  'http:invoke': { refusal: 'States.TaskFailed', rates: () => ['sfn.http-task-rate'] },
  'lambda:invoke': {
    refusal: 'Lambda.TooManyRequestsException',
    target: ['FunctionName', functionBehind],
    quota: (target) => (!target || instancesOf(target) === undefined ? LAMBDA_CONCURRENCY : undefined),
  },
}));

/** Measured on a public response. With the keys and the status, there are 850 bytes around a function's payload. */
const LAMBDA_HEADER_BYTES = 800;
const LAMBDA_ANSWER = { Payload: undefined, StatusCode: new Sized(3), SdkHttpMetadata: new Sized(LAMBDA_HEADER_BYTES), [PARTIAL]: true } as const;
const QUERY_ID = new Sized(38);

/** What is known of a task's result. Only a Map, which gathers many, asks for its size. */
export function answerOf(state: State, { query }: Call, machine: Machine): Value {
  const { task, graph } = state;
  const listing = listingOf(state, machine);
  if (listing) return listing;
  if (!graph.parent || !statesAround(graph).some(({ map }) => map)) return undefined;
  if (query && awaitsWork(task)) return { QueryExecution: { QueryExecutionId: QUERY_ID, Query: query.sql, [PARTIAL]: true }, [PARTIAL]: true };
  if (query) return { QueryExecutionId: QUERY_ID, [PARTIAL]: true };
  return calls(task, 'lambda', 'invoke') && task!.pattern === 'request' && !task!.isSdk && !task!.functionArn ? LAMBDA_ANSWER : undefined;
}

/** The tasks whose work the states of a lap ask about. */
export function startsAskedAbout(lap: readonly State[]): State[] {
  return lap[0].graph.states.filter(({ task }) => {
    const askedBy = task && !awaitsWork(task) ? INTEGRATIONS.get(`${task.service}:${task.action}`)?.askedBy : undefined;
    return askedBy && lap.some((state) => calls(state.task, task!.service, ...askedBy));
  });
}

/** What the tasks of one state machine can reach. */
export interface Surroundings {
  readonly reservations: Reservations;
  readonly pools: Pools;
  /** The functions, jobs and tasks that run one query for each instance, with no cap or declaration of their own. */
  readonly queryRunners: ReadonlySet<Resource>;
  /** The state machine that a task starts, where that is one of the deployment. */
  startedBy(state: State): Machine | undefined;
  /** `undefined` where it is not followed. */
  factsOfChild(state: State, input: Value): Facts | undefined;
}

export class Integrations {
  private readonly fixed = new Map<State, Call>();
  private readonly polled = new Map<Integration, Map<Graph, Set<Target>>>();

  constructor(private readonly machine: Machine, private readonly surroundings: Surroundings) {}

  public callOf(state: State, scope: Scope): Call {
    const fixed = getOrCreate(this.fixed, state, () => this.plainCall(state, { references: this.machine.references }));
    if (!fixed.dependsOnData) return fixed;
    if (fixed.query) return this.withQuery(fixed, queryOf(state, scope, this.machine.resource, this.surroundings.reservations));
    if (state.task!.service !== 'sfn') return { ...this.plainCall(state, scope), dependsOnData: true };
    const given: Value = evaluate(state.arguments, scope);
    const input: Value = select(given, 'Input');
    const name: Value = select(given, 'Name');
    const executionName = typeof name === 'string' ? name : undefined;
    // The SDK integration passes the input as JSON text.
    const child = this.surroundings.factsOfChild(state, input === ABSENT ? {} : typeof input === 'string' ? tryJson(input) : input);
    return { ...fixed, child, executionName, key: `${child?.id} ${executionName && this.shapeOf(executionName)}` };
  }

  /** Equal for the names that are sound or faulty in the same way. */
  private shapeOf(name: string): string {
    const { references, limits } = this.machine;
    const known = knownPart(withSampleUuids(name, references));
    return `${isComputed(name, references)} ${known.length > limits.get('sfn.name-length').high} ${[...new Set(known.match(/[^\w.-]/gu))].join('')}`;
  }

  /** With no data in `scope`, this holds of a task whatever the data. */
  private plainCall(state: State, scope: Scope): Call {
    const { service, action, pattern, isSdk, functionArn } = state.task!;
    const { resource, references, queries } = this.machine;
    const row = INTEGRATIONS.get(`${service}:${action}`);
    const argument = (key: string) => textAt(state.arguments, scope, key);
    const targetName = row?.target && (functionArn ?? argument(row.target[0]));
    const target = row?.target?.[1](targetName, resource.stack);
    const isQueued = service === 'lambda' && argument('InvocationType') === 'Event';
    const startsChild = calls(state.task, 'sfn', 'startExecution', 'startSyncExecution');
    const started = startsChild ? this.surroundings.startedBy(state) : undefined;
    const isOpen = action === 'startExecution' && service === 'sfn' && !started?.express;
    const api = pattern === 'activity' ? 'sfn.get-activity-task-rate' : service === 'sfn' && action === 'startExecution' ? startRateId(started?.express) : rateQuotaId(service, action);
    const callback = (pattern === 'token' || pattern === 'activity') && CALLBACK_RATE;
    const startsWork = awaitsWork(state.task) || row?.askedBy !== undefined || startsChild;
    const runsQuery = target !== undefined && this.surroundings.queryRunners.has(target);
    const call: Call = {
      holds: [target, row?.quota?.(target), isOpen && OPEN_EXECUTIONS, ...runsQuery ? [activeQueriesId('dml'), ALL_QUERIES] : NONE].filter((held) => held !== undefined && held !== false),
      instances: runsQuery && row!.count ? this.instancesOf(state, row!.count) : 1,
      rates: [api, callback, ...row?.rates?.(argument) ?? NONE].filter((rate) => typeof rate === 'string'),
      refusal: isQueued ? undefined : typeof row?.refusal === 'string' ? row.refusal : row?.refusal[Number(isSdk)],
      isSlow: startsWork || runsQuery,
      awaits: startsWork ? awaitsWork(state.task) || (row !== undefined && this.isPolled(row, state)) : !isQueued,
      query: undefined,
      child: undefined,
      executionName: undefined,
      dependsOnData: startsChild || (!target && isComputed(targetName ?? '', references)),
      key: target ? `${target.stack.id} ${target.logicalId}` : '',
    };
    const query = queries.get(state);
    return query ? this.withQuery({ ...call, dependsOnData: query.uncertain || isKindOpen(query.sql) }, query) : call;
  }

  private instancesOf({ name, arguments: given }: State, path: readonly string[]): number {
    const { resource, references, workload } = this.machine;
    const written = textAt(given, { references }, ...path);
    const count = written === undefined ? 1 : references.assumedNumber(written);
    if (count === undefined && workload.concurrentQueries === undefined) {
      resource.stack.deployment.leaveUnchecked(resource, `the queries of the jobs that ${quote(name)} starts, since their number is not known. Declare ConcurrentQueries in the workload`);
    }
    return Math.max(count ?? 1, 1);
  }

  private withQuery(call: Call, query: Query): Call {
    const { task } = query.state;
    const quota = activeQueriesId(query.kind);
    const setting = (key: string) => evaluate(fieldOf(task!.pool!, key), { references: this.machine.references });
    const slots = task!.pool && this.surroundings.pools.slotsFor(quota, setting('Name'), setting('Slots'), this.machine.resource);
    const holds = query.reserved ? NONE : slots ? [slots] : [quota, ALL_QUERIES];
    // A pool paces its own calls to Athena.
    return { ...call, query, holds, rates: slots ? NONE : call.rates, key: `${query.kind} ${query.uncertain} ${query.reserved} ${query.tableLocation}` };
  }

  private isPolled(row: Integration, state: State): boolean {
    return this.polledStates(row, state).has(state) && !startsAgainUnasked(row, state);
  }

  /** The states that lead to a question about the work, or to any other loop that waits: work started there is awaited by hand. */
  private polledStates(row: Integration, { graph, task }: State): Set<Target> {
    return getOrCreate(getOrCreate(this.polled, row, () => new Map()), graph, () => {
      const polled = new Set<Target>();
      for (const { states, isLoop } of [...graph.blocks].reverse()) {
        const has = (...actions: string[]) => states.some((state) => calls(state.task, task!.service, ...actions));
        const polls = has(...row.askedBy!) || (isLoop && states.some(({ type }) => type === 'Wait') && !has(task!.action));
        if (polls || states.some(({ edges }) => edges.some(({ to }) => polled.has(to)))) states.forEach((state) => polled.add(state));
      }
      return polled;
    });
  }
}

/** The first word settles the kind of a statement, unless it is CREATE. */
function isKindOpen(sql: string): boolean {
  return !isKnown(sql) && !/^\s*(?!create)[a-z]+\s/i.test(sql);
}

/** Whether a loop comes back to a task, with nothing failing, before any question about its work. */
function startsAgainUnasked({ askedBy }: Integration, start: State): boolean {
  const { states, isLoop } = blockOf(start)!;
  if (!isLoop) return false;
  const unasked = new Set<Target>(states.filter(({ task }) => !calls(task, start.task!.service, ...askedBy!)));
  const next = ({ edges }: State) => edges.filter(({ to, catches }) => !catches && unasked.has(to)).map(({ to }) => to as State);
  return statesAfter(start, next).includes(start);
}
