import { MAX_VALUES } from './bounds';
import { expandLoop, isFunctionKey, isLoop } from './for-each';
import { isKnown, isReference, knownPrefix, Reference } from './references';
import type { Stack } from './stack';
import { asList, asNumber, asObject, asText, at, isObject, Json, JsonObject } from '../util/json';

type Resolved = Json | undefined;
type IntrinsicFunction = (argument: Resolved, stack: Stack) => Resolved;

/** A dynamic reference, what the CDK writes until it has looked an SSM parameter up, or a character that was lost. */
const UNKNOWN_TEXT = /\{\{resolve:[^{}]*\}\}|dummy-value-for-[\w./:-]*|\uFFFD+/g;
const LATEST_SSM_VALUE = /^\{\{resolve:ssm:([^:]+)\}\}$/;
const SUB_VARIABLE = /\$\{([^{}]*)\}/;
const S3_BUCKET = /^s3:\/\/[^/]+\//;

/** A template's value with its functions applied. `undefined` is `AWS::NoValue`. */
export function resolveValue(raw: Resolved, stack: Stack): Resolved {
  const { bounds, file } = stack;
  bounds.read(1, typeof raw === 'string' ? raw.length : 0, file);
  if (typeof raw === 'string') return withDynamicReferences(raw, stack);
  if (typeof raw !== 'object' || raw === null) return raw;
  bounds.descend(file);
  const value = Array.isArray(raw) ? raw.map((item) => resolveValue(item, stack)).filter((item) => item !== undefined) : resolveObject(raw, stack);
  bounds.ascend();
  return value;
}

/** Whether an object is a function, or has a loop or a macro among its keys. */
export function holdsFunction(raw: Resolved): boolean {
  if (isObject(raw)) for (const key in raw) if (isFunctionKey(key)) return true;
  return false;
}

/** Whether an object's keys stand as they are written. */
export function isPlainObject(raw: Resolved): raw is JsonObject {
  return isObject(raw) && raw.Ref === undefined && !holdsFunction(raw);
}

/** An object with a macro among its keys, or with a loop whose list is unknown, is unknown as a whole. */
function resolveObject(raw: JsonObject, stack: Stack): Resolved {
  const keys = Object.keys(raw);
  const apply = keys.length === 1 ? FUNCTIONS.get(keys[0]) : undefined;
  if (apply) return apply(raw[keys[0]], stack);

  const entries: [string, Resolved][] = [];
  for (const [key, written] of Object.entries(raw)) {
    const made = !isFunctionKey(key) ? [[key, written] as const] : isLoop(key) && expandLoop(written, stack);
    if (!made) return stack.references.fresh({ label: key, hides: key === 'Fn::Transform' || isLoop(key) });
    for (const [name, item] of made) {
      const value = resolveValue(item, stack);
      if (value !== undefined) entries.push([stack.counted(name), value]);
    }
  }
  return Object.fromEntries(entries);
}

function withDynamicReferences(text: string, stack: Stack): string {
  return text.replace(UNKNOWN_TEXT, (match) => {
    stack.countValues(1);
    const { references } = stack;
    if (match[0] !== '{') return references.fresh({ label: '?' });
    return stack.deployment.links.parameterValue(stack, LATEST_SSM_VALUE.exec(match)?.[1])
      ?? stack.inEnvironment(match, { label: references.show(match.slice(2, -2)) });
  });
}

/** The result of a function on unknown arguments: equal wherever the stack calls it with the same ones. */
function unknown(name: string, argument: Resolved, stack: Stack, details?: Partial<Reference>): string {
  const { references } = stack;
  const key = stack.counted(`${stack.id}:${name}:${JSON.stringify(argument)}`);
  return references.keyed(key, () => ({ label: name, hides: references.within(key).some(({ hides }) => hides), ...details }));
}

function textOf(value: Resolved, stack: Stack): string {
  return asText(value) ?? stack.references.fresh({ label: '?' });
}

/** Of a resource, a parameter or an attribute. */
function nameOf(raw: Resolved, stack: Stack): string {
  return typeof raw === 'string' ? stack.counted(raw) : textOf(resolveValue(raw, stack), stack);
}

/** Arguments keep their places, even those that are `AWS::NoValue`. */
function argumentsOf(raw: Resolved, stack: Stack): Resolved[] {
  return asList(raw).map((argument) => resolveValue(argument, stack));
}

function getAtt(raw: Resolved, stack: Stack): Resolved {
  if (Array.isArray(raw) && raw.length === 2) return stack.counted(stack.attribute(nameOf(raw[0], stack), nameOf(raw[1], stack)));
  const argument = resolveValue(raw, stack);
  const path = typeof argument === 'string' ? argument : asList(argument).map(asText).join('.');
  const dot = `${path}.`.indexOf('.');
  return stack.counted(stack.attribute(path.slice(0, dot), path.slice(dot + 1)));
}

function sub(raw: Resolved, stack: Stack): string {
  const [template, rawVariables] = Array.isArray(raw) ? raw : [raw];
  const variables = resolveValue(rawVariables, stack);
  const text = typeof template === 'string' ? stack.counted(template) : textOf(resolveValue(template, stack), stack);
  const parts = text.split(SUB_VARIABLE).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part.startsWith('!')) return `\${${part.slice(1)}}`;
    stack.countValues(1);
    if (isReference(variables)) return unknown('Fn::Sub', [variables, part], stack);
    const name = part.trim();
    return textOf(at(variables, name) ?? (name.includes('.') ? getAtt(name, stack) : stack.ref(name)), stack);
  });
  return withDynamicReferences(stack.join(parts, ''), stack);
}

