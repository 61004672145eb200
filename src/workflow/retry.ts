import type { State } from './graph';
import type { Run } from './measure';
import { isKnown, isReference, References } from '../template/references';
import { sumOf } from '../util/collections';
import { asObject, Json } from '../util/json';

export interface Retrier {
  readonly raw: Json;
  readonly errors: readonly Json[];
  /** With parameters at their defaults. */
  readonly attempts: number;
  /** `Infinity` where only deployment decides. */
  readonly mostAttempts: number;
  /** Whether it is for faults that are too rare to warn about. */
  readonly rare: boolean;
}

/** Faults of the Lambda service itself, which the CDK retries on every invocation. */
const LAMBDA_FAULTS = new Set<Json>(['Service', 'AWSLambda', 'SdkClient', 'ClientExecutionTimeout'].map((name) => `Lambda.${name}Exception`));

export function retrierOf(raw: Json, references: References): Retrier {
  // A whole retrier may stand under a condition, and then may retry anything any number of times.
  if (isReference(raw)) return { raw, errors: [raw], attempts: 0, mostAttempts: Infinity, rare: false };
  const { MaxAttempts } = asObject(raw);
  const errors = errorsOf(raw);
  const attempts = Math.floor(setting(MaxAttempts, 3, references));
  return { raw, errors, attempts, mostAttempts: isReference(MaxAttempts) ? Infinity : attempts, rare: errors.every(isLambdaFault) };
}

/** How often a state is tried again. `worst` leaves out rare faults, and takes parameters at their defaults. */
export function retryCount({ retriers }: State, run: Run): number {
  if (retriers.length === 0 || run === 'min' || run === 'plain') return 0;
  return sumOf(retriers, (retrier) => (run === 'max' ? retrier.mostAttempts : retrier.rare ? 0 : retrier.attempts));
}

/** The seconds of back-off before those retries. */
export function retryDelay({ retriers }: State, run: Run, references: References): number {
  return sumOf(retriers, ({ raw, attempts, mostAttempts, rare }) => {
    if (run !== 'max' && rare) return 0;
    const { IntervalSeconds, BackoffRate, MaxDelaySeconds } = asObject(raw);
    if (run === 'max' && (mostAttempts === Infinity || [IntervalSeconds, BackoffRate, MaxDelaySeconds].some(isReference))) return Infinity;
    const cap = setting(MaxDelaySeconds, Infinity, references);
    return backOff(attempts, setting(IntervalSeconds, 1, references), setting(BackoffRate, 2, references), cap);
  });
}

function setting(value: Json | undefined, fallback: number, references: References): number {
  return value === undefined ? fallback : Math.max(references.assumedNumber(value) ?? fallback, 0);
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
