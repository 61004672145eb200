import { isKnown, isReference, References } from '../../template/references';
import { asObject, Json } from '../../util/json';

/** Its figures are those of parameters' defaults, where only deployment decides. */
export interface Retrier {
  readonly errors: readonly Json[];
  readonly attempts: number;
  readonly interval: number;
  readonly rate: number;
  readonly maxDelay: number;
  /** The settings that are written as numbers, by their name. */
  readonly written: Readonly<Record<string, Json | undefined>>;
  /** Whether only deployment decides how often or how long it retries. */
  readonly isOpen: boolean;
  /** Whether it is for faults that are too rare to warn about, or is never reached. */
  readonly isRare: boolean;
  /** Whether it is only for calls that are refused, and so take no time. */
  readonly isForRefusals: boolean;
  /** Whether it asks again and again until work is ready, which every run and every item then does. */
  readonly polls: boolean;
}

/** Faults of the Lambda service itself, which the CDK retries on every invocation. */
const LAMBDA_FAULTS = new Set<Json>(['Service', 'AWSLambda', 'SdkClient', 'ClientExecutionTimeout'].map((name) => `Lambda.${name}Exception`));

const REFUSAL = /\.(TooManyRequests|Throttling|ConcurrentRunsExceeded)Exception$/;
/** An error that is neither a service's, whose names have a dot, nor one of throttling. */
const NOT_READY = /^(?!.*(throttl|toomany|limit|busy|unavailable|transient|retr|timeout))[^.]+$/i;
/** Fewer retries, or a steeper back-off with no cap, are for mishaps. */
const FEWEST_POLLS = 10;
const STEADY_RATE = 1.2;

/** Only the first retrier that names an error is used for it. */
export function retriersOf(list: readonly Json[], references: References): Retrier[] {
  const named = new Set<Json>();
  return list.map((raw) => {
    const retrier = retrierOf(raw, references);
    const isHidden = retrier.errors.length > 0 && retrier.errors.every((error) => named.has(error));
    if (!retrier.isOpen) retrier.errors.forEach((error) => named.add(error));
    return isHidden ? { ...retrier, isRare: true, polls: false } : retrier;
  });
}

function retrierOf(raw: Json, references: References): Retrier {
  const { MaxAttempts, IntervalSeconds, BackoffRate, MaxDelaySeconds } = asObject(raw);
  const setting = (value: Json | undefined, fallback: number) => Math.max(references.assumedNumber(value) ?? fallback, 0);
  const errors = errorsOf(raw);
  // A whole retrier may stand under a condition.
  const attempts = isReference(raw) ? 0 : Math.floor(setting(MaxAttempts, 3));
  const isSteady = setting(BackoffRate, 2) <= STEADY_RATE || MaxDelaySeconds !== undefined;
  return {
    errors,
    attempts,
    interval: setting(IntervalSeconds, 1),
    rate: setting(BackoffRate, 2),
    maxDelay: setting(MaxDelaySeconds, Infinity),
    written: { MaxAttempts, IntervalSeconds, BackoffRate, MaxDelaySeconds },
    isOpen: [raw, MaxAttempts, IntervalSeconds, BackoffRate, MaxDelaySeconds].some(isReference),
    isRare: errors.every((error) => LAMBDA_FAULTS.has(error)),
    isForRefusals: errors.every((error) => LAMBDA_FAULTS.has(error) || (typeof error === 'string' && REFUSAL.test(error))),
    polls: attempts >= FEWEST_POLLS && isSteady && errors.length > 0 && errors.every((error) => typeof error === 'string' && isKnown(error) && NOT_READY.test(error)),
  };
}

/** The seconds before the first `attempts` retries: a geometric series that flattens at its cap, in closed form. */
export function backOff({ interval, rate, maxDelay }: Retrier, attempts: number): number {
  if (attempts === 0 || interval === 0) return 0;
  if (rate <= 1 || interval >= maxDelay) return attempts * Math.min(interval, maxDelay);
  const growing = maxDelay === Infinity ? attempts : Math.min(attempts, Math.ceil(Math.log(maxDelay / interval) / Math.log(rate)));
  return interval * (rate ** growing - 1) / (rate - 1) + (growing < attempts ? (attempts - growing) * maxDelay : 0);
}

export function mayMatch(errors: readonly Json[], error: string): boolean {
  return errors.some((one) => one === error || one === 'States.ALL' || one === 'States.TaskFailed' || (typeof one === 'string' && !isKnown(one)));
}

export function errorsOf(clause: Json): Json[] {
  const errors = isReference(clause) ? clause : asObject(clause).ErrorEquals;
  return Array.isArray(errors) ? errors : isReference(errors) ? [errors] : [];
}
