import { demandRule } from '../demand';

export const transitionRateRisk = demandRule({
  id: 'transition-rate-risk',
  summary: 'Standard executions may make state transitions faster than the quota allows',
  explanation: 'Throttled transitions are delayed, not failed, so executions slow down without an error. Adds up starts, Maps and polling loops across the account and Region. New accounts start with a lower quota than the default.',
  quotas: ['sfn.state-transition-rate', 'sfn.state-transition-burst'],
  advice: 'Express workflows and Express children have no such quota.',
});
