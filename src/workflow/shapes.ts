/** What is known of the data in an execution: JSON in which a missing key, or `undefined`, is unknown. */
import { Range } from '../template/conditions';
import { OPEN } from '../util/markers';

export type Shape = undefined | null | boolean | number | string | readonly Shape[] | SizedList | Fields;

export interface Fields {
  readonly [key: string]: Shape;
}

/** A list of which only the length is known, and what all its items have in common. */
export class SizedList {
  constructor(public readonly length: Range, public readonly item: Shape) {}
}

/** Keeps the work for each state constant; what is dropped is merely unknown. */
const MAX_FIELDS = 100;
const MAX_JOIN_STEPS = 500;
const MAX_PATH_STEPS = 20;

export function isFields(shape: Shape): shape is Fields {
  return typeof shape === 'object' && shape !== null && !Array.isArray(shape) && !(shape instanceof SizedList);
}

export function lengthOf(shape: Shape): Range | undefined {
  if (shape instanceof SizedList) return shape.length;
  return Array.isArray(shape) ? { min: shape.length, max: shape.length } : undefined;
}

const itemShapes = new WeakMap<object, Shape>();

/** What all items of a list have in common. */
export function itemOf(shape: Shape): Shape {
  if (shape instanceof SizedList) return shape.item;
  if (!Array.isArray(shape) || shape.length === 0) return undefined;
  if (!itemShapes.has(shape)) itemShapes.set(shape, shape.reduce((common, item) => join(common, item)));
  return itemShapes.get(shape);
}

/** What holds of both. Returns `a` itself where `b` takes nothing from it. */
export function join(a: Shape, b: Shape, budget = { steps: MAX_JOIN_STEPS }): Shape {
  if (a === b) return a;
  if (a === undefined || b === undefined || --budget.steps < 0) return undefined;
  if (isFields(a) && isFields(b)) {
    const keys = Object.keys(a);
    const fields = keys.slice(0, MAX_FIELDS).map((key) => [key, join(a[key], field(b, key), budget)] as const);
    return keys.length <= MAX_FIELDS && fields.every(([key, shape]) => shape === a[key]) ? a : Object.fromEntries(fields);
  }
  const [first, second] = [lengthOf(a), lengthOf(b)];
  if (!first || !second) return undefined;
  const length = { min: Math.min(first.min, second.min), max: Math.max(first.max, second.max) };
  // Items are compared one level down at most, since `itemOf` starts a budget of its own.
  const item = a instanceof SizedList && b instanceof SizedList ? join(a.item, b.item, budget) : undefined;
  return a instanceof SizedList && item === a.item && length.min === first.min && length.max === first.max ? a : new SizedList(length, item);
}

function field(shape: Shape, key: string): Shape {
  return (isFields(shape) || (Array.isArray(shape) && /^\d+$/.test(key))) && Object.hasOwn(shape, key) ? (shape as Fields)[key] : undefined;
}

export function select(shape: Shape, steps: readonly string[]): Shape {
  return steps.reduce(field, shape);
}

/** `shape` with `value` at a path. */
export function insert(shape: Shape, steps: readonly string[], value: Shape): Shape {
  if (steps.length === 0) return value;
  const [key, ...rest] = steps;
  const before = field(shape, key);
  const after = insert(before, rest, value);
  if (after === before && (isFields(shape) || shape === undefined)) return shape;
  return isFields(shape) && Object.keys(shape).length < MAX_FIELDS ? { ...shape, [key]: after } : { [key]: after };
}

const PATH_STEP = new RegExp(String.raw`\.([^.[\]\s*?@,:()'"&+=<>!|{}%/^~;${OPEN}]+)|\[(\d+)\]|\['([^'\\]*)'\]`, 'y');

/** Splits `$name.a[0]['b']` into its root and steps. Filters, wildcards and slices give `undefined`. */
export function parsePath(path: string): { root: string; steps: string[] } | undefined {
  const root = /^\$(\$|\w*)/.exec(path)?.[0];
  if (root === undefined) return undefined;
  const steps: string[] = [];
  for (PATH_STEP.lastIndex = root.length; PATH_STEP.lastIndex < path.length;) {
    const step = PATH_STEP.exec(path);
    if (!step || steps.length === MAX_PATH_STEPS) return undefined;
    steps.push(step[1] ?? step[2] ?? step[3]);
  }
  return { root, steps };
}
