// What running a query takes, as data, so that a grant and a task's policy are made from one list.
import { Annotations, Aws, Stack } from 'aws-cdk-lib';
import * as athena from 'aws-cdk-lib/aws-athena';
import * as kms from 'aws-cdk-lib/aws-kms';
import type * as s3 from 'aws-cdk-lib/aws-s3';
import { QueryTable, TableAccess } from './tables';
import type { IWorkGroup } from './work-group-base';
import { asBoolean, asText, at, Json } from '../util/json';

export interface Permission {
  readonly actions: string[];
  readonly resources: string[];
  readonly conditions?: Record<string, Record<string, unknown>>;
  /** The resource whose own policy must admit a principal from another account. */
  readonly bucket?: s3.IBucket;
  readonly key?: kms.IKey;
  /** Why the resources hold a wildcard. */
  readonly wildcard?: string;
}

/** Where data lies. The ARNs stand alone where the constructs behind them are not known. */
interface Storage {
  readonly bucket?: s3.IBucket;
  readonly bucketArn?: string;
  readonly prefix?: string;
  readonly key?: kms.IKey;
  readonly keyArn?: string;
}

type Access = 'read' | 'write';

export const RUN_ACTIONS = ['StartQueryExecution', 'StopQueryExecution', 'GetQueryExecution', 'BatchGetQueryExecution', 'GetWorkGroup'];
export const DEFAULT_CATALOG = 'AwsDataCatalog';

const GLUE_READ = ['GetDatabase', 'GetDatabases', 'GetTable', 'GetTables', 'GetPartition', 'GetPartitions', 'BatchGetPartition'];
const GLUE_WRITE = ['CreateTable', 'UpdateTable', 'CreatePartition', 'BatchCreatePartition', 'UpdatePartition'];

/** A prefix as a folder: empty, or ending in one slash. */
export function folderOf(prefix = ''): string {
  const trimmed = prefix.replace(/^\/+|\/+$/g, '');
  return trimmed && `${trimmed}/`;
}

export function arnBeside(workGroup: athena.IWorkGroupRef, service: string, resource: string, resourceName?: string): string {
  return Stack.of(workGroup).formatArn({ service, resource, resourceName, account: workGroup.env.account, region: workGroup.env.region });
}

export function onWorkGroup(workGroup: athena.IWorkGroupRef, actions: string[]): Permission {
  return { actions: actions.map((action) => `athena:${action}`), resources: [arnBeside(workGroup, 'athena', 'workgroup', workGroup.workGroupRef.workGroupName)] };
}

export function onResults(workGroup: athena.IWorkGroupRef, access: Access): Permission[] {
  const results = resultsOf(workGroup);
  if (results) return onStorage(results, access, 'Athena names each result file after its query, so only the results folder can be granted.');
  Annotations.of(workGroup).addWarningV2('cdk-quota-guard:resultsLocationUnknown',
    'The results location of this workgroup is not known, so access to it is not granted and queries may fail. '
    + 'Import it with GuardedWorkGroup.fromWorkGroupAttributes(), giving resultsBucket or managedResults.');
  return [];
}

export function onData(workGroup: athena.IWorkGroupRef, { reads = [], writes = [] }: TableAccess, catalogName = DEFAULT_CATALOG): Permission[] {
  return [
    { actions: ['athena:GetDataCatalog'], resources: [arnBeside(workGroup, 'athena', 'datacatalog', catalogName)] },
    ...reads.flatMap((table) => onTable(workGroup, table, 'read')),
    ...writes.flatMap((table) => onTable(workGroup, table, 'write')),
  ];
}

