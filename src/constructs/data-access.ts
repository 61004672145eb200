// The permissions on catalogs, tables and the folders that queries read and write.
import { Annotations, Token } from 'aws-cdk-lib';
import type * as athena from 'aws-cdk-lib/aws-athena';
import { IConstruct } from 'constructs';
import { isRunTimeValue } from './expressions';
import { Access, actionsFor, arnBeside, onKey, onStorage, Permission } from './permissions';
import { overrulesEncryption } from './results-access';
import { QueryCatalog, QueryFolder, QueryTable, TableAccess } from './tables';

const DEFAULT_CATALOG = 'AwsDataCatalog';
const S3_TABLES = 's3tablescatalog';

const GLUE_ACTIONS = {
  read: ['GetDatabase', 'GetDatabases', 'GetTable', 'GetTables', 'GetPartition', 'GetPartitions', 'BatchGetPartition'],
  write: ['CreateTable', 'UpdateTable', 'CreatePartition', 'BatchCreatePartition', 'UpdatePartition'],
  delete: ['DeleteTable', 'DeletePartition', 'BatchDeletePartition'],
};
const S3_TABLE_ACTIONS = {
  read: ['GetTable', 'GetTableMetadataLocation', 'GetTableData'],
  write: ['PutTableData', 'UpdateTableMetadataLocation'],
  delete: ['DeleteTable'],
};

export function tablesOf({ reads = [], writes = [], deletes = [] }: TableAccess): { table: QueryTable; access: Access }[] {
  const as = (access: Access) => (table: QueryTable) => ({ table, access });
  return [...reads.map(as('read')), ...writes.map(as('write')), ...deletes.map(as('delete'))];
}

/** @param scope Takes the warnings. */
export function onData(scope: IConstruct, workGroup: athena.IWorkGroupRef, data: TableAccess, catalogName = DEFAULT_CATALOG): Permission[] {
  const tables = tablesOf(data).map((use) => ({ ...use, catalog: use.table.catalog ?? { name: catalogName } }));
  const { unloads = [], catalogEncryptionKey } = data;
  for (const { table, access, catalog } of tables) {
    validateTable(scope, table, access);
    warnOfUnknownCatalog(scope, table, catalog);
    if (access !== 'read') warnOfOtherKey(scope, workGroup, table, `the table ${table.databaseName}.${table.tableName}`);
  }
  for (const folder of unloads) {
    validatePrefix(`${scope.node.path}: a folder in unloads`, folder.prefix);
    warnOfOtherKey(scope, workGroup, folder, 'an UNLOAD');
  }

  const names = [catalogName, ...tables.map(({ catalog }) => catalog.name)].flatMap((name) => (isInOwnGlue(name) ? [DEFAULT_CATALOG, name] : name));
  return [
    { actions: ['athena:GetDataCatalog'], resources: [...new Set(names)].map((name) => arnBeside(workGroup, 'athena', 'datacatalog', name)) },
    ...tables.flatMap(({ table, catalog, access }) => onTable(workGroup, table, catalog, access)),
    ...unloads.flatMap((folder) => onFolder(folder, 'write', 'Athena names the files of an UNLOAD itself.')),
    ...onKey({ key: catalogEncryptionKey }, ['kms:Decrypt', 'kms:Encrypt', 'kms:GenerateDataKey']),
  ];
}

function onTable(workGroup: athena.IWorkGroupRef, table: QueryTable, catalog: QueryCatalog, access: Access): Permission[] {
  const { bucket, prefix, encryptionKey: key = bucket?.encryptionKey, lakeFormation } = table;
  const { connectors = [], spill } = catalog;
  return [
    connectors.length > 0
      ? { actions: ['lambda:InvokeFunction'], resources: connectors.map(({ functionRef }) => functionRef.functionArn) }
      : inGlue(workGroup, table, catalog, access),
    ...spill ? onFolder(spill, 'read', 'A connector names the files that it spills itself.') : [],
    ...onStorage({ bucket, prefix, key }, access, 'A table is all the files in its folder.'),
    ...lakeFormation
      ? [{ actions: ['lakeformation:GetDataAccess'], resources: ['*'], wildcard: 'This action takes no resource.' }]
      : inS3Tables(workGroup, table, catalog, access),
  ];
}

function onFolder({ bucket, prefix }: QueryFolder, access: Access, wildcard: string): Permission[] {
  return onStorage({ bucket, prefix, key: bucket.encryptionKey }, access, wildcard);
}

