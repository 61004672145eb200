import { Limit, Limits } from '../quotas/limits';
import { Environment } from '../template/environment';
import { Resource } from '../template/resource';

export type LimitsIn = (environment: Environment) => Limits;

/** How full one quota is, for one resource or for one account and Region. Rules and the headroom table read these. */
export interface Gauge {
  readonly limit: Limit;
  readonly environment: Environment;
  /** The resource that a finding is reported on. */
  readonly resource: Resource;
  readonly state?: string;
  /** What is used for certain. Only this can cause an error. */
  readonly certain: number;
  /** What may be used; `Infinity` where it has no bound. */
  readonly used: number;
  /** The resources whose use adds up. Absent where the quota is the one resource's own. */
  readonly contributors?: readonly Contributor[];
  /** What a snapshot lists beside the contributors. */
  readonly existing?: number;
  /** For a count per resource: what holds the counted ones. */
  holder?(): string;
  /** The start of a finding's sentence: "The workgroup has 51 tags". */
  describe(amount: string): string;
}

export interface Contributor {
  readonly resource: Resource;
  readonly used: number;
}

export function isOver({ certain, limit }: Gauge): boolean {
  return certain > limit.high;
}

export function mayBeOver(gauge: Gauge): boolean {
  return !isOver(gauge) && gauge.used > gauge.limit.low;
}
