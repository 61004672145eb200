import { hasReservedPrefix } from '../../template/tags';
import { flatMap } from '../../util/collections';
import { quote } from '../../util/format';
import { Rule } from '../rule';
import { STEP_FUNCTIONS_QUOTAS_PAGE } from '../sources';

export const tagValueReserved: Rule = {
  id: 'tag-value-reserved',
  severity: 'warning',
  summary: 'A tag value starts with `aws:`',
  explanation: 'AWS reserves the prefix in values as well as keys, though no refusal of such a value is on record.',
  source: STEP_FUNCTIONS_QUOTAS_PAGE,
  quotas: [],
  check: (analysis) => flatMap(analysis.tagged(), ({ resource, tags }) =>
    tags.filter(({ value }) => typeof value === 'string' && hasReservedPrefix(value)).map(({ key }) =>
      ({ resource, message: `The value of the tag ${quote(key)} starts with aws:, which AWS reserves.`, fix: 'Drop the prefix.', cause: key }))),
};
