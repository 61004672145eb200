import { limitRule } from '../limit-rule';

export const workGroupCount = limitRule({
  id: 'workgroup-count',
  summary: 'An account and Region would hold too many workgroups',
  explanation: 'Adds up the workgroups of all stacks in one account and Region, and those that a snapshot lists. The `primary` workgroup counts only when a snapshot lists it.',
  quotas: ['athena.workgroups'],
  fix: 'Share workgroups between teams, delete unused ones, or move some to another account or Region.',
});
