import { limitRule } from '../limit-rule';

export const preparedStatementCount = limitRule({
  id: 'prepared-statement-count',
  summary: 'A workgroup would hold too many prepared statements',
  explanation: 'Adds up the prepared statements of one workgroup across stacks, and those that a snapshot lists.',
  quotas: ['athena.prepared-statements-per-workgroup'],
  fix: 'Delete unused statements, or spread them over more workgroups.',
});
