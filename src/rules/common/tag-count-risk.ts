import { tagCount } from './tag-count';
import { mayBeOver } from '../../budget/gauge';
import { Rule } from '../rule';
import { atRisk } from '../wording';

export const tagCountRisk: Rule = {
  id: 'tag-count-risk',
  severity: 'warning',
  summary: 'Stack tags or conditional tags may take a resource past the tag limit',
  explanation: 'CloudFormation copies the tags of a stack to its resources. AWS does not say that they are exempt from the limit, so they are counted with the own tags of the resource, as are tags under an undecided condition.',
  source: tagCount.source,
  quotas: tagCount.quotas,
  check: (analysis) => analysis.gaugesOf(...tagCount.quotas).filter(mayBeOver)
    .map((gauge) => atRisk(gauge, 'Remove tags from the resource or from its stack.', ' with its stack tags and conditional tags')),
};
