import { limitRule } from '../limit-rule';

export const aliasCount = limitRule({
  id: 'alias-count',
  summary: 'A state machine would have too many aliases',
  explanation: 'Adds up the aliases of one state machine across stacks, and those that a snapshot lists.',
  quotas: ['sfn.aliases-per-state-machine'],
  fix: 'Delete unused aliases; a caller can also start a version by its own ARN.',
});
