import { hasReservedPrefix, TAGGED_TYPES } from '../../template/tags';
import { lazy } from '../../util/collections';
import { quote } from '../../util/format';
import { certainFault, characterFault, lengthFault, underCondition } from '../faults';
import { Rule } from '../rule';
import { STEP_FUNCTIONS_QUOTAS_PAGE } from '../sources';

/** Combining marks pass: AWS's patterns leave them out, but its prose allows any letter. */
const forbidden = lazy(() => new RegExp(String.raw`[^\p{L}\p{M}\p{N}\p{Z}\s_.:/=+\-@]`, 'u'));
/** Nearly all tags are this plain, and the Unicode classes above are slow to compile. */
const PLAIN = /^[\w .:/=+\-@]*$/;
const unusual = (text: string) => (PLAIN.test(text) ? undefined : characterFault(text, forbidden()));

export const tagFormat: Rule = {
  id: 'tag-format',
  severity: 'error',
  summary: 'A tag key or value is too long, or holds what AWS refuses',
  explanation: 'Tags may hold letters, digits, white space and `_ . : / = + - @`. A key must not be empty or start with `aws:`. Lengths are in characters, not bytes.',
  source: STEP_FUNCTIONS_QUOTAS_PAGE,
  quotas: ['athena', 's3', 'sfn'].flatMap((service) => [`${service}.tag-key-length`, `${service}.tag-value-length`]),
  *check(analysis) {
    for (const { resource, tags } of analysis.tagged()) {
      if (tags.length === 0) continue;
      const keyLimit = analysis.limit(resource, `${TAGGED_TYPES.get(resource.type)}.tag-key-length`);
      const valueLimit = analysis.limit(resource, `${TAGGED_TYPES.get(resource.type)}.tag-value-length`);
      for (const { key, value, when } of tags) {
        const message = certainFault(resource, key, (text) => {
          const fault = lengthFault(text, keyLimit) ?? unusual(text) ?? (hasReservedPrefix(text) ? 'starts with aws:, which is reserved' : undefined);
          return text === '' ? 'A tag key is empty.' : fault && `The tag key ${quote(text)} ${fault}.`;
        }) ?? certainFault(resource, value, (text) => {
          const fault = lengthFault(text, valueLimit) ?? unusual(text);
          return fault && `The value of the tag ${quote(key)} ${fault}.`;
        });
        if (message === undefined) continue;
        if (when !== true) underCondition(resource, message);
        else yield { resource, message, fix: 'Change the tag: keep it short, with letters, digits, spaces and _ . : / = + - @ only.', cause: message };
      }
    }
  },
};
