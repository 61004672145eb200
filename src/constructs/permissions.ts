// What running a query takes, as data, so that a grant and a task's policy are made from one list.
import { Stack } from 'aws-cdk-lib';
import type * as athena from 'aws-cdk-lib/aws-athena';
import * as kms from 'aws-cdk-lib/aws-kms';
import type * as s3 from 'aws-cdk-lib/aws-s3';

export interface Permission {
  readonly actions: string[];
  readonly resources: string[];
  readonly conditions?: Record<string, Record<string, unknown>>;
  /** The resource whose own policy must admit a principal from another account. */
  readonly bucket?: s3.IBucket;
  readonly key?: kms.IKey;
  /** Why the resources hold a wildcard. */
  readonly wildcard?: string;
}

/** Where data lies. The ARNs stand alone where the constructs behind them are not known. */
export interface Storage {
  readonly bucket?: s3.IBucket;
  readonly bucketArn?: string;
  readonly prefix?: string;
  readonly key?: kms.IKey;
  readonly keyArn?: string;
}

/** Each level includes those before it. */
export const ACCESS_LEVELS = ['read', 'write', 'delete'] as const;
export type Access = typeof ACCESS_LEVELS[number];

export const RUN_ACTIONS = ['StartQueryExecution', 'StopQueryExecution', 'GetQueryExecution', 'BatchGetQueryExecution', 'GetWorkGroup'];

/** The actions of a service that a level of access allows, given those that each level adds. */
export function actionsFor(access: Access, service: string, added: Partial<Record<Access, string[]>>): string[] {
  return ACCESS_LEVELS.slice(0, ACCESS_LEVELS.indexOf(access) + 1).flatMap((level) => added[level] ?? []).map((action) => `${service}:${action}`);
}

/** A prefix as a folder: empty, or ending in one slash. */
export function folderOf(prefix = ''): string {
  const trimmed = prefix.replace(/^\/+|\/+$/g, '');
  return trimmed && `${trimmed}/`;
}

export function arnBeside(workGroup: athena.IWorkGroupRef, service: string, resource: string, resourceName?: string, owner?: string): string {
  const { account, region } = workGroup.env;
  return Stack.of(workGroup).formatArn({ service, resource, resourceName, account: owner ?? account, region });
}

export function onWorkGroup(workGroup: athena.IWorkGroupRef, actions: string[]): Permission {
  return { actions: actions.map((action) => `athena:${action}`), resources: [arnBeside(workGroup, 'athena', 'workgroup', workGroup.workGroupRef.workGroupName)] };
}

export function onStorage(storage: Storage, access: Access, wildcard: string): Permission[] {
  const { bucket, bucketArn = bucket?.bucketArn, prefix } = storage;
  const onBucket: Permission[] = !bucketArn ? [] : [
    { bucket, resources: [bucketArn], actions: actionsFor(access, 's3', { read: ['GetBucketLocation', 'ListBucket'], write: ['ListBucketMultipartUploads'] }) },
    {
      bucket,
      wildcard,
      // A bucket's own grants take a folder as `orders/*`.
      resources: [`${bucketArn}/${folderOf(prefix?.replace(/\/\*$/, ''))}*`],
      actions: actionsFor(access, 's3', { read: ['GetObject'], write: ['PutObject', 'AbortMultipartUpload', 'ListMultipartUploadParts'], delete: ['DeleteObject'] }),
    },
  ];
  return [...onBucket, ...onKey(storage, actionsFor(access, 'kms', { read: ['Decrypt'], write: ['GenerateDataKey'] }))];
}

/** KMS authorizes on the key, so a policy on the ARN of an alias would allow nothing. */
export function onKey({ key, keyArn = key?.keyArn }: Storage, actions: string[]): Permission[] {
  if (!keyArn) return [];
  if (key instanceof kms.Alias) return onKey({ key: key.aliasTargetKey }, actions);
  const [, account, alias] = /^(.*):(alias\/.+)$/.exec(keyArn) ?? [];
  if (!alias) return [{ key, actions, resources: [keyArn] }];
  return [{
    actions,
    resources: [`${account}:key/*`],
    conditions: { 'ForAnyValue:StringEquals': { 'kms:ResourceAliases': alias } },
    wildcard: 'Only the alias of the key is known, and a condition holds the grant to it.',
  }];
}
