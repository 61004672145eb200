import { getOrCreate, sumOf } from '../util/collections';

/** A decided condition, or a formula over comparisons that only deployment decides. */
export type Condition = boolean | Comparison | Formula;

interface Comparison {
  /** Partly known text. Comparisons of one subject with different literals exclude each other. */
  readonly subject: string;
  readonly literal: string;
}

interface Formula {
  readonly operator: 'and' | 'not';
  readonly operands: readonly Condition[];
  readonly depth: number;
}

export interface Range {
  readonly min: number;
  readonly max: number;
}

/** Past this much work, a count is taken as anything from its certain part to its total. */
const MAX_EVALUATIONS = 100_000;

export function depthOf(condition: Condition): number {
  return typeof condition === 'object' && 'depth' in condition ? condition.depth : 0;
}

export function not(condition: Condition): Condition {
  return typeof condition === 'boolean' ? !condition : { operator: 'not', operands: [condition], depth: depthOf(condition) + 1 };
}

export function allOf(conditions: readonly Condition[]): Condition {
  if (conditions.includes(false)) return false;
  const operands = conditions.filter((condition) => condition !== true);
  if (operands.length <= 1) return operands[0] ?? true;
  return { operator: 'and', operands, depth: operands.reduce((deepest, operand) => Math.max(deepest, depthOf(operand)), 0) + 1 };
}

export function anyOf(conditions: readonly Condition[]): Condition {
  return conditions.length === 1 ? conditions[0] : not(allOf(conditions.map(not)));
}

/** Whether `consequence` is sure to hold wherever `premise` does. */
export function implies(premise: Condition, consequence: Condition): boolean {
  return consequence === true || premise === consequence || countHolding([allOf([premise, not(consequence)])]).max === 0;
}

/** The fewest and the most of `conditions` that can hold at once. */
export function countHolding(conditions: readonly Condition[]): Range {
  const certain = sumOf(conditions, (condition) => (condition === true ? 1 : 0));
  const open = conditions.filter((condition) => typeof condition !== 'boolean');
  if (open.length === 0) return { min: certain, max: certain };

  const { literals, size } = comparisonsIn(open);
  let scenarios = [new Map<string, string | undefined>()];
  for (const [subject, values] of literals) {
    if (scenarios.length * (values.size + 1) * size > MAX_EVALUATIONS) return { min: certain, max: certain + open.length };
    scenarios = scenarios.flatMap((scenario) => [...values, undefined].map((value) => new Map(scenario).set(subject, value)));
  }
  const counts = scenarios.map((scenario) => {
    const results = new Map<Condition, boolean>();
    return certain + sumOf(open, (condition) => (holds(condition, scenario, results) ? 1 : 0));
  });
  return { min: counts.reduce((a, b) => Math.min(a, b)), max: counts.reduce((a, b) => Math.max(a, b)) };
}

function comparisonsIn(conditions: readonly Condition[]): { literals: Map<string, Set<string>>; size: number } {
  const literals = new Map<string, Set<string>>();
  const seen = new Set(conditions);
  let size = conditions.length;
  for (const condition of seen) {
    if (typeof condition === 'boolean') continue;
    if ('subject' in condition) {
      getOrCreate(literals, condition.subject, () => new Set()).add(condition.literal);
    } else {
      condition.operands.forEach((operand) => seen.add(operand));
      size += condition.operands.length;
    }
  }
  return { literals, size };
}

function holds(condition: Condition, scenario: Map<string, string | undefined>, results: Map<Condition, boolean>): boolean {
  if (typeof condition === 'boolean') return condition;
  if ('subject' in condition) return scenario.get(condition.subject) === condition.literal;
  return getOrCreate(results, condition, () =>
    condition.operands.every((operand) => holds(operand, scenario, results)) === (condition.operator === 'and'));
}
