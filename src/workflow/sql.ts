import { isKnown } from '../template/references';
import { CLOSE, OPEN } from '../util/markers';

export type QueryKind = 'dml' | 'ddl';

export interface Statement {
  readonly kind: QueryKind;
  /** A CTAS that names no location, and so writes its table beside the query results. */
  readonly writesTableToResults: boolean;
}

/** Each alternative runs to the end of the text if it is never closed, so that a scan stays linear. */
const TOKEN = new RegExp(String.raw`--[^\r\n]*|/\*[^]*?(?:\*/|$)|'[^']*'?|"[^"]*"?|\`[^\`]*\`?|[\w${OPEN}${CLOSE}]+|[()=]`, 'g');
const DDL_KEYWORDS = new Set(['ALTER', 'DROP', 'MSCK', 'SHOW', 'DESCRIBE', 'DESC', 'CREATE']);
const QUERY_STARTS = new Set(['SELECT', 'WITH', 'VALUES', 'TABLE', '(']);
const DML: Statement = { kind: 'dml', writesTableToResults: false };
const DDL: Statement = { kind: 'ddl', writesTableToResults: false };

/** Tells DDL from DML by the words outside comments and quotes. What is unknown is DML. */
export function classify(sql: string): Statement {
  TOKEN.lastIndex = 0;
  const first = nextWord(sql) ?? '';
  if (!DDL_KEYWORDS.has(first)) return DML;
  if (first !== 'CREATE') return DDL;

  let previous = '';
  let depth = 0;
  let isTable = false;
  let mayBeLocated = false;
  for (let word = nextWord(sql); word !== undefined; word = nextWord(sql)) {
    if (!isTable && word !== 'TABLE' && word !== 'OR' && word !== 'REPLACE') return isKnown(word) ? DDL : DML;
    if (isTable && depth === 0 && previous === 'AS' && (QUERY_STARTS.has(word) || !isKnown(word))) {
      return { kind: 'dml', writesTableToResults: !mayBeLocated };
    }
    isTable ||= word === 'TABLE';
    if (word === '(') depth++;
    else if (word === ')') depth--;
    mayBeLocated ||= (word === '=' && /^"?(EXTERNAL_)?LOCATION"?$/.test(previous)) || (depth > 0 && word[0] === OPEN);
    previous = word;
  }
  // An unknown end may hold the AS SELECT.
  return /^['"`]/.test(previous) || isKnown(previous) ? DDL : DML;
}

function nextWord(sql: string): string | undefined {
  for (let match = TOKEN.exec(sql); match; match = TOKEN.exec(sql)) {
    if (!match[0].startsWith('--') && !match[0].startsWith('/*')) return match[0].toUpperCase();
  }
  return undefined;
}