function join(raw: Resolved, stack: Stack): string {
  const [delimiter, list] = argumentsOf(raw, stack);
  if (!Array.isArray(list)) return unknown('Fn::Join', [delimiter ?? null, list ?? null], stack, { splices: asText(delimiter)?.includes('"') });
  const separator = textOf(delimiter, stack);
  const parts: string[] = [];
  let sawCertainItem = false;
  list.forEach((item) => {
    // An item that may be absent takes its delimiter with it.
    const optional = separator !== '' && stack.references.mayBeAbsent(item);
    if (!optional && sawCertainItem) parts.push(separator);
    parts.push(optional ? unknown('Fn::If', [separator, item], stack) : textOf(item, stack));
    sawCertainItem ||= !optional;
  });
  // The items may make a dynamic reference together.
  return withDynamicReferences(stack.join(parts, ''), stack);
}

function split(raw: Resolved, stack: Stack): Resolved {
  const [delimiter = '', source = ''] = argumentsOf(raw, stack).map((argument) => textOf(argument, stack));
  if (delimiter === '' || !isKnown(delimiter)) return unknown('Fn::Split', [delimiter, source], stack);
  const holdsNoDelimiter = /^[:/,|]+$/.test(delimiter) && stack.references.within(source).every(({ plain }) => plain);
  const known = holdsNoDelimiter ? source : knownPrefix(source);
  const items = stack.counted(known.split(delimiter, MAX_VALUES));
  return known === source ? items : unknown('Fn::Split', [delimiter, source], stack, { head: items.slice(0, -1) });
}

function select(raw: Resolved, stack: Stack): Resolved {
  const [index = null, list = null] = argumentsOf(raw, stack);
  const items = stack.references.behind(list)?.head ?? asList(list);
  const position = asNumber(index) ?? -1;
  // An item that may be absent shifts those after it.
  const shifted = items.slice(0, Math.max(position + 1, 0)).some((item) => stack.references.mayBeAbsent(item));
  return (shifted ? undefined : items[position]) ?? unknown('Fn::Select', [index, list], stack);
}

function findInMap(raw: Resolved, stack: Stack): Resolved {
  const [map, first, second, options] = asList(raw);
  const keys = argumentsOf([map, first, second], stack).map((key) => textOf(key, stack));
  const lookUp = (path: string[]) => at(stack.source.template.Mappings, ...path);
  if (!keys.every(isKnown)) {
    const assumed = lookUp(keys.map((key) => asText(stack.references.assumed(key)) ?? key));
    return unknown('Fn::FindInMap', keys, stack, { assumed: resolveValue(assumed, stack) });
  }
  // A macro may add the entry that is missing.
  const isComplete = () => ![0, 1, 2].some((depth) => lookUp([...keys.slice(0, depth), 'Fn::Transform']));
  const found = lookUp(keys) ?? (isComplete() ? at(options, 'DefaultValue') : undefined);
  return found === undefined ? unknown('Fn::FindInMap', keys, stack) : resolveValue(found, stack);
}

function ifFunction(raw: Resolved, stack: Stack): Resolved {
  const [name, yes, no] = asList(raw);
  const condition = stack.conditions.named(resolveValue(name, stack));
  if (typeof condition === 'boolean') return resolveValue(condition ? yes : no, stack);
  const [whenTrue, whenFalse] = [resolveValue(yes, stack), resolveValue(no, stack)];
  if (typeof whenTrue !== 'string' || typeof whenFalse !== 'string') return stack.choose({ condition, whenTrue, whenFalse });
  // Two places in one bucket are in that bucket for certain.
  const bucket = S3_BUCKET.exec(whenTrue)?.[0] ?? '';
  const shared = whenFalse.startsWith(bucket) ? bucket : '';
  const choice = { condition, whenTrue: whenTrue.slice(shared.length), whenFalse: whenFalse.slice(shared.length) };
  return shared + stack.choose(choice, stack.counted(JSON.stringify([stack.id, name, choice.whenTrue, choice.whenFalse])));
}

function importValue(raw: Resolved, stack: Stack): Resolved {
  const name = textOf(resolveValue(raw, stack), stack);
  const draft = stack.source.imported?.(name);
  const { deployment } = stack;
  return stack.counted(draft ? asText(deployment.stackOf(draft.from)?.resolve(draft.value)) : deployment.links.exported(stack.environment, name))
    ?? stack.inEnvironment(`import:${name}`, { label: `Fn::ImportValue ${stack.references.show(name)}` });
}

function getStackOutput(raw: Resolved, stack: Stack): Resolved {
  const argument = resolveValue(raw, stack);
  return stack.counted(stack.deployment.links.stackOutput(stack, asObject(argument))) ?? unknown('Fn::GetStackOutput', argument, stack);
}

function length(raw: Resolved, stack: Stack): Resolved {
  const list = resolveValue(raw, stack);
  return Array.isArray(list) && !list.some((item) => stack.references.mayBeAbsent(item)) ? list.length : unknown('Fn::Length', list, stack);
}

function toJsonString(raw: Resolved, stack: Stack): Resolved {
  const value = resolveValue(raw, stack);
  return isObject(value) || Array.isArray(value) ? stack.counted(JSON.stringify(value)) : unknown('Fn::ToJsonString', value, stack);
}

const FUNCTIONS = new Map<string, IntrinsicFunction>([
  ['Ref', (raw, stack) => stack.counted(stack.ref(nameOf(raw, stack)))],
  ['Fn::FindInMap', findInMap],
  ['Fn::GetAtt', getAtt],
  ['Fn::GetStackOutput', getStackOutput],
  ['Fn::If', ifFunction],
  ['Fn::ImportValue', importValue],
  ['Fn::Join', join],
  ['Fn::Length', length],
  ['Fn::Select', select],
  ['Fn::Split', split],
  ['Fn::Sub', sub],
  ['Fn::ToJsonString', toJsonString],
]);
