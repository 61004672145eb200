import { Aws, Duration, Token } from 'aws-cdk-lib';
import type * as athena from 'aws-cdk-lib/aws-athena';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { grantAssumedRole } from './assumed-role';
import { onData } from './data-access';
import { isRunTimeValue } from './expressions';
import { WILDCARD_REASONS } from './nag';
import { onWorkGroup, RUN_ACTIONS } from './permissions';
import { PooledTask } from './pool/pooled-task';
import type { IQueryPool } from './pool/query-pool';
import { checkQuery } from './query-coverage';
import { expectSeconds, warnOfLostReads } from './query-machine';
import { QueryParameter } from './query-parameter';
import { onResults, resultsOf } from './results-access';
import { TableAccess } from './tables';
import type { IWorkGroup } from './work-group-base';
import { Task } from '../cdk/internal-task';
import { whenInStateMachine } from '../cdk/internals';
import { knownToDiffer } from '../cdk/scopes';
import { asList, at, Json, JsonObject } from '../util/json';

/** The oldest result that Athena reuses. */
const MAX_REUSE_MINUTES = 7 * 24 * 60;
const THROTTLING = ['Athena.TooManyRequestsException', 'Athena.ThrottlingException'];
/** The API does not model its rate error, so that can arrive under this name. So does denied access. */
const GENERIC = 'Athena.AmazonAthenaException';

/** What an `AthenaQuery` runs, in either query language. */
export interface AthenaQueryOptions extends TableAccess {
  /** The workgroup to run in, which also decides where results go. */
  readonly workGroup: athena.IWorkGroupRef;

  /** The SQL, with a `?` for each execution parameter. */
  readonly queryString: string;

  /**
   * The values of the `?` placeholders, in order.
   *
   * @default - none
   */
  readonly executionParameters?: QueryParameter[];

  /**
   * The database of tables that the SQL does not qualify.
   *
   * @default - Athena's default database
   */
  readonly databaseName?: string;

  /**
   * The data catalog of tables that the SQL does not qualify, and of listed tables that have no `catalog`.
   *
   * @default AwsDataCatalog
   */
  readonly catalogName?: string;

  /**
   * How often to try again when the quota of active queries is full. The waits grow from 10 seconds to 5 minutes.
   * With 0 no throttling is retried.
   *
   * @default 8
   */
  readonly throttleRetries?: number;

  /**
   * Lets Athena answer with the result of the same query if that is no older than this: whole minutes, up to 7 days.
   *
   * @default - the query always runs
   */
  readonly resultReuseMaxAge?: Duration;

  /**
   * How long the query takes, for the estimates. It is no timeout. `taskSeconds` in the state machine's workload overrules it.
   *
   * @default - unknown
   */
  readonly expectedDuration?: Duration;

  /**
   * The pool in which the query waits for a slot. `taskTimeout` then counts from the start of the query.
   *
   * @default - that of the workgroup, or else none
   */
  readonly pool?: IQueryPool;

  /**
   * How long the query may wait for a slot before the task fails with `QueryPool.WAIT_TIMEOUT`. Without a pool it does not wait.
   *
   * @default - that of the pool
   */
  readonly maxWait?: Duration;
}

/** Properties of an `AthenaQuery` in JSONPath. */
export interface AthenaQueryJsonPathProps extends sfn.TaskStateJsonPathBaseProps, AthenaQueryOptions {}

/** Properties of an `AthenaQuery` in JSONata. */
export interface AthenaQueryJsonataProps extends sfn.TaskStateJsonataBaseProps, AthenaQueryOptions {}

/** Properties of an `AthenaQuery`. */
export interface AthenaQueryProps extends sfn.TaskStateBaseProps, AthenaQueryOptions {}

/**
 * A task that runs one Athena query and waits for it.
 *
 * A start that is throttled is tried again. A query that ran and failed is not, since an INSERT would write twice.
 *
 * Its result is `{ QueryExecution: { QueryExecutionId } }`. `resultSelector`, `outputPath` or `outputs` choose from all of Athena's answer.
 */
export class AthenaQuery extends Task {
  /** A query task in JSONPath. */
  public static jsonPath(scope: Construct, id: string, props: AthenaQueryJsonPathProps): AthenaQuery {
    return new AthenaQuery(scope, id, props);
  }

