/**
 * A value that only deployment decides is a reference. It stands in text as a number between two Unicode noncharacters,
 * so a partly known value is an ordinary string: it can be joined, parsed as JSON and compared, and keeps its identity.
 */
import { allOf, Condition, not } from './conditions';
import type { Resource } from './resource';
import { getOrCreate } from '../util/collections';
import { asNumber, Json } from '../util/json';

const OPEN = '\uFDD0';
const REFERENCE_PATTERN = '\uFDD0\\d+\uFDD1';
const REFERENCES = new RegExp(REFERENCE_PATTERN, 'g');
const ONE_REFERENCE = new RegExp(`^${REFERENCE_PATTERN}$`);
const MAX_ALTERNATIVES = 32;

export interface Reference {
  /** How a message shows it. */
  readonly label: string;
  /** The resource whose `Ref` or ARN this is. */
  readonly resource?: Resource;
  /** What it is if every parameter keeps its default. Never grounds for an error. */
  readonly assumed?: Json;
  /** The first items of a list whose rest is unknown. */
  readonly head?: Json[];
  /** An `Fn::If` whose condition is undecided. */
  readonly choice?: { readonly condition: Condition; readonly whenTrue: Json | undefined; readonly whenFalse: Json | undefined };
}

export interface Alternative {
  readonly value: Json | undefined;
  readonly when: Condition;
}

export function isKnown(text: string): boolean {
  return !text.includes(OPEN);
}

export function isReference(value: Json | undefined): value is `\uFDD0${string}` {
  return typeof value === 'string' && value[0] === OPEN && ONE_REFERENCE.test(value);
}

/** The text that is there whatever the references hold. */
export function knownPart(text: string, inPlaceOfReference = ''): string {
  return isKnown(text) ? text : text.replace(REFERENCES, inPlaceOfReference);
}

/** The text before the first reference. */
export function knownPrefix(text: string): string {
  return isKnown(text) ? text : text.slice(0, text.indexOf(OPEN));
}

export function knownBytes(text: string): number {
  return Buffer.byteLength(knownPart(text));
}

export class References {
  private readonly table: Reference[] = [];
  private readonly byKey = new Map<string, string>();

  /** A reference that equals no other. */
  public fresh(reference: Reference): string {
    return `${OPEN}${this.table.push(reference) - 1}\uFDD1`;
  }

  /** The same reference for the same key. */
  public keyed(key: string, describe: () => Reference): string {
    return getOrCreate(this.byKey, key, () => this.fresh(describe()));
  }

  /** The reference that makes up the whole of `value`. */
  public behind(value: Json | undefined): Reference | undefined {
    return isReference(value) ? this.table[Number(value.slice(1, -1))] : undefined;
  }

  /** Text for a message, with each reference as `${Label}`. */
  public show(text: string): string {
    return isKnown(text) ? text : text.replace(REFERENCES, (reference) => `\${${this.behind(reference)?.label ?? '?'}}`);
  }

  /** `value` if every parameter keeps its default. */
  public assumed(value: Json | undefined): Json | undefined {
    return this.behind(value)?.assumed ?? value;
  }

  public assumedNumber(value: Json | undefined): number | undefined {
    return asNumber(this.assumed(value));
  }

  /** What `value` is under each outcome of the undecided conditions in it. */
  public alternatives(value: Json | undefined, when: Condition = true): Alternative[] {
    const found: Alternative[] = [];
    const pending: Alternative[] = [{ value, when }];
    for (let next = pending.pop(); next; next = pending.pop()) {
      const choice = found.length + pending.length < MAX_ALTERNATIVES ? this.behind(next.value)?.choice : undefined;
      if (!choice) {
        found.push(next);
        continue;
      }
      pending.push(
        { value: choice.whenFalse, when: allOf([next.when, not(choice.condition)]) },
        { value: choice.whenTrue, when: allOf([next.when, choice.condition]) },
      );
    }
    return found;
  }
}
