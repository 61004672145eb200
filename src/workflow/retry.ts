import { isKnown, isReference, References } from '../template/references';
import { sumOf } from '../util/collections';
import { asList, asObject, at, Json } from '../util/json';

export interface Retrier {
  readonly errors: readonly Json[];
  /** `Infinity` where only deployment decides. */
  readonly mostAttempts: number;
  /** The attempts to expect, with parameters at their defaults. */
  readonly attempts: number;
  /** The seconds of back-off if all of `attempts` are used. */
  readonly delay: number;
  /** Whether a parameter may make `delay` longer. */
  readonly open: boolean;
}

const NONE: readonly Retrier[] = [];
/** Faults of the Lambda service itself, which the CDK retries on every invocation. They are too rare to warn about. */
const LAMBDA_FAULTS = new Set<Json>(['Service', 'AWSLambda', 'SdkClient', 'ClientExecutionTimeout'].map((name) => `Lambda.${name}Exception`));

export function retriersOf(raw: Json | undefined, references: References): readonly Retrier[] {
  if (!Array.isArray(raw)) return NONE;
  return raw.map((retrier) => {
    // A whole retrier may stand under a condition, and then may retry anything any number of times.
    if (isReference(retrier)) return { errors: [retrier], mostAttempts: Infinity, attempts: 0, delay: 0, open: true };
    const { MaxAttempts, IntervalSeconds, BackoffRate, MaxDelaySeconds } = asObject(retrier);
    const setting = (value: Json | undefined, fallback: number) => Math.max(references.assumedNumber(value) ?? fallback, 0);
    const attempts = Math.floor(setting(MaxAttempts, 3));
    return {
      errors: errorsOf(retrier),
      mostAttempts: references.behind(MaxAttempts) ? Infinity : attempts,
      attempts,
      delay: backOff(attempts, setting(IntervalSeconds, 1), setting(BackoffRate, 2), setting(MaxDelaySeconds, Infinity)),
      open: [MaxAttempts, IntervalSeconds, BackoffRate, MaxDelaySeconds].some((value) => references.behind(value)),
    };
  });
}

/** A geometric series that flattens at `cap`, summed in closed form: there may be 99,999,999 attempts. */
function backOff(attempts: number, interval: number, rate: number, cap: number): number {
  if (attempts === 0 || interval === 0) return 0;
  if (rate <= 1 || interval >= cap) return attempts * Math.min(interval, cap);
  const growing = Math.min(attempts, Math.ceil(Math.log(cap / interval) / Math.log(rate)));
  return interval * (rate ** growing - 1) / (rate - 1) + (growing < attempts ? (attempts - growing) * cap : 0);
}

export function isLikely(retrier: Retrier): boolean {
  return !retrier.errors.every((error) => LAMBDA_FAULTS.has(error));
}

export function mayMatch(errors: readonly Json[], error: string): boolean {
  return errors.some((one) => one === error || one === 'States.ALL' || one === 'States.TaskFailed' || (typeof one === 'string' && !isKnown(one)));
}

export function errorsOf(clause: Json): Json[] {
  const errors = at(clause, 'ErrorEquals');
  return isReference(errors) ? [errors] : asList(errors);
}

/** How often a state is tried again if it uses the retries that are likely. */
export function likelyRetries(retriers: readonly Retrier[]): number {
  return sumOf(retriers, (retrier) => (isLikely(retrier) ? retrier.attempts : 0));
}
