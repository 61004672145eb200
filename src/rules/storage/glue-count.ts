import { limitRule } from '../limit-rule';

export const glueCount = limitRule({
  id: 'glue-count',
  summary: 'The Glue Data Catalog would hold too many databases, tables or partitions',
  explanation: 'Adds up the databases, tables and partitions that templates create, and the databases that a snapshot lists. What crawlers and queries create is not seen.',
  quotas: [
    'glue.databases', 'glue.databases-per-catalog', 'glue.tables', 'glue.tables-per-database', 'glue.partitions', 'glue.partitions-per-table',
  ],
  fix: 'Delete unused entries, or use partition projection in place of stored partitions.',
});
