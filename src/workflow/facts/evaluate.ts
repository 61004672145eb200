/** The one evaluator, for both query languages. What it cannot tell is `undefined`. */
import { callFunction } from './functions';
import { filterItems, mapItems, pluckItems, reduceItems } from './sequences';
import { ABSENT, either, Fields, insert, isScalar, lengthOf, select, Sized, SizedList, Value } from './values';
import { isKnown, isReference, knownPrefix, Reference, References } from '../../template/references';
import { sumOf } from '../../util/collections';
import { asNumber, Json } from '../../util/json';
import { Comparison, Expression, FROM_EACH, Operation } from '../graph/expression';

export interface Scope {
  readonly references: References;
  readonly input?: Value;
  readonly variables?: Value;
  readonly context?: Value;
  result?: Value;
  readonly notes?: Notes;
  /** What JSONata has bound. */
  readonly locals?: Fields;
  /** How many more items may be gone through one by one. */
  readonly fuel?: { items: number };
  /** Takes the most items that `States.ArrayRange` was asked for. */
  readonly ranges?: { longest: number };
}

/** What the evaluation of one lap of a loop depended on. */
export interface Notes {
  /** How each comparison came out, and each number that was used in another way than adding it. */
  readonly decisions: Value[];
  /** Whether to read a parameter as its default. */
  readonly assume: boolean;
  /** Whether there was such a parameter. */
  sawDefault: boolean;
}

export const MOST_ITEMS_EVALUATED = 50_000;
const MAX_TEXT_LENGTH = 1024 * 1024;
/** A text that grows on every lap would be kept once for each. */
const MAX_TEXT_IN_LOOP = 2000;
/** Enough to tell the kind of a query. */
const KEPT_OF_TEXT = 200;
const UUID = { label: 'UUID' };
const INPUT = { label: 'input' };

const COMPARISONS: Record<Comparison, (sign: number) => boolean> = {
  '=': (sign) => sign === 0, '!=': (sign) => sign !== 0, '<': (sign) => sign < 0, '<=': (sign) => sign <= 0, '>': (sign) => sign > 0, '>=': (sign) => sign >= 0,
};
const ARITHMETIC: Partial<Record<Operation, (a: number, b: number) => number>> = {
  '+': (a, b) => a + b, '-': (a, b) => a - b, '*': (a, b) => a * b, '/': (a, b) => a / b, '%': (a, b) => a % b, 'floor': Math.floor, 'ceil': Math.ceil,
};

export function evaluate(expression: Expression, scope: Scope): Value {
  const { op, args, value } = expression;
  switch (op) {
    case 'literal': return value;
    case 'input': case 'result': case 'variables': case 'context': return scope[op];
    case 'unknown': return undefined;
    case 'object': return Object.fromEntries(args.map((arg, i) => [(value as string[])[i], evaluate(arg, scope)]));
    case 'insert': return insert(evaluate(args[0], scope), value as string[], evaluate(args[1], scope));
    case 'local': return scope.locals?.[value as string];
    case 'let': return evaluate(args[1], { ...scope, locals: { ...scope.locals, [value as string]: evaluate(args[0], scope) } });
    case 'map': case 'step': case 'pluck': case 'filter': case 'reduce': return throughList(expression, scope);
    case 'select': if (args[1]?.op === 'literal') {
      const from = evaluate(args[0], scope);
      return value === FROM_EACH && Array.isArray(from) ? mapItems(from, (item) => select(item, args[1].value), true) : select(from, args[1].value);
    }
  }
  const values = args.map((arg) => evaluate(arg, scope));
  if (op === 'list') return values;
  if (op in COMPARISONS) return compare(op as Comparison, assumed(values[0], scope), assumed(values[1], scope), scope);
  if (op !== '+' && op !== '-') scope.notes?.decisions.push(...values.filter((one) => typeof one === 'number'));
  if (op in ARITHMETIC) {
    const numbers = values.map((one) => assumed(one, scope));
    const result = numbers.every((one) => typeof one === 'number') ? ARITHMETIC[op]!(numbers[0], numbers[1]) : NaN;
    return Number.isFinite(result) ? result : undefined;
  }
  return call(expression, values, scope);
}

