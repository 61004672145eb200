import { Resource } from './resource';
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

const SETTINGS = new WeakMap<Resource, ResultsSettings>();

export function resultsOf(workGroup: Resource): ResultsSettings {
  if (!SETTINGS.has(workGroup)) SETTINGS.set(workGroup, read(workGroup));
  return SETTINGS.get(workGroup)!;
}

function read(workGroup: Resource): ResultsSettings {
  const setting = (...keys: string[]) => workGroup.get('WorkGroupConfiguration', ...keys);
  const location = asText(setting('ResultConfiguration', 'OutputLocation'));
  const managed = asBoolean(setting('ManagedQueryResultsConfiguration', 'Enabled') ?? false);
  return {
    location,
    managed,
    enforced: asBoolean(setting('EnforceWorkGroupConfiguration')) === true,
    unset: !location && managed === false && workGroup.get('WorkGroupConfigurationUpdates') === undefined,
  };
}

/** Splits `s3://bucket/prefix`. A crawler's path may lack the scheme, and a reference may hold it. */
export function s3LocationOf(value: Json | undefined): { bucket: string; prefix: string } | undefined {
  const match = /^(?:s3[an]?:\/\/)?([^/:]+)(?:\/([^]*))?$/.exec(asText(value) ?? '');
  return match ? { bucket: match[1], prefix: match[2] ?? '' } : undefined;
}
