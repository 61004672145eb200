/** Shared by all who have nothing to list. */
export const NONE: readonly never[] = [];
export const NO_ENTRIES: ReadonlyMap<never, never> = new Map<never, never>();

export function getOrCreate<K, V>(map: Map<K, V>, key: K, create: () => V): V {
  let value = map.get(key);
  if (value === undefined && !map.has(key)) {
    value = create();
    map.set(key, value);
  }
  return value as V;
}

// `check` runs unoptimized, where an iterator costs more than these loops' bodies.

/** The built-in one is several times slower. */
export function flatMap<T, U>(items: readonly T[], expand: (item: T) => readonly U[]): U[] {
  const all: U[] = [];
  for (let i = 0; i < items.length; i++) {
    const some = expand(items[i]);
    for (let j = 0; j < some.length; j++) all.push(some[j]);
  }
  return all;
}

/** Maps, and leaves out `undefined`. */
export function mapDefined<T, U>(items: readonly T[], transform: (item: T) => U | undefined): U[] {
  const all: U[] = [];
  for (let i = 0, count = items.length; i < count; i++) {
    const one = transform(items[i]);
    if (one !== undefined) all.push(one);
  }
  return all;
}

/** Groups in order of first appearance, leaving out the items that have no key. */
export function groupBy<T, K>(items: readonly T[], keyOf: (item: T) => K | undefined): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (let i = 0; i < items.length; i++) {
    const key = keyOf(items[i]);
    if (key === undefined) continue;
    const group = groups.get(key);
    if (group) group.push(items[i]);
    else groups.set(key, [items[i]]);
  }
  return groups;
}

export function sumOf<T>(items: readonly T[], valueOf: (item: T) => number): number {
  let sum = 0;
  for (let i = 0; i < items.length; i++) sum += valueOf(items[i]);
  return sum;
}

/** The first item with the highest value. */
export function maxBy<T>(items: readonly T[], valueOf: (item: T) => number): T | undefined {
  let best: T | undefined;
  let highest = -Infinity;
  for (let i = 0; i < items.length; i++) {
    const value = valueOf(items[i]);
    if (value > highest) {
      best = items[i];
      highest = value;
    }
  }
  return best;
}

/** A product in which nothing times an unbounded amount is nothing. */
export function times(a: number, b: number): number {
  return a === 0 || b === 0 ? 0 : a * b;
}

/** Computes on first use, once. */
export function lazy<T>(compute: () => T): () => T {
  let result: { value: T } | undefined;
  return () => (result ??= { value: compute() }).value;
}
