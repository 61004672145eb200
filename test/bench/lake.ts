import { App, Duration, Stack } from 'aws-cdk-lib';
import * as athena from 'aws-cdk-lib/aws-athena';
import * as glue from 'aws-cdk-lib/aws-glue';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import * as logs from 'aws-cdk-lib/aws-logs';
import * as s3 from 'aws-cdk-lib/aws-s3';
import * as sqs from 'aws-cdk-lib/aws-sqs';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import * as tasks from 'aws-cdk-lib/aws-stepfunctions-tasks';
import { Construct } from 'constructs';

export type Library = typeof import('../../src');

export interface LakeOptions {
  /** Builds with this library's constructs in place of the CDK's. */
  readonly guarded?: Library;
  /** Gives each state machine ten states whose names are too long. */
  readonly faulty?: boolean;
}

const RESOURCES_PER_STACK = 200;
const FEEDS_PER_STACK = 20;
/** A stack's workgroup, bucket, bucket policy and database each take the place of a named query. */
const SHARED_RESOURCES = 4;

/** A data lake of `size` resources in one account and Region. Each feed is ten resources, one of them a state machine. */
export function addLake(app: App, size: number, options: LakeOptions = {}): void {
  for (let team = 0; team < size / RESOURCES_PER_STACK; team++) {
    const stack = new Stack(app, `Team${team}`, { env: { account: '111111111111', region: 'us-east-1' } });
    const database = new glue.CfnDatabase(stack, 'Database', { catalogId: stack.account, databaseInput: { name: `team_${team}` } });
    const workGroup = options.guarded ? new options.guarded.GuardedWorkGroup(stack, 'Queries') : plainWorkGroup(stack);
    for (let index = 0; index < FEEDS_PER_STACK; index++) {
      const feed = new Construct(stack, `Feed${index}`);
      const table = `feed_${index}`;
      new glue.CfnTable(feed, 'Table', {
        catalogId: stack.account,
        databaseName: database.ref,
        tableInput: { name: table, storageDescriptor: { location: `s3://lake-data/${team}/${table}/`, columns: [{ name: 'id', type: 'string' }] } },
      });
      if (index >= SHARED_RESOURCES) {
        const { workGroupName } = workGroup.workGroupRef;
        new athena.CfnNamedQuery(feed, 'Latest', { database: database.ref, workGroup: workGroupName, queryString: `SELECT max(day) FROM ${table}` });
      }
      const definition = loadFeed(feed, `INSERT INTO team_${team}.${table} SELECT * FROM raw.events WHERE feed = ${index}`, workGroup, options);
      new (options.guarded?.GuardedStateMachine ?? sfn.StateMachine)(feed, 'Flow', {
        definitionBody: sfn.DefinitionBody.fromChainable(definition),
        timeout: Duration.hours(2),
      });
    }
  }
}

function plainWorkGroup(stack: Stack): athena.IWorkGroupRef {
  const results = new s3.Bucket(stack, 'Results', { enforceSSL: true });
  return new athena.CfnWorkGroup(stack, 'Queries', {
    name: stack.stackName,
    workGroupConfiguration: { enforceWorkGroupConfiguration: true, resultConfiguration: { outputLocation: results.s3UrlForObject() } },
  });
}

/** Starts an export, polls until it ends, then loads each day with Athena. Failures go to a queue. */
function loadFeed(feed: Construct, queryString: string, workGroup: athena.IWorkGroupRef, { guarded, faulty }: LakeOptions): sfn.IChainable {
  const queue = new sqs.Queue(feed, 'Failures', { enforceSSL: true });
  const lambdaFunction = new lambda.Function(feed, 'Exporter', {
    runtime: lambda.Runtime.NODEJS_24_X,
    handler: 'index.handler',
    code: lambda.Code.fromInline('exports.handler = async () => ({});'),
    role: new iam.Role(feed, 'ExporterRole', { assumedBy: new iam.ServicePrincipal('lambda.amazonaws.com') }),
    logGroup: new logs.LogGroup(feed, 'ExporterLogs'),
  });
  const invoke = (id: string) => new tasks.LambdaInvoke(feed, id, { lambdaFunction, resultPath: '$.export' });
  const giveUp = new tasks.SqsSendMessage(feed, 'Report', { queue, messageBody: sfn.TaskInput.fromJsonPathAt('$') }).next(new sfn.Fail(feed, 'Failed'));

  const load = guarded
    ? new guarded.AthenaQuery(feed, 'Load', { workGroup, queryString })
    : new tasks.AthenaStartQueryExecution(feed, 'Load', {
      queryString,
      workGroup: workGroup.workGroupRef.workGroupName,
      integrationPattern: sfn.IntegrationPattern.RUN_JOB,
    }).addRetry({ errors: ['Athena.TooManyRequestsException'], interval: Duration.seconds(10), maxAttempts: 8 });
  const eachDay = new sfn.Map(feed, 'EachDay', { itemsPath: '$.days', maxConcurrency: 4, resultPath: sfn.JsonPath.DISCARD })
    .itemProcessor(load)
    .addCatch(giveUp);

  const pause = new sfn.Wait(feed, 'Pause', { time: sfn.WaitTime.duration(Duration.minutes(1)) });
  const exported = new sfn.Choice(feed, 'Exported')
    .when(sfn.Condition.stringEquals('$.export.Payload.status', 'DONE'), eachDay.next(invoke('Publish')))
    .when(sfn.Condition.stringEquals('$.export.Payload.status', 'FAILED'), giveUp)
    .otherwise(pause);

  let start = sfn.Chain.start(invoke('Start').addCatch(giveUp));
  for (let step = 0; faulty && step < 10; step++) start = start.next(new sfn.Pass(feed, `Step${step}`.padEnd(100, 'x')));
  return start.next(pause).next(invoke('Status')).next(exported);
}
