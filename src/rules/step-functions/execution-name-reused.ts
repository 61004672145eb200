import { quote } from '../../util/format';
import { isComputed } from '../../workflow/facts/evaluate';
import { startRateId } from '../../workflow/facts/integrations';
import { Rule } from '../rule';
import { stepFunctionsGuide } from '../sources';
import { oncePerState } from '../wording';

export const executionNameReused: Rule = {
  id: 'execution-name-reused',
  severity: 'warning',
  summary: 'Standard children are started under one literal name',
  explanation: 'The name of a Standard execution cannot be used again until 90 days after it has closed, so every start but the first fails or does nothing. Acknowledge it where that is the purpose, as for a child that must run only once.',
  source: stepFunctionsGuide('service-quotas'),
  quotas: ['sfn.execution-name-reuse'],
  check: ({ workflows }) => oncePerState([...workflows.values()].flat().flatMap(({ machine, facts }) => facts.steps.flatMap((step) => {
    if (step.kind === 'loop' || step.call?.executionName === undefined || !step.call.rates.includes(startRateId(false))) return [];
    if (isComputed(step.call.executionName, machine.references)) return [];
    return {
      resource: machine.resource,
      state: step.state.name,
      message: `Every run starts a child under the name ${quote(step.call.executionName)}, which a Standard execution cannot have again for 90 days.`,
      fix: 'Leave the name out, or add a UUID to it.',
    };
  }))),
};
