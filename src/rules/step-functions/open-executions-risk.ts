import { demandRule } from '../demand';

export const openExecutionsRisk = demandRule({
  id: 'open-executions-risk',
  summary: 'More Standard executions may be open at once than the quota allows',
  explanation: 'Multiplies each start rate by the time that an execution takes, and adds the children that it starts. Past the quota, starts are refused.',
  quotas: ['sfn.open-executions'],
  advice: 'Start fewer executions, or let them end sooner.',
});