  /** A query task in JSONata. */
  public static jsonata(scope: Construct, id: string, props: AthenaQueryJsonataProps): AthenaQuery {
    return new AthenaQuery(scope, id, { ...props, queryLanguage: sfn.QueryLanguage.JSONATA });
  }

  protected readonly taskMetrics?: sfn.TaskMetricsConfig;
  protected readonly taskPolicies?: iam.PolicyStatement[];
  private readonly reuseMinutes?: number;
  private readonly pooled?: PooledTask;
  /** The language that the state was last rendered in. */
  private language?: sfn.QueryLanguage;

  constructor(scope: Construct, id: string, private readonly props: AthenaQueryProps) {
    super(scope, id, props);
    const { integrationPattern = sfn.IntegrationPattern.RUN_JOB, throttleRetries = 8 } = props;
    if (integrationPattern !== sfn.IntegrationPattern.RUN_JOB) {
      throw new Error(`${this.node.path}: AthenaQuery always waits for its query, so integrationPattern cannot be ${integrationPattern}. Use AthenaStartQueryExecution to start one without waiting.`);
    }
    if (!Number.isInteger(throttleRetries) || throttleRetries < 0) {
      throw new Error(`${this.node.path}: throttleRetries must be a whole number, 0 or more, got ${throttleRetries}.`);
    }
    if (props.executionParameters?.some((parameter) => !(parameter instanceof QueryParameter))) {
      throw new Error(`${this.node.path}: Athena reads an execution parameter as SQL. Wrap each value, as in QueryParameter.string(value).`);
    }
    const pool = props.pool ?? (props.workGroup as Partial<IWorkGroup>).pool;
    this.pooled = pool && new PooledTask(this, pool, props);
    if (throttleRetries > 0) this.retryThrottling(throttleRetries);
    this.reuseMinutes = reuseMinutesOf(this, props);
    const statements = statementsFor(this, props);
    if (props.credentials) grantAssumedRole(this, props.credentials.role, statements);
    else this.taskPolicies = statements;
    checkQuery(this, props);
  }

  /** The state as JSON. */
  public toStateJson(topLevelQueryLanguage?: sfn.QueryLanguage): object {
    const json = super.toStateJson(topLevelQueryLanguage) as JsonObject;
    return this.props.throttleRetries === 0 ? json : { ...json, Retry: withOverridesFirst(asList(json.Retry)) };
  }

  protected whenBoundToGraph(graph: sfn.StateGraph): void {
    super.whenBoundToGraph(graph);
    whenInStateMachine(graph, (machine) => {
      this.pooled?.runIn(machine);
      requireWithinReach(this, this.props, machine);
      const { expectedDuration } = this.props;
      if (expectedDuration) expectSeconds(machine, this.stateId, expectedDuration.toSeconds({ integral: false }));
      if (this.isShaped) return;
      const whole = this.language === sfn.QueryLanguage.JSONATA ? "outputs: '{% $states.result %}'" : "resultSelector: { 'QueryExecution.$': '$.QueryExecution' }";
      warnOfLostReads(machine, this, `Read the id from there, or keep Athena's whole answer with ${whole}.`);
    });
  }

  /** @internal */
  protected _call(language: sfn.QueryLanguage) {
    const { workGroup, queryString, databaseName, catalogName, executionParameters = [] } = this.props;
    this.language = language;
    const query = {
      QueryString: queryString,
      WorkGroup: workGroup.workGroupRef.workGroupName,
      QueryExecutionContext: databaseName || catalogName ? { Database: databaseName, Catalog: catalogName } : undefined,
      ResultReuseConfiguration: this.reuseMinutes && { ResultReuseByAgeConfiguration: { Enabled: true, MaxAgeInMinutes: this.reuseMinutes } },
      ...QueryParameter._render(executionParameters, language, this.node.path),
    };
    const call = this.pooled?.call(query, language)
      ?? { resource: `arn:${Aws.PARTITION}:states:::athena:startQueryExecution.sync`, input: query, fields: {} };
    return this.isShaped ? call : { ...call, fields: { ...call.fields, ...shortResult(language) } };
  }

