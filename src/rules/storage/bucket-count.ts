import { limitRule } from '../limit-rule';

export const bucketCount = limitRule({
  id: 'bucket-count',
  summary: 'An account would hold too many buckets',
  explanation: 'The quota spans all Regions, so this adds up the buckets of every stack in one account, and those that a snapshot lists.',
  quotas: ['s3.buckets'],
  fix: 'Share buckets under separate prefixes, or delete unused ones.',
});
