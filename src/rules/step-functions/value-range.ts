import { logDestinationViolations } from './log-destinations';
import { isKnown, knownPart } from '../../template/references';
import { groupBy, maxBy, NONE } from '../../util/collections';
import { formatNumber } from '../../util/format';
import { asNumber, Json } from '../../util/json';
import { evaluate, withSampleUuids } from '../../workflow/facts/evaluate';
import { Machine } from '../../workflow/facts/machine';
import { Step, Visit } from '../../workflow/facts/plan';
import { textAt } from '../../workflow/facts/queries';
import { lengthOf } from '../../workflow/facts/values';
import { Expression } from '../../workflow/graph/expression';
import { State } from '../../workflow/graph/states';
import { Workflow } from '../../workflow/measures/workflow';
import { Rule, Violation } from '../rule';
import { STEP_FUNCTIONS_QUOTAS_PAGE } from '../sources';

/** The least value, and the most or the quota that gives it. */
type Range = readonly [least: number | string, most: number | string];

const RANGES = {
  'TimeoutSeconds': [1, 'sfn.state-timeout-seconds'],
  'HeartbeatSeconds': [1, 'sfn.state-timeout-seconds'],
  'Seconds': [0, 'sfn.wait-seconds'],
  'MaxAttempts': [0, 'sfn.retry-attempts'],
  'IntervalSeconds': [0, 'sfn.retry-interval'],
  'BackoffRate': [1, Infinity],
  'MaxDelaySeconds': [1, 'sfn.retry-max-delay'],
  'MaxConcurrency': [0, Infinity],
  'ToleratedFailurePercentage': [0, 100],
  'ToleratedFailureCount': [0, Infinity],
  'The length of ClientRequestToken': ['athena.minimum-request-token-length', 'athena.request-token-length'],
  'The number of items of States.ArrayRange': [0, 'sfn.array-range-items'],
  'The depth of intrinsic functions': [0, 'sfn.intrinsics-per-field'],
  'The length of the text to encode or hash': [0, 'sfn.intrinsic-input-length'],
} as const satisfies Record<string, Range>;

const RETRY_SETTINGS = ['MaxAttempts', 'IntervalSeconds', 'BackoffRate', 'MaxDelaySeconds'] as const;

type Check = (setting: keyof typeof RANGES, value: Json | undefined, isLowerBound?: boolean) => void;

export const valueRange: Rule = {
  id: 'value-range',
  severity: 'error',
  summary: 'A literal in a definition is outside the range that AWS accepts',
  explanation: "Checks the timeouts, waits, retriers and Map settings of states, the size of `States.ArrayRange`, the text given to `States.Base64Encode`, `States.Base64Decode` and `States.Hash`, how deep intrinsic functions nest, the length of a query's `ClientRequestToken`, and that logging has exactly one destination.",
  source: STEP_FUNCTIONS_QUOTAS_PAGE,
  quotas: [...new Set(Object.values(RANGES).flat().filter((end) => typeof end === 'string'))],
  check: (analysis) => [
    ...analysis.machines.flatMap((machine) => outOfRange(machine, analysis.workflows.get(machine) ?? NONE)),
    ...logDestinationViolations(analysis),
  ],
};

function outOfRange(machine: Machine, workflows: readonly Workflow[]): Violation[] {
  const { resource, limits, states } = machine;
  const violations: Violation[] = [];
  const valueOf = (end: Range[number]) => (typeof end === 'string' ? limits.get(end).high : end);
  const ranging = groupBy(workflows.flatMap(({ facts }) => facts.steps.filter(asksForRange)), ({ state }) => state);
  for (const state of states) {
    const followedRange = maxBy(ranging.get(state) ?? NONE, ({ longestRange }) => longestRange)?.longestRange ?? 0;
    checkState(state, machine, followedRange, (setting, value, isLowerBound) => {
      const number = asNumber(value);
      if (number === undefined) return;
      const least = valueOf(RANGES[setting][0]);
      const most = valueOf(RANGES[setting][1]);
      if ((number >= least || isLowerBound) && number <= most) return;
      const range = most === Infinity ? `${least} or more` : `${least} to ${formatNumber(most)}`;
      violations.push({ resource, state: state.name, message: `${setting} is ${isLowerBound ? 'at least ' : ''}${number}; AWS accepts ${range}.`, fix: `Keep it within ${range}.` });
    });
  }
  return violations;
}

function asksForRange(step: Step): step is Visit {
  return step.kind === 'visit' && step.longestRange > 0;
}

function checkState(state: State, { references, queries }: Machine, followedRange: number, check: Check): void {
  const { task, seconds, heartbeat, retriers, map, payloads } = state;
  const written = (setting: Expression | undefined) => (setting?.op === 'literal' ? setting.value : undefined);
  check(task ? 'TimeoutSeconds' : 'Seconds', written(seconds));
  check('HeartbeatSeconds', written(heartbeat));
  retriers.forEach((retrier) => RETRY_SETTINGS.forEach((setting) => check(setting, retrier.written[setting])));
  if (map) {
    check('MaxConcurrency', written(map.maxConcurrency));
    check('ToleratedFailurePercentage', written(map.toleratedPercentage));
    check('ToleratedFailureCount', written(map.toleratedCount));
  }
  const token = queries.has(state) ? textAt(state.arguments, { references }, 'ClientRequestToken') : undefined;
  const text = token && withSampleUuids(token, references);
  if (text !== undefined) check('The length of ClientRequestToken', knownPart(text).length, !isKnown(text));

  let longestRange = followedRange;
  /** Gives how deep the intrinsic functions in it nest. */
  const checkCalls = (expression: Expression): number => {
    const { args, value: name, op } = expression;
    const depth = args.reduce((most, arg) => Math.max(most, checkCalls(arg)), 0);
    if (op === 'literal' || typeof name !== 'string') return depth;
    if (name === 'States.ArrayRange') longestRange = Math.max(longestRange, lengthOf(evaluate(expression, { references }))?.min ?? 0);
    const input = /^States\.(Base64|Hash)/.test(name) ? written(args[0]) : undefined;
    if (typeof input === 'string') check('The length of the text to encode or hash', knownPart(input).length);
    return depth + 1;
  };
  if (!state.jsonata) payloads.forEach(({ expression }) => check('The depth of intrinsic functions', checkCalls(expression) || undefined));
  check('The number of items of States.ArrayRange', longestRange || undefined);
}
