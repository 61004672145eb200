import { limitRule } from '../limit-rule';

export const tagCount = limitRule({
  id: 'tag-count',
  summary: 'A resource has more tags than AWS allows',
  explanation: 'Counts the final tags of workgroups, data catalogs, capacity reservations, buckets, state machines and activities, so tags from `Tags.of()` on any scope are included, as is the one that SAM adds. Keys that start with `aws:` do not count.',
  quotas: ['athena.tags-per-resource', 's3.tags-per-resource', 'sfn.tags-per-resource'],
  fix: 'Remove tags, or exclude this resource type from those that a wider scope adds.',
});
