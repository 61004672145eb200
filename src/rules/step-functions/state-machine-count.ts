import { limitRule } from '../limit-rule';

export const stateMachineCount = limitRule({
  id: 'state-machine-count',
  summary: 'An account and Region would hold too many state machines',
  explanation: 'Adds up the state machines of all stacks in one account and Region, and those that a snapshot lists.',
  quotas: ['sfn.state-machines'],
  fix: 'Let one state machine serve many cases through its input, or delete unused ones.',
});
