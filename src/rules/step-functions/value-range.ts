import { logDestinationViolations } from './log-destinations';
import { Analysis } from '../../budget/analysis';
import { isKnown, knownPart } from '../../template/references';
import { formatNumber } from '../../util/format';
import { asNumber, Json } from '../../util/json';
import { evaluate, withSampleUuids } from '../../workflow/facts/evaluate';
import { Machine } from '../../workflow/facts/machine';
import { Visit } from '../../workflow/facts/plan';
import { textAt } from '../../workflow/facts/queries';
import { lengthOf } from '../../workflow/facts/values';
import { Expression } from '../../workflow/graph/expression';
import { State } from '../../workflow/graph/states';
import { ifReached, visitsOf } from '../followed';
import { Rule, Violation } from '../rule';
import { STEP_FUNCTIONS_QUOTAS_PAGE } from '../sources';

/** The least value, and the most or the quota that gives it. */
type Range = readonly [least: number | string, most: number | string];

const RANGE_ITEMS = 'The number of items of States.ArrayRange';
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
  [RANGE_ITEMS]: [0, 'sfn.array-range-items'],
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
  check: (analysis) => [...analysis.machines.flatMap((machine) => outOfRange(machine, analysis)), ...logDestinationViolations(analysis)],
};

function outOfRange(machine: Machine, analysis: Analysis): Violation[] {
  const violations: Violation[] = [];
  const withLongRange = new Set<State>();
  const checkOf = (state: State, visit?: Visit): Check => (setting, value, isLowerBound) => {
    const fault = faultOf(machine, setting, asNumber(value), isLowerBound);
    const violation = fault && ifReached({ resource: machine.resource, state: state.name, ...fault }, visit, analysis);
    if (violation) violations.push(violation);
    if (violation && setting === RANGE_ITEMS) withLongRange.add(state);
  };
  for (const state of machine.states) checkState(state, machine, checkOf(state));
  for (const visit of visitsOf(machine, analysis)) {
    if (visit.longestRange > 0 && !withLongRange.has(visit.state)) checkOf(visit.state, visit)(RANGE_ITEMS, visit.longestRange);
  }
  return violations;
}

function faultOf({ limits }: Machine, setting: keyof typeof RANGES, number: number | undefined, isLowerBound?: boolean) {
  if (number === undefined) return undefined;
  const [least, most] = RANGES[setting].map((end: Range[number]) => (typeof end === 'string' ? limits.get(end).high : end));
  if ((number >= least || isLowerBound) && number <= most) return undefined;
  const range = most === Infinity ? `${least} or more` : `${least} to ${formatNumber(most)}`;
  return { message: `${setting} is ${isLowerBound ? 'at least ' : ''}${number}; AWS accepts ${range}.`, fix: `Keep it within ${range}.` };
}

function checkState(state: State, { references, queries }: Machine, check: Check): void {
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

  /** Gives how deep the intrinsic functions in it nest. */
  const checkCalls = (expression: Expression): number => {
    const { args, value: name, op } = expression;
    const depth = args.reduce((most, arg) => Math.max(most, checkCalls(arg)), 0);
    if (op === 'literal' || typeof name !== 'string') return depth;
    if (name === 'States.ArrayRange') check(RANGE_ITEMS, lengthOf(evaluate(expression, { references }))?.min);
    const input = /^States\.(Base64|Hash)/.test(name) ? written(args[0]) : undefined;
    if (typeof input === 'string') check('The length of the text to encode or hash', knownPart(input).length);
    return depth + 1;
  };
  if (!state.jsonata) payloads.forEach(({ expression }) => check('The depth of intrinsic functions', checkCalls(expression) || undefined));
}
