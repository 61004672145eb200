import { limitRule } from '../limit-rule';

export const activityCount = limitRule({
  id: 'activity-count',
  summary: 'An account and Region would hold too many activities',
  explanation: 'Adds up the activities of all stacks in one account and Region, and those that a snapshot lists.',
  quotas: ['sfn.activities'],
  fix: 'Share activities between state machines, or delete unused ones.',
});