function onTable(workGroup: athena.IWorkGroupRef, table: QueryTable, access: Access): Permission[] {
  const { databaseName, tableName, bucket, prefix } = table;
  if (prefix !== undefined && !bucket) throw new Error(`The table ${databaseName}.${tableName} has a prefix but no bucket. Give both or neither.`);
  return [
    {
      actions: [...GLUE_READ, ...access === 'write' ? GLUE_WRITE : []].map((action) => `glue:${action}`),
      resources: [
        arnBeside(workGroup, 'glue', 'catalog'),
        arnBeside(workGroup, 'glue', 'database', databaseName),
        arnBeside(workGroup, 'glue', 'table', `${databaseName}/${tableName}`),
      ],
    },
    ...onStorage({ bucket, prefix, key: bucket?.encryptionKey }, access, 'A table is all the files in its folder.'),
    ...table.lakeFormation ? [{ actions: ['lakeformation:GetDataAccess'], resources: ['*'], wildcard: 'This action takes no resource.' }] : [],
  ];
}

function onStorage({ bucket, bucketArn = bucket?.bucketArn, prefix, key, keyArn = key?.keyArn }: Storage, access: Access, wildcard: string) {
  const ifWriting = (...actions: string[]) => (access === 'write' ? actions : []);
  const permissions: Permission[] = [];
  if (bucketArn) {
    permissions.push(
      { bucket, resources: [bucketArn], actions: ['s3:GetBucketLocation', 's3:ListBucket', ...ifWriting('s3:ListBucketMultipartUploads')] },
      {
        bucket,
        wildcard,
        resources: [`${bucketArn}/${folderOf(prefix)}*`],
        actions: ['s3:GetObject', ...ifWriting('s3:PutObject', 's3:AbortMultipartUpload', 's3:ListMultipartUploadParts')],
      },
    );
  }
  if (keyArn) permissions.push({ ...onKey(keyArn, key), actions: ['kms:Decrypt', ...ifWriting('kms:GenerateDataKey')] });
  return permissions;
}

/** KMS authorizes on the key, so a policy on the ARN of an alias would allow nothing. */
function onKey(keyArn: string, key?: kms.IKey): Omit<Permission, 'actions'> {
  if (key instanceof kms.Alias) return onKey(key.aliasTargetKey.keyArn, key.aliasTargetKey);
  const [, account, alias] = /^(.*):(alias\/.+)$/.exec(keyArn) ?? [];
  if (!alias) return { key, resources: [keyArn] };
  return {
    resources: [`${account}:key/*`],
    conditions: { 'ForAnyValue:StringEquals': { 'kms:ResourceAliases': alias } },
    wildcard: 'Only the alias of the key is known, and a condition holds the grant to it.',
  };
}

function resultsOf(workGroup: athena.IWorkGroupRef): Storage | undefined {
  if (athena.CfnWorkGroup.isCfnWorkGroup(workGroup)) return configuredResultsOf(workGroup);
  const { resultsBucket: bucket, resultsPrefix: prefix, encryptionKey: key, managedResults } = workGroup as Partial<IWorkGroup>;
  return bucket || managedResults ? { bucket, prefix, key } : undefined;
}

function configuredResultsOf(workGroup: athena.CfnWorkGroup): Storage | undefined {
  const configuration = workGroup.workGroupConfiguration as Json | undefined;
  const managed = asBoolean(at(configuration, 'managedQueryResultsConfiguration', 'enabled'));
  const results = at(configuration, managed ? 'managedQueryResultsConfiguration' : 'resultConfiguration');
  const key = asText(at(results, 'encryptionConfiguration', 'kmsKey'));
  // The setting takes a bare key id or alias too.
  const resource = key?.replace(/^(mrk-)?[\da-f-]+$/, 'key/$&');
  const keyArn = resource && /^(key|alias)\//.test(resource) ? arnBeside(workGroup, 'kms', resource) : key;
  if (managed) return { keyArn };
  const location = /^s3:\/\/([^/]+)(.*)$/.exec(asText(at(results, 'outputLocation')) ?? '');
  return location ? { bucketArn: `arn:${Aws.PARTITION}:s3:::${location[1]}`, prefix: location[2], keyArn } : undefined;
}