function throughList({ op, args: [source, body, ...rest], value }: Expression, scope: Scope): Value {
  const list = evaluate(source, scope);
  const { fuel = { items: MOST_ITEMS_EVALUATED } } = scope;
  if ((fuel.items -= Array.isArray(list) ? list.length : 1) < 0) return undefined;
  const run = (...given: Value[]) =>
    evaluate(body, { ...scope, fuel, locals: { ...scope.locals, ...Object.fromEntries((value as string[]).map((name, i) => [name, given[i]])) } });
  if (op === 'reduce') return reduceItems(list, (sum, item) => run(sum, item), rest.map((first) => evaluate(first, scope)));
  const forItem = (item: Value, index?: number) => run(item, index, lengthOf(list) && list);
  if (op === 'pluck') return pluckItems(list, forItem);
  return op === 'filter' ? filterItems(list, forItem) : mapItems(list, forItem, op === 'step' && !(lengthOf(list)?.min && givesNoList(body)));
}

function givesNoList({ op }: Expression): boolean {
  return op in ARITHMETIC || op === 'date' || op === 'number';
}

function assumed(value: Value, { notes, references }: Scope): Value {
  const fallback = notes && typeof value === 'string' && isReference(value) ? references.assumedNumber(value) : undefined;
  if (fallback === undefined) return value;
  notes!.sawDefault = true;
  return notes!.assume ? fallback : value;
}

function compare(op: Comparison, a: Value, b: Value, { notes, locals }: Scope): Value {
  // JSONPath, which binds no names, would fail here.
  if (locals && op === '=' && (a === ABSENT || b === ABSENT)) return false;
  if (!isScalar(a) || !isScalar(b)) return undefined;
  // Whether "5" is 5 depends on how the template was written.
  const isText = (value: Json) => typeof value === 'string' && asNumber(value) === undefined;
  const isOrdered = (typeof a === 'number' && typeof b === 'number') || (isText(a) && isText(b));
  if (!isOrdered && (!['=', '!='].includes(op) || (typeof a !== typeof b && a !== null && b !== null))) return undefined;
  const sign = a === b ? 0 : isOrdered && a! < b! ? -1 : 1;
  notes?.decisions.push(sign);
  return COMPARISONS[op](sign);
}

function call({ op, value: name }: Expression, values: Value[], { references, notes, ranges }: Scope): Value {
  const [first, second, third] = values;
  switch (op) {
    case 'and': return values.includes(false) ? false : values.every((value) => value === true) || undefined;
    case 'or': return values.includes(true) || (values.every((value) => value === false) ? false : undefined);
    case 'not': return typeof first === 'boolean' ? !first : undefined;
    case 'if': return typeof first === 'boolean' ? (first ? second : third) : either(second, third);
    case 'exists': {
      const mayBeMissing = first instanceof Sized || (first instanceof SizedList && first.min === 0);
      const isTold = first !== undefined && !mayBeMissing && !isReference(first as string);
      if (isTold) notes?.decisions.push(first !== ABSENT);
      return isTold ? first !== ABSENT : undefined;
    }
    // A parameter stays one, so that its default can be assumed.
    case 'number': return isReference(first as string) ? first : callFunction(op, values, name);
    case 'range': {
      const range = callFunction(op, values, name);
      if (ranges && name === 'States.ArrayRange' && !notes?.assume) ranges.longest = Math.max(ranges.longest, lengthOf(range)?.min ?? 0);
      return range;
    }
    case 'uuid': return standIn(UUID, references);
    case 'text': {
      const texts = values.map((value) => textOf(value, references));
      if (sumOf(texts, ({ length }) => length) <= (notes ? MAX_TEXT_IN_LOOP : MAX_TEXT_LENGTH)) return texts.join('');
      return knownPrefix(texts[0]).slice(0, KEPT_OF_TEXT) + textOf(undefined, references);
    }
    default: return callFunction(op, values, name);
  }
}

function standIn(reference: Reference, references: References): string {
  return references.keyed(reference.label, () => reference);
}

/** Whether the execution decides a part of a text. */
export function isComputed(text: string, references: References): boolean {
  return references.within(text).some((reference) => reference === UUID || reference === INPUT);
}

/** Text in which what only the execution decides is a reference. */
export function textOf(value: Value, references: References): string {
  return typeof value === 'string' || Number.isSafeInteger(value) || typeof value === 'boolean' ? String(value) : standIn(INPUT, references);
}

/** `text` with a sample in place of each UUID, whose length and letters are known. */
export function withSampleUuids(text: string, references: References): string {
  return isKnown(text) ? text : text.replaceAll(standIn(UUID, references), 'xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx');
}
