import { allOf, anyOf, Condition, not, sizeOf } from './conditions';
import { isKnown } from './references';
import type { Stack } from './stack';
import { asBoolean, asList, asObject, asText, Json } from '../util/json';

/** A larger formula is not looked into: conditions that name each other can double it at each step. */
const MAX_FORMULA_SIZE = 300;

/** The `Conditions` section of one stack. */
export class StackConditions {
  private readonly evaluated = new Map<string, Condition>();

  constructor(private readonly stack: Stack, private readonly section: () => Map<string, Json | undefined>) {}

  public named(name: Json | undefined): Condition {
    const key = asText(name) ?? '';
    if (!this.evaluated.has(key)) {
      // A condition that depends on itself finds this one.
      this.evaluated.set(key, this.undecided());
      const condition = this.evaluate(this.section().get(key));
      if (sizeOf(condition) <= MAX_FORMULA_SIZE) this.evaluated.set(key, condition);
    }
    return this.evaluated.get(key)!;
  }

  private evaluate(raw: Json | undefined): Condition {
    this.stack.countValues(1);
    return asBoolean(raw) ?? this.stack.descend(() => {
      const [operator, argument] = Object.entries(asObject(raw))[0] ?? [];
      const operands = () => asList(argument).map((operand) => this.evaluate(operand));
      switch (operator) {
        case 'Condition': return this.named(this.stack.resolve(argument));
        case 'Fn::Equals': return this.equals(asList(argument));
        case 'Fn::And': return allOf(operands());
        case 'Fn::Or': return anyOf(operands());
        case 'Fn::Not': return not(operands()[0] ?? this.undecided());
        default: return this.undecided();
      }
    });
  }

  private equals([first, second]: Json[]): Condition {
    const [left, right] = [asText(this.stack.resolve(first)), asText(this.stack.resolve(second))];
    if (left === undefined || right === undefined) return this.undecided();
    if (left === right || (isKnown(left) && isKnown(right))) return left === right;
    if (isKnown(left) || isKnown(right)) return isKnown(right) ? { subject: left, literal: right } : { subject: right, literal: left };
    return { subject: JSON.stringify([left, right].sort()), literal: 'equal' };
  }

  private undecided(): Condition {
    return { subject: this.stack.references.fresh({ label: 'condition' }), literal: 'true' };
  }
}
