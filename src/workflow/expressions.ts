/** The few JSONPath and JSONata expressions that decide a number or the length of a list. All others are unknown. */
import { isFields, itemOf, lengthOf, parsePath, select, Shape, SizedList } from './shapes';
import { jsonataOf, QUOTED_PATTERN } from './task';
import { isKnown, References } from '../template/references';
import { asNumber, isObject, Json } from '../util/json';

/** What an expression can read. */
export interface Scope {
  readonly jsonata: boolean;
  readonly input: Shape;
  readonly variables: Shape;
  readonly references: References;
  /** Whether the template is a Pass state's `Result`, in which nothing is an expression. */
  readonly literal?: boolean;
  readonly result?: Shape;
  /** The current item, in an `ItemSelector`. */
  readonly item?: Shape;
}

const MAX_DEPTH = 16;
const MAX_EXPRESSION_LENGTH = 100_000;
const ARGUMENT_TOKEN = new RegExp(String.raw`${QUOTED_PATTERN}|[()[\]{},]`, 'g');

/** A payload template, such as `Parameters`, `Output` or `Assign`. */
export function evaluateTemplate(template: Json | undefined, scope: Scope, depth = 0): Shape {
  if (typeof template === 'string') {
    const expression = scope.jsonata ? jsonataOf(template) : undefined;
    if (expression !== undefined) return evaluate(expression, scope);
    return isKnown(template) ? template : undefined;
  }
  if (depth > MAX_DEPTH) return undefined;
  if (Array.isArray(template)) {
    const optional = template.filter((item) => mayBeAbsent(item, scope.references)).length;
    if (optional > 0) return new SizedList({ min: template.length - optional, max: template.length }, undefined);
    return template.map((item) => evaluateTemplate(item, scope, depth + 1));
  }
  if (!isObject(template)) return template;
  return Object.fromEntries(Object.entries(template).map(([key, value]) => (!scope.jsonata && !scope.literal && key.endsWith('.$')
    ? [key.slice(0, -2), evaluate(String(value), scope)]
    : [key, evaluateTemplate(value, scope, depth + 1)])));
}

/** An `Fn::If` that may give `AWS::NoValue`. */
function mayBeAbsent(item: Json, references: References): boolean {
  return references.behind(item)?.choice !== undefined && references.alternatives(item).some(({ value }) => value === undefined);
}

export function evaluate(source: string, scope: Scope, depth = 0): Shape {
  const expression = source.trim();
  if (depth > MAX_DEPTH || expression.length > MAX_EXPRESSION_LENGTH) return undefined;
  if (expression[0] === '$' && !expression.endsWith(')')) return atPath(expression, scope);
  if (/^-?\d+(\.\d+)?$/.test(expression)) return asNumber(expression);
  if (/^('[^']*'|"[^"]*")$/.test(expression)) return isKnown(expression) ? expression.slice(1, -1) : undefined;
  if (scope.jsonata && /^\{[^]*\}$/.test(expression)) return splitArguments(expression.slice(1, -1)) && {};

  const [, name, inside] = /^(States\.\w+|\$\w+)\(([^]*)\)$/.exec(expression) ?? /^()\[([^]*)\]$/.exec(expression) ?? [];
  if (inside === undefined) return atPath(expression, scope);
  const parts = splitArguments(inside);
  if (!parts) return undefined;
  const range = name === '' && parts.length === 1 ? parts[0].split('..') : [];
  const values = (range.length === 2 ? range : parts).map((part) => evaluate(part, scope, depth + 1));
  return range.length === 2 ? rangeOf(values[0], values[1], 1) : call(name, values);
}

function call(name: string, values: Shape[]): Shape {
  const [first, second, third] = values;
  switch (name) {
    // JSONata's brackets flatten lists and drop what is missing, so only plain values and objects can be counted.
    case '': return values.every((value) => typeof value === 'number' || typeof value === 'string' || isFields(value)) ? values : undefined;
    case 'States.Array': return values;
    case 'States.ArrayRange': case '$range': return rangeOf(first, second, third);
    case 'States.ArrayPartition': case '$partition': return partition(first, second);
    case 'States.ArrayLength': case '$count': {
      const length = lengthOf(first);
      return length?.min === length?.max ? length?.min : undefined;
    }
    case 'States.MathAdd': return typeof first === 'number' && typeof second === 'number' ? first + second : undefined;
    default: return undefined;
  }
}

function rangeOf(first: Shape, last: Shape, step: Shape): Shape {
  if (typeof first !== 'number' || typeof last !== 'number' || typeof step !== 'number' || step === 0) return undefined;
  const length = Math.max(Math.floor((last - first) / step) + 1, 0);
  return length < Infinity ? new SizedList({ min: length, max: length }, undefined) : undefined;
}

/** `list` in chunks of `size`, of which the last may be shorter. */
export function partition(list: Shape, size: Shape): SizedList | undefined {
  const length = lengthOf(list);
  if (!length || typeof size !== 'number' || size < 1 || !Number.isInteger(size)) return undefined;
  const shortest = length.min === length.max ? length.min % size || size : 1;
  const chunk = new SizedList({ min: shortest, max: Math.max(Math.min(size, length.max), shortest) }, itemOf(list));
  return new SizedList({ min: Math.ceil(length.min / size), max: Math.ceil(length.max / size) }, chunk);
}

/** Splits at the commas outside quotes and brackets. Gives `undefined` if the brackets do not pair up. */
function splitArguments(text: string): string[] | undefined {
  const parts: string[] = [];
  let depth = 0;
  let start = 0;
  for (const { 0: token, index } of text.matchAll(ARGUMENT_TOKEN)) {
    if ('([{'.includes(token)) depth++;
    else if (')]}'.includes(token) && --depth < 0) return undefined;
    if (token !== ',' || depth > 0) continue;
    parts.push(text.slice(start, index));
    start = index + 1;
  }
  return text.trim() === '' ? [] : [...parts, text.slice(start)];
}

function atPath(expression: string, { jsonata, input, variables, result, item }: Scope): Shape {
  if (input === undefined && expression.startsWith('$.')) return undefined;
  const path = parsePath(expression);
  // In JSONata a hyphen subtracts, and an index applies after the path has been mapped over lists.
  if (!path || (jsonata && /[-[]/.test(expression))) return undefined;
  if (path.root === '$') return jsonata ? undefined : select(input, path.steps);
  const context = { Map: { Item: { Value: item } } };
  if (path.root === '$$') return jsonata ? undefined : select(context, path.steps);
  return path.root === '$states' ? select({ input, result, context }, path.steps) : select(variables, [path.root.slice(1), ...path.steps]);
}
