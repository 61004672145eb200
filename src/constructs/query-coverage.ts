// Warns where the SQL of a query does not go with its lists of tables and parameters.
import { Annotations, Token } from 'aws-cdk-lib';
import type * as athena from 'aws-cdk-lib/aws-athena';
import { IConstruct } from 'constructs';
import { tablesOf } from './data-access';
import { embedsJsonata, jsonataOf, jsonPathOf } from './expressions';
import { Access, ACCESS_LEVELS } from './permissions';
import type { QueryParameter } from './query-parameter';
import { readSql, SqlReading, TableUse, UNKNOWN } from './query-sql';
import { resultsOf } from './results-access';
import { expiresObjects } from './results-bucket';
import { TableAccess } from './tables';
import { plural } from '../util/format';

interface Query extends TableAccess {
  readonly workGroup: athena.IWorkGroupRef;
  readonly queryString: string;
  readonly databaseName?: string;
  readonly executionParameters?: readonly QueryParameter[];
}

const LISTS: Record<Access, string> = { read: 'reads', write: 'writes', delete: 'deletes' };
/** A token of the CDK, as text or as a number, or a definition substitution. */
const DEPLOY_TIME = /\$\{[^}]*\}|-\d\.\d{10,16}e\+289/g;
const JSONATA_ITEM = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\S/gs;

type Warn = (id: string, message: string) => void;

export function checkQuery(scope: IConstruct, query: Query): void {
  const warn: Warn = (id, message) => Annotations.of(scope).addWarningV2(`cdk-quota-guard:${id}`, message);
  const text = knownTextOf(query.queryString);
  const sql = readSql(text);
  warnOfMissingAccess(query, sql, warn);

  const given = query.executionParameters?.length ?? 0;
  // A prepared statement holds its own placeholders.
  if (!text.includes(UNKNOWN) && !/^(EXECUTE|PREPARE)$/.test(sql.verb) && sql.placeholders !== given) {
    warn('parameterCountDiffers', `The SQL has ${plural(sql.placeholders, 'placeholder')} and is given ${plural(given, 'execution parameter')}. Give one for each ?.`);
  }
  if ([query.queryString, ...query.executionParameters?.map(({ _sql = '' }) => _sql) ?? []].some(embedsJsonata)) {
    warn('jsonataNotEvaluated', 'The SQL or a parameter has {% %} within other text, and Step Functions evaluates only a value that is one expression. '
      + 'Pass the value as an execution parameter, or join the parts with & inside one expression.');
  }
  // The rule table-data-expires covers CTAS.
  const expiring = sql.verb === 'CREATE' ? undefined : tablesOf(query).find(({ table, access }) => access !== 'read' && expiresObjects(table.bucket))?.table;
  if (expiring) {
    warn('tableDataExpires', `The table ${expiring.databaseName}.${expiring.tableName} is written to a ResultsBucket with an expiration, which deletes its files too. Keep it in another bucket.`);
  }
}

function warnOfMissingAccess(query: Query, { verb, tables, otherAction }: SqlReading, warn: Warn): void {
  const granted = tablesOf(query);
  const defaultDatabase = query.databaseName && knownTextOf(query.databaseName).toLowerCase();
  const isGranted = ({ database = defaultDatabase, table, access }: TableUse) => granted.some((grant) =>
    ACCESS_LEVELS.indexOf(grant.access) >= ACCESS_LEVELS.indexOf(access)
    && mayMatch(grant.table.tableName, table)
    && mayMatch(grant.table.databaseName, database));
  const missing = tables.filter((use) => !isGranted(use));

  const dropped = missing.find(({ access }) => access === 'delete');
  if (dropped) {
    const outcome = verb === 'VACUUM' ? 'VACUUM succeeds and frees nothing' : `${verb} is denied`;
    warn('deleteNotGranted', `${outcome} without the permission to delete. Add ${nameOf(dropped)} to deletes.`);
  }
  const additions = new Set(missing.filter((use) => use !== dropped).map((use) => `${nameOf(use)} to ${LISTS[use.access]}`));
  const otherwise = 'If the role has that access from elsewhere, acknowledge this warning.';
  if (additions.size > 0) {
    warn('tableNotGranted', `The query uses tables that it is not granted. Add ${[...additions].join(', ')}. ${otherwise}`);
  } else if (granted.length === 0 && !dropped && (verb === 'EXECUTE' || verb.startsWith(UNKNOWN))) {
    warn('tableNotGranted', `The query is granted no table, and its SQL is not known here. List its tables in reads, writes or deletes. ${otherwise}`);
  }
  if (otherAction) warn('statementNotGranted', `The statement needs ${otherAction}, which no list of tables grants. Add it to the role, and acknowledge this warning.`);
  if (verb === 'UNLOAD' && !mayUnload(query)) warn('unloadNotGranted', `UNLOAD may not write to its folder. Add the folder to unloads. ${otherwise}`);
}

function mayUnload({ workGroup, queryString, unloads = [], writes = [], deletes = [] }: Query): boolean {
  if (unloads.length > 0 || [...writes, ...deletes].some(({ bucket }) => bucket)) return true;
  const { bucket, bucketArn } = resultsOf(workGroup) ?? {};
  const resultsBucketName = bucket?.bucketName ?? bucketArn?.split(':::')[1];
  return resultsBucketName !== undefined && (jsonPathOf(queryString) ?? queryString).includes(`s3://${resultsBucketName}/`);
}

function nameOf({ database, table }: TableUse): string {
  return [database ?? [], table].flat().join('.').replaceAll(UNKNOWN, '*');
}

/** Whether a name in a list, where `*` is a wildcard, can be the one in the SQL. */
function mayMatch(listed: string, used: string | undefined): boolean {
  if (!used || used.includes(UNKNOWN) || Token.isUnresolved(listed)) return true;
  const [first, ...rest] = listed.toLowerCase().split('*');
  return rest.length === 0 ? used === first : used.startsWith(first) && used.endsWith(rest.at(-1)!);
}

/** A value with `UNKNOWN` for each part that is filled in later. */
function knownTextOf(value: string): string {
  const [path, jsonata] = [jsonPathOf(value), jsonataOf(value)];
  const format = path && /^States\.Format\('((?:[^'\\]|\\.)*)'/s.exec(path)?.[1];
  const text = path ? unescaped((format ?? UNKNOWN).replaceAll('{}', UNKNOWN)) : jsonata ? concatenationOf(jsonata) : value;
  return text.replace(DEPLOY_TIME, UNKNOWN);
}

/** The text of JSONata that joins strings and other values with `&`. */
function concatenationOf(expression: string): string {
  let text = '';
  let depth = 0;
  for (const [item] of expression.matchAll(JSONATA_ITEM)) {
    if ('([{'.includes(item)) depth++;
    if (depth === 0 && '?~'.includes(item)) return UNKNOWN;
    if (depth === 0 && item.length > 1) text += unescaped(item.slice(1, -1));
    else if (item !== '&' && !text.endsWith(UNKNOWN)) text += UNKNOWN;
    if (')]}'.includes(item)) depth--;
  }
  return text;
}

function unescaped(text: string): string {
  return text.replace(/\\(.)/gs, (_, character) => ('nrt'.includes(character) ? '\n' : character));
}
