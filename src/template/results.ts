import { isReference } from './references';
import { Resource } from './resource';
import { TYPES } from './types';
import { asBoolean, asText, Json } from '../util/json';

/** Where a workgroup puts query results. */
export interface ResultsSettings {
  /** Perhaps partly known. */
  readonly location?: string;
  /** `undefined` where only deployment decides. */
  readonly managed: boolean | undefined;
  /** Whether the location overrules that of a query. */
  readonly enforced: boolean;
  /** Whether it is certain that the workgroup has no place for results. */
  readonly unset: boolean;
}

export function resultsOf(workGroup: Resource): ResultsSettings {
  const setting = (...keys: string[]) => workGroup.get('WorkGroupConfiguration', ...keys);
  const location = asText(setting('ResultConfiguration', 'OutputLocation'));
  const managed = asBoolean(setting('ManagedQueryResultsConfiguration', 'Enabled') ?? false);
  if (hasUnknownBucket(workGroup, location)) {
    workGroup.stack.deployment.leaveUnchecked(workGroup, 'whether the results bucket also holds data, since only deployment decides which bucket it is');
  }
  return {
    location,
    managed,
    enforced: asBoolean(setting('EnforceWorkGroupConfiguration')) === true,
    unset: !location && managed === false && workGroup.get('WorkGroupConfigurationUpdates') === undefined,
  };
}

/** It matters only beside something that holds data. */
function hasUnknownBucket({ stack: { references, deployment } }: Resource, location: string | undefined): boolean {
  const bucket = s3LocationOf(location)?.bucket ?? '';
  const isUnknown = isReference(bucket) ? !references.behind(bucket)?.resource : references.within(bucket).some(({ hides }) => hides);
  return isUnknown && [TYPES.table, TYPES.database, TYPES.crawler].some((type) => deployment.ofType(type).length > 0);
}

/** Splits `s3://bucket/prefix`. A crawler's path may lack the scheme, and a reference may hold it. */
export function s3LocationOf(value: Json | undefined): { bucket: string; prefix: string } | undefined {
  const [, bucket, prefix = ''] = /^(?:s3[an]?:\/\/)?([^/:]+)(?:\/([^]*))?$/.exec(asText(value) ?? '') ?? [];
  return bucket === undefined ? undefined : { bucket, prefix };
}
