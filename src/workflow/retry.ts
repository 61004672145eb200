import { isKnown, isReference, References } from '../template/references';
import { asObject, Json } from '../util/json';

export interface Retrier {
  readonly errors: readonly Json[];
  /** `Infinity` where only deployment decides. */
  readonly mostAttempts: number;
}

/** What a state's retriers add up to. `likely` leaves out rare faults, and takes parameters at their defaults. */
export interface Retries {
  readonly retriers: readonly Retrier[];
  readonly likely: number;
  readonly most: number;
  /** Seconds of back-off. */
  readonly likelyDelay: number;
  readonly mostDelay: number;
}

export const NO_RETRIES: Retries = { retriers: [], likely: 0, most: 0, likelyDelay: 0, mostDelay: 0 };
/** Faults of the Lambda service itself, which the CDK retries on every invocation. They are too rare to warn about. */
const LAMBDA_FAULTS = new Set<Json>(['Service', 'AWSLambda', 'SdkClient', 'ClientExecutionTimeout'].map((name) => `Lambda.${name}Exception`));

export function retriesOf(raw: Json, references: References): Retries {
  if (!Array.isArray(raw)) return NO_RETRIES;
  const total = { retriers: NO_RETRIES.retriers, likely: 0, most: 0, likelyDelay: 0, mostDelay: 0 };
  total.retriers = raw.map((retrier) => {
    if (isReference(retrier)) {
      // A whole retrier may stand under a condition, and then may retry anything any number of times.
      total.most = total.mostDelay = Infinity;
      return { errors: [retrier], mostAttempts: Infinity };
    }
    const { MaxAttempts, IntervalSeconds, BackoffRate, MaxDelaySeconds } = asObject(retrier);
    const errors = errorsOf(retrier);
    const attempts = Math.floor(setting(MaxAttempts, 3, references));
    const mostAttempts = isReference(MaxAttempts) ? Infinity : attempts;
    const delay = backOff(attempts, setting(IntervalSeconds, 1, references), setting(BackoffRate, 2, references), setting(MaxDelaySeconds, Infinity, references));
    const mayTakeLonger = mostAttempts === Infinity || isReference(IntervalSeconds) || isReference(BackoffRate) || isReference(MaxDelaySeconds);
    total.most += mostAttempts;
    total.mostDelay += mayTakeLonger ? Infinity : delay;
    if (!errors.every(isLambdaFault)) {
      total.likely += attempts;
      total.likelyDelay += delay;
    }
    return { errors, mostAttempts };
  });
  return total;
}

function setting(value: Json | undefined, fallback: number, references: References): number {
  if (value === undefined) return fallback;
  const number = references.assumedNumber(value) ?? fallback;
  return number > 0 ? number : 0;
}

function isLambdaFault(error: Json): boolean {
  return LAMBDA_FAULTS.has(error);
}

/** A geometric series that flattens at `cap`, summed in closed form: there may be 99,999,999 attempts. */
function backOff(attempts: number, interval: number, rate: number, cap: number): number {
  if (attempts === 0 || interval === 0) return 0;
  if (rate <= 1 || interval >= cap) return attempts * Math.min(interval, cap);
  const growing = cap === Infinity ? attempts : Math.min(attempts, Math.ceil(Math.log(cap / interval) / Math.log(rate)));
  return interval * (rate ** growing - 1) / (rate - 1) + (growing < attempts ? (attempts - growing) * cap : 0);
}

export function mayMatch(errors: readonly Json[], error: string): boolean {
  return errors.some((one) => one === error || one === 'States.ALL' || one === 'States.TaskFailed' || (typeof one === 'string' && !isKnown(one)));
}

export function errorsOf(clause: Json): Json[] {
  const errors = asObject(clause).ErrorEquals;
  return Array.isArray(errors) ? errors : isReference(errors) ? [errors] : [];
}
