import { Contributor, Gauge } from './gauge';
import { Load } from './loads';
import { Starter } from './sources/sources';
import { Resource } from '../template/resource';
import { Visit } from '../workflow/facts/plan';
import { Scenario, Workflow } from '../workflow/measures/workflow';

/** What all the executions and callers of an account and Region use together of one quota or cap. It is never certain. */
export interface Demand extends Gauge {
  /** Biggest first. */
  readonly contributors: readonly Share[];
  /** Set where the limit is that of a service which workflows call. `resource` is absent where it is the account's. */
  readonly target?: { readonly resource?: Resource };
  /** The minute of the UTC day at which schedules make the peak. */
  readonly at?: number;
  /** The most that the account has seen, where that is more than the estimate. */
  readonly observed?: { readonly until: string };
  /** What it would be after a change. */
  revised(change: Change): Demand | undefined;
}

export interface Change {
  readonly scenario: Scenario;
  /** Contributors that are left out. */
  readonly excused?: ReadonlySet<Resource>;
}

export interface Share extends Contributor {
  readonly workflow?: Workflow;
  /** The outermost Maps behind it. */
  readonly maps: readonly Visit[];
  /** How many of its executions overlap. */
  readonly executions: number;
  /** For what is held at once. */
  readonly load?: Load;
}

export function isDemand(gauge: Gauge): gauge is Demand {
  return gauge.subject.kind === 'demand' || gauge.subject.kind === 'burst';
}

export function biggestFirst(shares: readonly Share[]): Share[] {
  return [...shares].sort((a, b) => (a.used === b.used ? 0 : b.used - a.used));
}

/** The contributors whose load nothing bounds. */
export function unboundedIn({ contributors }: Demand): Share[] {
  return contributors.filter(({ load }) => load?.unbounded);
}

/** Those, and the ones that only an observed figure bounds. */
export function mayBurstIn({ contributors }: Demand): Share[] {
  return contributors.filter(burstStartersOf);
}

/** The starters of a share that the templates do not bound. */
export function burstStartersOf({ load }: Share): readonly Starter[] | undefined {
  return load?.unbounded ?? load?.observedOnly;
}

/** Whether it has a part in the peak, with calls that nothing retries. */
export function failsIfRefused({ used, load }: Share): boolean {
  return used > 0 && (load?.held?.exposed ?? 0) > 0;
}
