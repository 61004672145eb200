import { allOf, anyOf, Condition, implies, not } from './conditions';
import { isPlainObject } from './functions';
import { Resource } from './resource';
import { Stack } from './stack';
import { asList, asNumber, asText, at, isObject, Json, JsonObject, valuesIn } from '../util/json';

const MAX_ALTERNATIVES = 16;

/**
 * A place in a template, for searching many resources of which few matter.
 * It resolves only the values that are asked for, and unlike `Resource.get` never has a resource listed as unchecked.
 */
export class Written {
  /** Its properties, which exist when it does. */
  public static of(resource: Resource): Written {
    return new Written(resource.raw.Properties, resource.stack, resource.condition);
  }

  /** What SAM's `Globals` gives each resource of a kind. */
  public static globals(stack: Stack, kind: 'Function' | 'Api' | 'HttpApi'): Written {
    return new Written(at(stack.source.template, 'Globals', kind), stack);
  }

  constructor(
    public readonly raw: Json | undefined,
    public readonly stack: Stack,
    public readonly when: Condition = true,
    /** The function that gave `raw`, if one did. */
    private readonly computedBy?: Json,
  ) {}

  public get value(): Json | undefined {
    return this.stack.resolve(this.raw);
  }

  /** The value; but for a name that is cut out of an ARN which only deployment knows, that ARN. The CDK names aliases and imported roles so. */
  public get nameOrArn(): Json | undefined {
    const { value, stack } = this;
    if (!stack.references.within(asText(value) ?? '').some(({ label }) => label === 'Fn::Select')) return value;
    const cuts = valuesIn(this.computedBy ?? this.raw).map((part) => asList(at(part, 'Fn::Split')));
    const innermost = cuts.filter(([delimiter]) => delimiter === ':' || delimiter === '/').pop();
    return innermost ? stack.resolve(innermost[1]) : value;
  }

  /** Every value at a path: each item of a list on the way, and each branch of an undecided `Fn::If`. */
  public all(...path: string[]): Written[] {
    const found: Written[] = [];
    this.collect(this.raw, this.when, path, 0, found);
    return found;
  }

  /** The keys and values of the objects at a path. */
  public entries(...path: string[]): [key: string, value: Written][] {
    return this.all(...path).flatMap(({ raw, when }) =>
      Object.entries(isObject(raw) ? raw : {}).map(([key, value]): [string, Written] => [key, new Written(value, this.stack, when)]));
  }

  public has(...path: string[]): boolean {
    return this.all(...path).length > 0;
  }

  /** The first text at a path. */
  public text(...path: string[]): string | undefined {
    return asText(this.all(...path)[0]?.value);
  }

  /** The first text at a path, if every parameter keeps its default. */
  public assumedText(...path: string[]): string | undefined {
    const text = this.text(...path);
    return text && this.stack.references.assumedText(text);
  }

  /** The highest number at a path, with parameters at their defaults; nothing if it may be absent or is not known. */
  public most(...path: string[]): number | undefined {
    return this.mostOf(this.all(...path));
  }

  /** As `most`, of places in order of precedence: those after one that is always there do not count. */
  public mostOf(places: readonly Written[]): number | undefined {
    let most = -Infinity;
    let given: Condition = false;
    for (const place of places.slice(0, MAX_ALTERNATIVES)) {
      most = Math.max(most, asNumber(place.assumedText()) ?? NaN);
      given = given === false ? place.when : anyOf([given, place.when]);
      if (implies(this.when, given)) return Number.isNaN(most) ? undefined : most;
    }
    return undefined;
  }

  /** When this exists and no value at a path passes a test. */
  public unless(test: (text: string) => boolean, ...path: string[]): Condition {
    const here = new Written(this.raw, this.stack);
    return allOf([this.when, ...here.all(...path).filter((one) => test(one.assumedText() ?? '')).map(({ when }) => not(when))]);
  }

  private collect(raw: Json | undefined, when: Condition, path: readonly string[], depth: number, found: Written[], computedBy?: Json): void {
    if (raw === undefined || raw === null || when === false) return;
    const { stack } = this;
    // The commonest step comes first.
    if (depth < path.length && isPlainObject(raw)) return this.collect(at(raw, path[depth]), when, path, depth + 1, found, computedBy);
    const branch = (value: Json | undefined, condition: Condition = true, by = computedBy) =>
      this.collect(value, condition === true ? when : allOf([when, condition]), path, depth, found, by);
    if (Array.isArray(raw)) {
      stack.countValues(raw.length);
      return stack.descend(() => raw.forEach((item) => branch(item)));
    }
    if (typeof raw === 'object' && computedBy === undefined && !isPlainObject(raw)) {
      const choice = (raw as JsonObject)['Fn::If'];
      if (!Array.isArray(choice)) return branch(stack.resolve(raw), true, raw);
      const condition = stack.conditions.named(stack.resolve(choice[0]));
      stack.countValues(2);
      return stack.descend(() => [condition, not(condition)].forEach((outcome, index) => branch(choice[index + 1], outcome)));
    }
    const reference = stack.references.behind(raw);
    if (reference?.choice) {
      const outcomes = stack.references.alternatives(raw).filter(({ value }) => !stack.references.behind(value)?.choice);
      return outcomes.forEach((outcome) => branch(outcome.value, outcome.when, computedBy ?? raw));
    }
    if (Array.isArray(reference?.assumed)) return branch(reference.assumed, true, raw);
    if (depth === path.length) found.push(new Written(raw, stack, when, computedBy));
    else this.collect(at(raw, path[depth]), when, path, depth + 1, found, computedBy);
  }
}
