/**
 * What `sync` found in accounts. Users commit this format, so every later release must open it.
 * `null` always means that the call was denied or failed: unknown, never zero.
 */
export interface Snapshot {
  readonly version: 1;
  readonly accounts: Record<string, AccountSnapshot>;
}

export interface AccountSnapshot {
  /** When the account-wide parts were read, in ISO 8601. */
  readonly syncedAt: string;
  /** Applied values of the quotas that span the account, by quota id, in the catalogue's units. */
  readonly quotas: Record<string, number> | null;
  readonly buckets: string[] | null;
  readonly regions: Record<string, RegionSnapshot>;
}

export interface RegionSnapshot {
  readonly syncedAt: string;
  /** Applied values by quota id, in the catalogue's units. A quota that is absent is taken at its default. */
  readonly quotas: Record<string, number> | null;
  readonly workGroups: Record<string, { readonly preparedStatements: string[] | null }> | null;
  readonly stateMachines: Record<string, { readonly versions: number | null; readonly aliases: string[] | null }> | null;
  readonly activities: string[] | null;
  readonly glueDatabases: string[] | null;
  /**
   * What each CloudFormation stack has deployed of the counted types, by root stack name and then logical id.
   * The value is the resource's name: for a version its number, for an alias the alias name.
   * A resource of a nested stack is listed under its root as `NestedStackLogicalId/LogicalId`.
   * A stack with none of those types is left out.
   */
  readonly stacks: Record<string, Record<string, string> | null> | null;
}
