import { quotaById } from './catalogue';
import { formatNumber } from '../util/format';
import { InputError } from '../util/input-error';

/** A quota, and where a setting for it applies. */
export interface QuotaSelector {
  /** The quota's id, as `cdk-quota-guard quotas` lists it. */
  readonly id: string;

  /**
   * The account that the setting is for.
   *
   * @default - every account
   */
  readonly account?: string;

  /**
   * The Region that the setting is for.
   *
   * @default - every Region
   */
  readonly region?: string;
}

/** A quota whose value differs from AWS's default. */
export interface QuotaOverride extends QuotaSelector {
  /** The value in force, in the catalogue's unit: times in seconds, sizes in bytes. */
  readonly value: number;
}

/** A part of a quota that callers outside the app use, such as BI tools. */
export interface ReservedShare extends QuotaSelector {
  /** The part that the app must leave free, from 0 up to but not including 1. */
  readonly share: number;
}

export function validateLocation({ account, region }: { account?: string; region?: string }): void {
  if (account !== undefined && !/^\d{12}$/.test(account)) throw new InputError(`The account must be 12 digits, got '${account}'.`);
  if (region !== undefined && !/^[a-z]{2,4}(-[a-z]+)+-\d+$/.test(region)) {
    throw new InputError(`The Region must be a name such as eu-west-1, got '${region}'.`);
  }
}

export function validateOverride(override: QuotaOverride): void {
  const { id, value } = override;
  const { adjustable, unit, minimum, maximum, regions, value: fallback } = quotaById(id);
  const amount = (n: number) => `${formatNumber(n)} ${unit}`;
  validateLocation(override);
  if (!Number.isFinite(value) || value <= 0) throw new InputError(`The quota ${id} must be a number above 0, got ${value}.`);
  const highestDefault = Math.max(fallback, ...Object.values(regions ?? {}));
  if (!adjustable && value > highestDefault) throw new InputError(`The quota ${id} is fixed at ${amount(highestDefault)}; AWS does not raise it.`);
  if (maximum !== undefined && value > maximum) throw new InputError(`AWS raises the quota ${id} to ${amount(maximum)} at most, got ${value}.`);
  if (minimum !== undefined && value < minimum) throw new InputError(`AWS lowers the quota ${id} to ${amount(minimum)} at least, got ${value}.`);
}

export function validateShare(reserved: ReservedShare): void {
  quotaById(reserved.id);
  validateLocation(reserved);
  if (!(reserved.share >= 0 && reserved.share < 1)) {
    throw new InputError(`The reserved share of ${reserved.id} must be at least 0 and below 1, got ${reserved.share}.`);
  }
}
