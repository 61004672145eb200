import { Condition } from './conditions';
import { isReference } from './references';
import { Resource } from './resource';
import { TYPES } from './types';
import { asText, at, isObject, Json } from '../util/json';

/** The types whose tags are checked, with the prefix of their tag quotas. */
export const TAGGED_TYPES: ReadonlyMap<string, 'athena' | 's3' | 'sfn'> = new Map([
  [TYPES.workGroup, 'athena'],
  [TYPES.dataCatalog, 'athena'],
  [TYPES.capacityReservation, 'athena'],
  [TYPES.bucket, 's3'],
  [TYPES.stateMachine, 'sfn'],
  [TYPES.activity, 'sfn'],
] as const);

export interface Tag {
  readonly key: string;
  readonly value: Json | undefined;
  readonly when: Condition;
}

/** A resource's own tags, written as a list or as a map. */
export function tagsOf(resource: Resource): Tag[] {
  const { references, deployment } = resource.stack;
  const tags: Tag[] = [];
  const written = resource.get('Tags');
  if (written === undefined) return tags;
  const unknown = () => deployment.leaveUnchecked(resource, 'tags that are known only at deployment');
  for (const whole of references.alternatives(written)) {
    if (isReference(whole.value)) unknown();
    const entries = isObject(whole.value) ? Object.entries(whole.value) : [];
    for (const [key, value] of entries) {
      const outcomes = references.alternatives(value, whole.when);
      for (const outcome of outcomes.some((one) => one.value === undefined) ? outcomes : [{ value, when: whole.when }]) {
        if (outcome.value !== undefined) tags.push({ key, ...outcome });
      }
    }
    for (const item of Array.isArray(whole.value) ? whole.value : []) {
      for (const { value: tag, when } of references.alternatives(item, whole.when)) {
        const key = asText(at(tag, 'Key'));
        if (key !== undefined) tags.push({ key, value: at(tag, 'Value'), when });
        else if (isReference(tag)) unknown();
      }
    }
  }
  return tags;
}

export function hasReservedPrefix(text: string): boolean {
  return /^aws:/i.test(text);
}
