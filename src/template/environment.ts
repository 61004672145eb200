import { StackGroup, StackSource } from './source';
import { getOrCreate } from '../util/collections';

/** The stacks whose use of a quota adds up. Compared by identity. */
export interface Environment {
  readonly id: number;
  readonly account?: string;
  readonly region?: string;
  /** Such as `111122223333/eu-west-1`. */
  readonly label: string;
  /** The same for quotas that span all Regions. Absent on such an environment itself. */
  readonly wholeAccount?: Environment;
}

export class Environments {
  private readonly byGroup = new Map<StackGroup | undefined, Map<string, Environment>>();
  private count = 0;

  public of({ account, region, group }: StackSource): Environment {
    const wholeAccount = this.find(account ?? 'unknown account', account ? undefined : group, { account });
    const label = `${account ?? 'unknown account'}/${region ?? 'unknown Region'}`;
    return this.find(label, account && region ? undefined : group, { account, region, wholeAccount });
  }

  private find(label: string, group: StackGroup | undefined, details: Partial<Environment>): Environment {
    return getOrCreate(getOrCreate(this.byGroup, group, () => new Map()), label, () => ({
      id: this.count++, label: group?.name ? `${label} (${group.name})` : label, ...details,
    }));
  }
}

export function isKnownEnvironment({ account, region }: Environment): boolean {
  return account !== undefined && region !== undefined;
}

/** " in 111122223333/eu-west-1", or nothing where neither is known. */
export function whereIn({ account, region, label }: Environment): string {
  return account === undefined && region === undefined ? '' : ` in ${label}`;
}
