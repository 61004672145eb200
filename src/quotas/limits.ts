import { burstQuotaId, defaultIn, quotaById } from './catalogue';
import { QuotaOverride, QuotaSelector, ReservedShare } from './overrides';
import { Quota, QuotaScope } from './quota';
import { Snapshot } from './snapshot';
import { getOrCreate, maxBy } from '../util/collections';

/** A quota as it is in force in one account and Region. */
export interface Limit {
  readonly quota: Quota;
  /** The most that the app may be allowed. Errors use it. */
  readonly high: number;
  /** The least that the app may be allowed. Warnings use it. It differs from `high` only in an unknown environment. */
  readonly low: number;
  readonly origin: 'default' | 'override' | 'snapshot';
  /** The day of the snapshot. */
  readonly date?: string;
  /** The share kept for outside callers, which `high` and `low` already leave out. */
  readonly reservedShare: number;
  readonly region?: string;
}

export interface TokenBucket {
  readonly size: number;
  readonly refill: number;
}

export interface LimitSources {
  readonly quotas?: readonly QuotaOverride[];
  readonly reservedShares?: readonly ReservedShare[];
  readonly snapshot?: Snapshot;
}

type Value = Pick<Limit, 'high' | 'low' | 'origin' | 'date'>;

/** The quotas in force in one account and Region, either of which may be unknown. */
export class Limits {
  private readonly cache = new Map<string, Limit>();
  private readonly buckets = new Map<string, TokenBucket>();

  constructor(private readonly sources: LimitSources, private readonly account?: string, private readonly region?: string) {}

  public get(id: string): Limit {
    return this.cache.get(id) ?? getOrCreate(this.cache, id, () => {
      const quota = quotaById(id);
      const value = this.valueOf(quota);
      const reservedShare = this.mostSpecific(this.sources.reservedShares, id)?.share ?? 0;
      const left = (whole: number) => {
        const part = Number((whole * (1 - reservedShare)).toFixed(6));
        return quota.unit === 'per second' ? part : Math.floor(part);
      };
      return { quota, high: left(value.high), low: left(value.low), origin: value.origin, date: value.date, reservedShare, region: this.region };
    });
  }

  /** The smallest token bucket that may be in force behind a rate quota. */
  public bucket(rateId: string): TokenBucket {
    return this.buckets.get(rateId) ?? getOrCreate(this.buckets, rateId, () => this.bucketOf(rateId));
  }

  private bucketOf(rateId: string): TokenBucket {
    const rate = this.get(rateId);
    const burst = this.get(burstQuotaId(rateId));
    // Athena's bursts cannot be set: each is a fixed multiple of the rate.
    const follows = rate.quota.adjustable && !burst.quota.adjustable;
    return { refill: rate.low, size: follows ? burst.low * rate.low / this.defaultOf(rate.quota).low : burst.low };
  }

  private valueOf(quota: Quota): Value {
    const override = this.mostSpecific(this.sources.quotas, quota.id);
    const value: Value = override ? { high: override.value, low: override.value, origin: 'override' } : this.appliedOf(quota) ?? this.defaultOf(quota);
    // A stack with no environment may yet be deployed where the quota was raised.
    const elsewhere = (this.sources.quotas ?? []).filter((other) => other.id === quota.id && this.mayApply(other) && !this.applies(other));
    return { ...value, high: Math.max(value.high, ...elsewhere.map((other) => other.value)) };
  }

  private appliedOf(quota: Quota): Value | undefined {
    const account = this.sources.snapshot?.accounts[this.account ?? ''];
    const part = quota.scope === QuotaScope.ACCOUNT ? account : account?.regions[this.region ?? ''];
    const value = part?.quotas?.[quota.id];
    return value === undefined ? undefined : { high: value, low: value, origin: 'snapshot', date: part?.syncedAt.slice(0, 10) };
  }

  private defaultOf(quota: Quota): Value {
    const values = this.region ? [defaultIn(quota, this.region)] : [quota.value, ...Object.values(quota.regions ?? {})];
    return { high: Math.max(...values), low: Math.min(...values), origin: 'default' };
  }

  /** Among equally specific settings the last wins, so that the command line overrules the app. */
  private mostSpecific<T extends QuotaSelector>(settings: readonly T[] = [], id: string): T | undefined {
    const matching = settings.filter((setting) => setting.id === id && this.applies(setting)).reverse();
    return maxBy(matching, ({ account, region }) => (account ? 2 : 0) + (region ? 1 : 0));
  }

  private applies({ id, account, region }: QuotaSelector): boolean {
    return (!account || account === this.account) && (!region || region === this.region || quotaById(id).scope === QuotaScope.ACCOUNT);
  }

  private mayApply({ account, region }: QuotaSelector): boolean {
    return (!account || !this.account || account === this.account) && (!region || !this.region || region === this.region);
  }
}
