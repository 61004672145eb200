/**
 * A value that only deployment decides is a reference. It stands in text as a number between two control characters,
 * so a partly known value is an ordinary string: it can be joined, parsed as JSON and compared, and keeps its identity.
 */
import { allOf, Condition, not } from './conditions';
import type { Resource } from './resource';
import { getOrCreate, mapDefined, NONE } from '../util/collections';
import { asNumber, asText, Json, stringsIn } from '../util/json';
import { CLOSE, OPEN } from '../util/markers';

export const REFERENCE_PATTERN = `${OPEN}\\d+${CLOSE}`;
const REFERENCES = new RegExp(REFERENCE_PATTERN, 'g');
const ANY_REFERENCE = new RegExp(REFERENCE_PATTERN);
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
  /** Whether it holds only letters, digits, `.` and `-`, as a Region or a bucket's name does. */
  readonly plain?: boolean;
  /** Whether it joins a list with quotes, and so may stand for several items of a JSON list. */
  readonly splices?: boolean;
  readonly choice?: Choice;
  /** Whether it stands for something that is written in the template, but behind a macro, a loop or a condition. */
  readonly hides?: boolean;
}

/** An `Fn::If` whose condition is undecided. */
export interface Choice {
  readonly condition: Condition;
  readonly whenTrue: Json | undefined;
  readonly whenFalse: Json | undefined;
}

export interface Alternative {
  readonly value: Json | undefined;
  readonly when: Condition;
}

export function isKnown(text: string): boolean {
  return !ANY_REFERENCE.test(text);
}

export function isReference(value: Json | undefined): value is `${typeof OPEN}${string}` {
  return typeof value === 'string' && ONE_REFERENCE.test(value);
}

/** The text that is there whatever the references hold. */
export function knownPart(text: string): string {
  return text.replace(REFERENCES, '');
}

/** The text before the first reference. */
export function knownPrefix(text: string): string {
  return isKnown(text) ? text : text.slice(0, text.search(ANY_REFERENCE));
}

export function knownBytes(text: string): number {
  return Buffer.byteLength(knownPart(text));
}

export class References {
  /** Whether any reference hides something. In most runs none does. */
  public anyHides = false;
  private readonly table: Reference[] = [];
  private readonly opened = new Set<Reference>();
  private readonly byKey = new Map<string, string>();

  /** A reference that equals no other. */
  public fresh(reference: Reference): string {
    this.anyHides ||= reference.hides === true;
    return `${OPEN}${this.table.push(reference) - 1}${CLOSE}`;
  }

  /** The same reference for the same key. */
  public keyed(key: string, describe: () => Reference): string {
    return getOrCreate(this.byKey, key, () => this.fresh(describe()));
  }

  /** The reference that makes up the whole of `value`. */
  public behind(value: Json | undefined): Reference | undefined {
    return isReference(value) ? this.table[Number(value.slice(1, -1))] : undefined;
  }

  /** The references in a text. */
  public within(text: string): Reference[] {
    return mapDefined(text.match(REFERENCES) ?? NONE, (reference) => this.behind(reference));
  }

  /** Whether `value` hides something whose `alternatives` nobody has asked for. */
  public hidesUnread(value: Json | undefined): boolean {
    const reached = new Set(stringsIn(value).flatMap((text) => this.within(text)));
    for (const reference of reached) {
      if (reference.hides && !this.opened.has(reference)) return true;
      const { whenTrue = null, whenFalse = null } = reference.choice ?? {};
      stringsIn([whenTrue, whenFalse]).forEach((text) => this.within(text).forEach((inner) => reached.add(inner)));
    }
    return false;
  }

  /** Text for a message, with each reference as `${Label}`. */
  public show(text: string): string {
    return text.replace(REFERENCES, (marker) => {
      const { resource, label = '?' } = this.behind(marker) ?? {};
      return `\${${resource?.constructPath ? resource.label : label}}`;
    });
  }

  /** `value` if every parameter keeps its default. */
  public assumed(value: Json | undefined): Json | undefined {
    return this.behind(value)?.assumed ?? value;
  }

  /** A text with each parameter in it at its default. */
  public assumedText(text: string): string {
    return isKnown(text) ? text : text.replace(REFERENCES, (marker) => asText(this.assumed(marker)) ?? marker);
  }

  public assumedNumber(value: Json | undefined): number | undefined {
    return asNumber(typeof value === 'string' ? this.assumed(value) : value);
  }

  /** What `value` is under each outcome of the undecided conditions in it. */
  public alternatives(value: Json | undefined, when: Condition = true): Alternative[] {
    return this.outcomes(value, when, this.opened);
  }

  public forEachAlternative(value: Json | undefined, when: Condition, visit: (value: Json | undefined, when: Condition) => void): void {
    for (const outcome of this.alternatives(value, when)) visit(outcome.value, outcome.when);
  }

  /** Whether some outcome of its conditions makes `value` `AWS::NoValue`. */
  public mayBeAbsent(value: Json | undefined): boolean {
    return this.behind(value)?.choice !== undefined
      && this.outcomes(value, true).some((outcome) => outcome.value === undefined || this.behind(outcome.value)?.choice);
  }

  private outcomes(value: Json | undefined, when: Condition, opened?: Set<Reference>): Alternative[] {
    const found: Alternative[] = [];
    const pending: Alternative[] = [{ value, when }];
    for (let next = pending.pop(); next; next = pending.pop()) {
      const reference = found.length + pending.length < MAX_ALTERNATIVES ? this.behind(next.value) : undefined;
      if (!reference?.choice) {
        found.push(next);
        continue;
      }
      const { condition, whenTrue, whenFalse } = reference.choice;
      opened?.add(reference);
      pending.push({ value: whenFalse, when: allOf([next.when, not(condition)]) }, { value: whenTrue, when: allOf([next.when, condition]) });
    }
    return found;
  }
}
