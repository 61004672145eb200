// Finds the tables that a statement names. Where the text leaves doubt it finds none, since each one found can be a warning.
import { Access } from './permissions';

/** Stands for a part of the SQL that only deployment or the execution gives. */
export const UNKNOWN = '\uFFFD';

export interface TableUse {
  /** In lower case, as is `table`. */
  readonly database?: string;
  readonly table: string;
  readonly access: Access;
}

export interface SqlReading {
  /** The first keyword, in upper case. */
  readonly verb: string;
  readonly tables: TableUse[];
  /** A permission that it needs and that no list of tables gives. */
  readonly otherAction?: string;
  /** The number of `?` outside strings and comments. */
  readonly placeholders: number;
}

/** The parts of a dotted name, or a keyword or sign. `word` is empty for a string, and for a name with quotes or dots. */
interface Item {
  readonly word: string;
  readonly name?: string[];
}

/** What stands between one pair of brackets. */
interface Level {
  isQuery?: boolean;
  inFrom?: boolean;
  /** The name that a WITH gives this query, which counts from its end on. */
  defines?: string;
}

const PART = `"[^"]*"|\`[^\`]*\`|[\\p{L}\\w$@${UNKNOWN}]+`;
const ITEM = new RegExp(String.raw`--.*|/\*[^]*?(?:\*/|$)|'[^']*'?|((?:${PART})(?:\s*\.\s*(?:${PART}))*)|\S`, 'gu');
const PARTS = new RegExp(PART, 'gu');
const ENDS_FROM = new Set(['WHERE', 'GROUP', 'HAVING', 'WINDOW', 'ORDER', 'OFFSET', 'LIMIT', 'FETCH', 'UNION', 'INTERSECT', 'EXCEPT', 'SELECT']);
const STARTS_QUERY = new Set(['SELECT', 'WITH', 'VALUES', 'TABLE']);

/** The words before the table that a statement acts on. */
const TARGETS: [RegExp, Access][] = [
  [/^(VACUUM|DROP (TABLE|(MATERIALIZED )?VIEW)( IF EXISTS)?) /, 'delete'],
  [/^ALTER TABLE (?=\S* DROP (IF EXISTS )?PARTITION )/, 'delete'],
  [/^(INSERT INTO|MERGE INTO|DELETE FROM|UPDATE|OPTIMIZE|ALTER TABLE|MSCK REPAIR TABLE) /, 'write'],
  [/^CREATE (OR REPLACE )?(EXTERNAL )?(TABLE|VIEW)( IF NOT EXISTS)? /, 'write'],
  [/^SHOW (PARTITIONS|TBLPROPERTIES|CREATE TABLE|CREATE VIEW|COLUMNS (FROM|IN)(?! \S* (FROM|IN) )) /, 'read'],
  [/^DESC(RIBE)? (?!(DATABASE|SCHEMA|INPUT|OUTPUT) )((EXTENDED|FORMATTED|VIEW) )?/, 'read'],
];
const OTHER_ACTIONS: [RegExp, string][] = [
  [/^CREATE (DATABASE|SCHEMA) /, 'glue:CreateDatabase'],
  [/^ALTER (DATABASE|SCHEMA) /, 'glue:UpdateDatabase'],
  [/^DROP (DATABASE|SCHEMA) /, 'glue:DeleteDatabase'],
  [/^USING EXTERNAL FUNCTION .* LAMBDA /, 'lambda:InvokeFunction'],
];

export function readSql(sql: string): SqlReading {
  const items = itemsOf(sql);
  const words = items.map(({ word }) => word);
  const text = `${words.join(' ')} `;
  const [pattern, access = 'read'] = TARGETS.find(([before]) => before.test(text)) ?? [];
  const target = pattern && items[pattern.exec(text)![0].split(' ').length - 1]?.name;
  const renamed = /^ALTER TABLE \S* RENAME TO /.test(text) ? items[5]?.name : undefined;
  const tables = [...[target, renamed].flatMap((name) => (name ? useOf(name, access) : [])), ...sourcesOf(items).map((name) => useOf(name, 'read'))];
  return {
    verb: words[0] ?? '',
    tables: tables.filter(({ database }) => database !== 'information_schema'),
    otherAction: OTHER_ACTIONS.find(([statement]) => statement.test(text))?.[1],
    placeholders: words.filter((word) => word === '?').length,
  };
}

function itemsOf(sql: string): Item[] {
  return [...sql.matchAll(ITEM)].flatMap(([text, name]): Item[] => {
    if (/^(--|\/\*)/.test(text)) return [];
    if (!name) return [{ word: text.startsWith("'") ? '' : text }];
    const parts = name.match(PARTS)!.flatMap((part) => (part.startsWith('`') ? part.split('.') : part));
    return [{ word: /["`.]/.test(name) ? '' : name.toUpperCase(), name: parts.map((part) => part.replace(/["`]/g, '').toLowerCase()) }];
  });
}

function useOf(name: string[], access: Access): TableUse {
  // "orders$partitions" is metadata of orders.
  return { database: name.at(-2), table: name.at(-1)!.replace(/\$\w+$/, ''), access };
}

/** The names after FROM, JOIN and the USING of a MERGE, without functions and the queries that WITH names. */
function sourcesOf(items: Item[]): string[][] {
  const sources: string[][] = [];
  const defined = new Set<string | undefined>();
  const isRecursive = items.some(({ word }) => word === 'RECURSIVE');
  const outer: Level[] = [];
  let level: Level = {};
  let expectsTable = false;
  items.forEach(({ word, name }, i) => {
    const isSource = expectsTable;
    expectsTable = false;
    if (word === '(' || word === '[') {
      outer.push(level);
      expectsTable = isSource;
      level = { inFrom: isSource, defines: definedAt(items, i) };
      if (isRecursive) defined.add(level.defines);
    } else if (word === ')' || word === ']') {
      defined.add(level.defines);
      level = outer.pop() ?? {};
    } else if (STARTS_QUERY.has(word) && (isSource || word === 'SELECT')) {
      Object.assign(level, { isQuery: word === 'SELECT' || level.isQuery, inFrom: word === 'TABLE' && level.inFrom });
    } else if (isSource) {
      if (name && items[i + 1]?.word !== '(' && !(name.length === 1 && defined.has(name[0]))) sources.push(name);
    } else if (word === 'FROM') {
      // Not that of EXTRACT, TRIM and their like, which stands in brackets with no SELECT, nor that of IS DISTINCT FROM.
      if (level.isQuery && items[i - 1].word !== 'DISTINCT') expectsTable = level.inFrom = true;
    } else if (ENDS_FROM.has(word)) {
      level.inFrom = false;
    } else {
      expectsTable = word === 'USING' ? items[0].word === 'MERGE' && outer.length === 0 : level.inFrom === true && (word === 'JOIN' || word === ',');
    }
  });
  return sources;
}

/** The name in `name AS (` or `name (columns) AS (`, given the place of the last bracket. */
function definedAt(items: Item[], open: number): string | undefined {
  if (items[open - 1]?.word !== 'AS') return undefined;
  let i = open - 2;
  if (items[i]?.word === ')') {
    do i--; while (items[i]?.name || items[i]?.word === ',');
    i--;
  }
  return ['WITH', 'RECURSIVE', ','].includes(items[i - 1]?.word) ? items[i].name?.[0] : undefined;
}
