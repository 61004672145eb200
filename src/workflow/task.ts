import type { State } from './graph';
import { quotaById } from '../quotas/catalogue';
import { isKnown, isReference, References } from '../template/references';
import { TYPES } from '../template/types';
import { asText, isObject, Json } from '../util/json';

export interface Task {
  /** `sfn` for Step Functions, whichever way it is integrated. */
  readonly service: string;
  readonly action: string;
  readonly pattern: 'request' | 'sync' | 'token' | 'activity' | 'unknown';
}

const INTEGRATION = /^arn:[^:]*:states:[^:]*:[^:]*:(?:aws-sdk:)?([^:]+):([^:.]+)(\.sync(?::2)?|\.waitForTaskToken)?$/;
/** No definition that AWS accepts holds a longer one, and millions of escapes would overflow a regular expression. */
const MAX_EXPRESSION_LENGTH = quotaById('sfn.definition-bytes').value;
const ACTIVITY: Task = { service: 'sfn', action: '', pattern: 'activity' };
const FUNCTION: Task = { service: 'lambda', action: 'invoke', pattern: 'request' };
const UNKNOWN: Task = { service: '', action: '', pattern: 'unknown' };

export function taskOf(resource: Json | undefined, references: References): Task {
  const arn = asText(resource) ?? '';
  if (/^arn:[^:]*:states:[^:]*:[^:]*:activity:/.test(arn)) return ACTIVITY;
  const { 1: service, 2: action, 3: suffix } = INTEGRATION.exec(arn) ?? [];
  if (service !== undefined && (suffix !== undefined || isKnown(action))) {
    return { service: service === 'states' ? 'sfn' : service, action, pattern: suffix ? suffix.startsWith('.sync') ? 'sync' : 'token' : 'request' };
  }
  // A function's ARN may be followed by an alias.
  const type = references.behind(arn.split(':', 1)[0])?.resource?.type ?? '';
  if (type === TYPES.activity) return ACTIVITY;
  return /^arn:[^:]*:lambda:/.test(arn) || /^AWS::(Lambda::|Serverless::Function$)/.test(type) ? FUNCTION : UNKNOWN;
}

export function calls({ task }: State, service: string, action: string, otherAction?: string): boolean {
  return task?.service === service && (task.action === action || task.action === otherAction);
}

/** Whether the state lasts as long as the work that it starts. */
export function awaitsWork({ task }: State): boolean {
  return task !== undefined && task.pattern !== 'request' && task.pattern !== 'unknown';
}

/** The inside of `{% ... %}`. */
export function jsonataOf(value: Json | undefined): string | undefined {
  return typeof value === 'string' && value.startsWith('{%') && value.endsWith('%}') ? value.slice(2, -2).trim() : undefined;
}

/** The text that a task passes at a path of its parameters. What only the execution decides is a reference in it. */
export function argumentOf(state: State, references: References, ...keys: string[]): string | undefined {
  const atRunTime = () => references.fresh({ label: 'input' });
  const given = state.jsonata ? state.raw.Arguments : state.raw.Parameters;
  // With no parameters, the state's input is passed as it comes.
  let value: Json | undefined = given ?? atRunTime();
  for (let i = 0; i < keys.length; i++) {
    const key = keys[i];
    if (!isObject(value)) return isReference(value) || jsonataOf(value) !== undefined ? atRunTime() : undefined;
    const expression: string | undefined = state.jsonata || value[key] !== undefined ? undefined : asText(value[`${key}.$`]);
    value = expression === undefined ? value[key] : formatText(expression, atRunTime);
  }
  const expression = state.jsonata ? jsonataOf(value) : undefined;
  return expression === undefined ? asText(value) : concatenatedText(expression, atRunTime);
}

/** The fixed text of `States.Format('...', ...)`. */
function formatText(expression: string, unknown: () => string): string {
  if (expression.length > MAX_EXPRESSION_LENGTH) return unknown();
  const format = /^\s*States\.Format\(\s*'([^'\\]*(?:\\[^][^'\\]*)*)'/.exec(expression)?.[1];
  return format?.replace(/\\([^])|\{\}/g, (_, escaped?: string) => escaped ?? unknown()) ?? unknown();
}

/** A string in either kind of quotes, to its end even if it is never closed. */
export const QUOTED_PATTERN = String.raw`'[^'\\]*(?:\\[^][^'\\]*)*'?|"[^"\\]*(?:\\[^][^"\\]*)*"?`;
const CONCATENATION_TOKEN = new RegExp(String.raw`${QUOTED_PATTERN}|[^'"()[\]{}&]+|[^]`, 'g');

/** The fixed text of JSONata's `'...' & $x & '...'`. */
function concatenatedText(expression: string, unknown: () => string): string {
  if (expression.length > MAX_EXPRESSION_LENGTH) return unknown();
  const operands: string[][] = [[]];
  let depth = 0;
  for (const [token] of expression.matchAll(CONCATENATION_TOKEN)) {
    if ('([{'.includes(token)) depth++;
    else if (')]}'.includes(token)) depth--;
    // An operator that binds more loosely than `&` may drop any part.
    if (depth === 0 && !/^['"]/.test(token) && /[?=<>~]|\b(and|or|in)\b/.test(token)) return unknown();
    if (depth === 0 && token === '&') operands.push([]);
    else if (token.trim() !== '') operands[operands.length - 1].push(token);
  }
  return operands.map(([token = '', ...rest]) => (rest.length === 0 && /^['"]/.test(token)
    ? token.slice(1, -1).replace(/\\(u[\da-fA-F]{4}|[^])/g, (_, escaped: string) => unescaped(escaped))
    : unknown())).join('');
}

function unescaped(escape: string): string {
  if (escape.length > 1) return String.fromCharCode(parseInt(escape.slice(1), 16));
  return { n: '\n', r: '\r', t: '\t' }[escape] ?? escape;
}