/** Glue authorizes a call on the table and on everything above it. */
function inGlue(workGroup: athena.IWorkGroupRef, table: QueryTable, { name, account }: QueryCatalog, access: Access): Permission {
  const arn = (resource: string, ...path: string[]) => arnBeside(workGroup, 'glue', resource, path.map(asStored).join('/') || undefined, account);
  const nested = name.includes('/') ? name.split('/') : [];
  return {
    actions: [...actionsFor(access, 'glue', GLUE_ACTIONS), ...nested.length > 0 ? ['glue:GetCatalog'] : []],
    resources: [
      arn('catalog'),
      ...nested.map((_, i) => arn('catalog', ...nested.slice(0, i + 1))),
      arn('database', ...nested, table.databaseName),
      arn('table', ...nested, table.databaseName, table.tableName),
    ],
  };
}

function inS3Tables(workGroup: athena.IWorkGroupRef, table: QueryTable, { name, account }: QueryCatalog, access: Access): Permission[] {
  const [parent, bucketName] = asStored(name).split('/');
  if (parent !== S3_TABLES || !bucketName) return [];
  const bucketArn = arnBeside(workGroup, 's3tables', 'bucket', bucketName, account);
  const namespace = { 's3tables:namespace': asStored(table.databaseName) };
  return [
    { actions: ['s3tables:GetTableBucket'], resources: [bucketArn] },
    { actions: actionsFor(access, 's3tables', { read: ['GetNamespace'], write: ['CreateTable'] }), resources: [bucketArn], conditions: { StringLike: namespace } },
    {
      actions: actionsFor(access, 's3tables', S3_TABLE_ACTIONS),
      resources: [`${bucketArn}/table/*`],
      conditions: { StringLike: { ...namespace, 's3tables:tableName': asStored(table.tableName) } },
      wildcard: "A table's ARN holds an id that S3 Tables makes, so conditions hold the grant to its name.",
    },
  ];
}

/** Glue stores names in lower case, and IAM compares them as written. The text of a token must stay as it is. */
function asStored(name: string): string {
  return name.replace(/\$\{Token\[[^\]]*\]\}|[A-Z]/g, (text) => (text.length > 1 ? text : text.toLowerCase()));
}

function isInOwnGlue(catalogName: string): boolean {
  return catalogName.toLowerCase() === DEFAULT_CATALOG.toLowerCase() || catalogName.includes('/');
}

function validateTable(scope: IConstruct, { databaseName, tableName, bucket, prefix }: QueryTable, access: Access): void {
  if ([databaseName, tableName].some(isRunTimeValue)) {
    throw new Error(`${scope.node.path}: a policy cannot name a table or database that only the execution gives. List each that it may be, or use * in its name.`);
  }
  const table = `${scope.node.path}: the table ${databaseName}.${tableName}`;
  validatePrefix(table, prefix);
  if (prefix !== undefined && !bucket) throw new Error(`${table} has a prefix but no bucket. Give both or neither.`);
  if (access === 'delete' && bucket && prefix === undefined) {
    throw new Error(`${table} is in deletes with no prefix, which would allow emptying its whole bucket. Give its folder, or prefix: '' if the bucket holds nothing else.`);
  }
}

function validatePrefix(owner: string, prefix = ''): void {
  if (isRunTimeValue(prefix)) throw new Error(`${owner} has a prefix that only the execution gives, which a policy cannot name. Give the folder above it.`);
  if (/^s3a?:\/\//.test(prefix)) throw new Error(`${owner} has the prefix '${prefix}'. Give only the folder within the bucket.`);
}

function warnOfUnknownCatalog(scope: IConstruct, { lakeFormation }: QueryTable, { name, account, connectors }: QueryCatalog): void {
  if (isInOwnGlue(name) || Token.isUnresolved(name) || account || connectors?.length || lakeFormation) return;
  Annotations.of(scope).addWarningV2('cdk-quota-guard:catalogUnknown',
    `The tables of the catalog '${name}' are granted as if they were in this account's Glue Data Catalog. `
    + 'Give each a catalog with the connectors of a federated source, or with the account that owns it.');
}

function warnOfOtherKey(scope: IConstruct, workGroup: athena.IWorkGroupRef, { bucket, encryptionKey }: Partial<QueryTable>, what: string): void {
  if (!bucket || !overrulesEncryption(workGroup, bucket, encryptionKey)) return;
  Annotations.of(scope).addWarningV2('cdk-quota-guard:writeEncryptionDiffers',
    `Athena encrypts the files of ${what} as the workgroup ${workGroup.node.path} says, and not as the bucket ${bucket.node.path} does. `
    + "The bucket's policy may deny the write, and its readers may lack the key. Use one key for both, or let each bucket decide with resultsEncryption: ResultsEncryption.BUCKET_DEFAULT.");
}