  private get isShaped(): boolean {
    const { resultSelector, outputPath, outputs } = this.props;
    return [resultSelector, outputPath, outputs].some((shape) => shape !== undefined);
  }

  private retryThrottling(maxAttempts: number): void {
    const backOff = { backoffRate: 2, maxDelay: Duration.minutes(5), jitterStrategy: sfn.JitterType.FULL };
    this.addRetry({ ...backOff, errors: THROTTLING, interval: Duration.seconds(10), maxAttempts });
    this.addRetry({ ...backOff, errors: [GENERIC], interval: Duration.seconds(4), maxAttempts: Math.min(maxAttempts, 3) });
  }
}

/** A task sends only the workgroup's name, to its own Region and to the account of the role that it runs with. */
function requireWithinReach(query: Construct, { workGroup: { env }, credentials }: AthenaQueryProps, machine: sfn.StateMachine): void {
  if (knownToDiffer(env.region, machine.env.region)) {
    throw new Error(`${query.node.path}: its workgroup is in ${env.region}, and Step Functions calls Athena only in its own Region, ${machine.env.region}. Use a workgroup there.`);
  }
  if (!credentials && knownToDiffer(env.account, machine.env.account)) {
    throw new Error(`${query.node.path}: its workgroup is in the account ${env.account}, and its state machine in ${machine.env.account}. Give credentials with a role of the workgroup's account.`);
  }
}

/** The first retrier that names an error is the only one used, so the user's own for throttling must stand before ours. */
function withOverridesFirst(retriers: Json[]): Json[] {
  const names = (retrier: Json, errors: string[]) => asList(at(retrier, 'ErrorEquals')).some((error) => errors.includes(error as string));
  const lastOfOurs = retriers.findIndex((retrier) => names(retrier, [GENERIC]));
  const overrides = retriers.slice(lastOfOurs + 1).filter((retrier) => names(retrier, [...THROTTLING, GENERIC]));
  return [...overrides, ...retriers.filter((retrier) => !overrides.includes(retrier))];
}

/** Athena's answer repeats the SQL and the statistics, and a Map that collects a few hundred of those passes the payload limit. */
function shortResult(language: sfn.QueryLanguage): object {
  return language === sfn.QueryLanguage.JSONATA
    ? { Output: { QueryExecution: { QueryExecutionId: '{% $states.result.QueryExecution.QueryExecutionId %}' } } }
    : { ResultSelector: { QueryExecution: { 'QueryExecutionId.$': '$.QueryExecution.QueryExecutionId' } } };
}

function reuseMinutesOf(query: Construct, { resultReuseMaxAge, workGroup }: AthenaQueryOptions): number | undefined {
  const minutes = resultReuseMaxAge?.toMinutes({ integral: false });
  if (!minutes) return undefined;
  if (!Token.isUnresolved(minutes) && !(Number.isInteger(minutes) && minutes <= MAX_REUSE_MINUTES)) {
    throw new Error(`${query.node.path}: resultReuseMaxAge must be a whole number of minutes up to ${MAX_REUSE_MINUTES} (7 days), got ${minutes}.`);
  }
  if (resultsOf(workGroup)?.managed) {
    throw new Error(`${query.node.path}: Athena does not reuse managed results. Remove resultReuseMaxAge, or give the workgroup a results bucket.`);
  }
  return minutes;
}

function statementsFor(query: Construct, props: AthenaQueryOptions): iam.PolicyStatement[] {
  const { workGroup, queryString, catalogName } = props;
  const mayExecute = /\bEXECUTE\b|^\{%/i.test(queryString) || (queryString.startsWith('${') && Token.isUnresolved(queryString));
  const isCatalogChosenLater = catalogName && isRunTimeValue(catalogName);
  return [
    onWorkGroup(workGroup, mayExecute ? [...RUN_ACTIONS, 'GetPreparedStatement'] : RUN_ACTIONS),
    ...onResults(workGroup, 'write'),
    ...onData(query, workGroup, props, isCatalogChosenLater ? undefined : catalogName),
  ].map(({ actions, resources, conditions, wildcard }) => {
    const statement = new iam.PolicyStatement({ actions, resources, conditions });
    if (wildcard) WILDCARD_REASONS.set(statement, wildcard);
    return statement;
  });
}
