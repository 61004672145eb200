import { limitRule } from '../limit-rule';

export const activityPollers = limitRule({
  id: 'activity-pollers',
  summary: 'More workers poll one activity than Step Functions serves',
  explanation: 'Compares the `Pollers` of an activity\'s workload with the quota.',
  quotas: ['sfn.activity-pollers'],
  fix: 'Let each worker poll less widely, or spread the work over more activities.',
});
