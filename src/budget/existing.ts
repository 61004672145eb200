import { AccountSnapshot, RegionSnapshot, Snapshot } from '../quotas/snapshot';
import { Environment } from '../template/environment';
import { isKnown } from '../template/references';
import { Resource } from '../template/resource';

/** Whether deploying a resource adds to what a snapshot lists. */
export type Standing = 'deployed' | 'new' | 'unknown';

export function own<T>(record: Record<string, T> | null | undefined, key: string | undefined): T | undefined {
  return record && key !== undefined && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** What a snapshot says already exists. */
export class Existing {
  constructor(private readonly snapshot: Snapshot | undefined) {}

  public account({ account }: Environment): AccountSnapshot | undefined {
    return own(this.snapshot?.accounts, account);
  }

  public region(environment: Environment): RegionSnapshot | undefined {
    return own(this.account(environment)?.regions, environment.region);
  }

  /** The name under which a resource's stack has deployed it: `undefined` if it has not, `null` if the snapshot cannot say. */
  public deployedName(resource: Resource): string | null | undefined {
    const stacks = this.region(resource.environment)?.stacks;
    const { stackName } = resource.stack.root;
    const stack = own(stacks, stackName);
    return !stacks || stackName === undefined || stack === null ? null : own(stack, resource.logicalPath);
  }

  /** The name that a resource has in the account, whether chosen or generated. `null` and `undefined` are as for `deployedName`. */
  public nameOf(resource: Resource): string | null | undefined {
    const { name } = resource;
    return name !== undefined && isKnown(name) ? name : this.deployedName(resource);
  }

  public standing(resource: Resource, names: ReadonlySet<string>): Standing {
    const name = this.nameOf(resource);
    if (name === null) return names.size > 0 ? 'unknown' : 'new';
    return name !== undefined && names.has(name) ? 'deployed' : 'new';
  }
}
