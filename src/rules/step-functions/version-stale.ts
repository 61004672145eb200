import { machineOf } from '../../budget/counts';
import { TYPES } from '../../template/types';
import { Rule } from '../rule';
import { templateReference } from '../sources';

export const versionStale: Rule = {
  id: 'version-stale',
  severity: 'warning',
  summary: 'A version is not published again when its definition changes',
  explanation: 'CloudFormation replaces a version only when one of its own properties changes. With no `StateMachineRevisionId`, it and its aliases go on running the first definition. Acknowledge it for a version that is pinned on purpose.',
  source: templateReference('stepfunctions-statemachineversion'),
  quotas: [],
  check: ({ deployment }) => deployment.ofType(TYPES.version).flatMap((resource) => {
    const machine = machineOf(resource)?.resource;
    if (!machine || resource.get('StateMachineRevisionId') !== undefined) return [];
    return {
      resource,
      related: [machine],
      message: `The version has no StateMachineRevisionId, so it is not published again when ${machine.label} changes.`,
      fix: "Set StateMachineRevisionId to the state machine's attribute of that name, or use GuardedStateMachine.currentVersion.",
    };
  }),
};
