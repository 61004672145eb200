/** Recognises the counter that ends a loop. Its laps are an estimate, so they cause warnings only. */
import { Component, State } from './graph';
import { Sizes } from './sizes';
import { jsonataOf } from './task';
import { flatMap, NONE } from '../util/collections';
import { asList, asNumber, asObject, asText, stringsIn } from '../util/json';

const COUNTS_ATTEMPTS = /attempt|retr[yi]|tries|iter|index|loop/i;
const COUNTS_SOMETHING = /(?<!ac)count/i;
const JSONATA_COMPARISON = /(\$[\w.]{1,200})\)?\s{0,20}[<>]=?\s{0,20}(\d+|\$[\w.]{1,200})?/g;
const INCREMENT = /States\.MathAdd\(\s{0,20}(\$[\w.]{1,200})(?:\s{0,20},\s{0,20}(-?\d+))?|(\$[\w.]{1,200})\s{0,20}([+-]\s{0,20}\d+)/g;

interface Comparison {
  readonly state: State;
  readonly variable: string;
  readonly bound: number | undefined;
}

/** A Choice in the lap compares a number that the lap adds to, or whose name says that something else does. */
export function counterOf(component: Component, lap: readonly State[], sizes: Sizes): { laps?: number } | undefined {
  const comparisons = flatMap(lap, (state) => (state.type === 'Choice' ? comparisonsIn(state, sizes) : NONE));
  if (comparisons.length === 0) return undefined;

  const updates = lap.flatMap(({ raw }) => [raw.Parameters, raw.ResultSelector, raw.Assign, raw.Output, raw.Choices]).flatMap(stringsIn);
  const steps = new Map(updates.flatMap((text) => [...text.matchAll(INCREMENT)])
    .map((match) => [lastName(match[1] ?? match[3]), asNumber((match[2] ?? match[4])?.replace(/\s/g, ''))]));
  const counter = comparisons.find(({ variable }) => steps.has(lastName(variable)));
  if (!counter) {
    // A count that is compared with 0 is what the loop waits for, such as the jobs that still run.
    const isNamed = comparisons.some(({ variable, bound }) => COUNTS_ATTEMPTS.test(variable) || (COUNTS_SOMETHING.test(variable) && bound !== 0));
    return isNamed ? {} : undefined;
  }
  const start = sizes.atEntry(component, counter.variable, counter.state.jsonata) ?? 0;
  const laps = Math.ceil(((counter.bound ?? NaN) - start) / (steps.get(lastName(counter.variable)) ?? NaN));
  return { laps: laps > 1 && laps < Infinity ? laps : undefined };
}

function lastName(path: string): string {
  return path.replace(/^[^]*[.$]/, '');
}

function comparisonsIn(state: State, sizes: Sizes): Comparison[] {
  const comparisons: Comparison[] = [];
  // The list grows as nested rules are found.
  const rules = asList(state.raw.Choices).slice();
  for (let i = 0; i < rules.length; i++) {
    const rule = asObject(rules[i]);
    const nested = rule.And ?? rule.Or ?? (rule.Not && [rule.Not]);
    if (nested) asList(nested).forEach((inner) => rules.push(inner));

    const operator = Object.keys(rule).find((key) => key.startsWith('Numeric'));
    const condition = operator ? undefined : jsonataOf(rule.Condition);
    if (operator) comparisons.push({ state, variable: asText(rule.Variable) ?? '', bound: sizes.number(state, operator.replace(/Path$/, ''), rule) });
    if (condition === undefined) continue;
    for (const [, variable, bound = ''] of condition.matchAll(JSONATA_COMPARISON)) {
      comparisons.push({ state, variable, bound: asNumber(bound) ?? sizes.number(state, 'bound', { bound: `{% ${bound} %}` }) });
    }
  }
  return comparisons;
}
