import { Resource } from '../../template/resource';
import { TYPES } from '../../template/types';
import { flatMap } from '../../util/collections';
import { quote } from '../../util/format';
import { asObject, at } from '../../util/json';
import { didYouMean } from '../../util/suggest';
import { Rule } from '../rule';
import { STEP_FUNCTIONS_QUOTAS_PAGE } from '../sources';

const KEYS = ['Workload', 'Acknowledge'];
const FIX = 'Correct the workload; what is wrong in it is not used in the estimates.';

export const workloadInvalid: Rule = {
  id: 'workload-invalid',
  severity: 'error',
  summary: 'A workload has a bad key, number or state name',
  explanation: 'A workload that names no state would leave the estimates without the figure that you meant to give, and the check would pass without having looked.',
  source: STEP_FUNCTIONS_QUOTAS_PAGE,
  quotas: [],
  check: ({ deployment, workloads }) => [
    ...flatMap(workloads, ({ resource, problems }) => problems.map(({ message }) => ({ resource, message, fix: FIX }))),
    ...deployment.annotated.flatMap((resource) => misplaced(resource).map((message) => ({ resource, message, fix: FIX }))),
  ],
};

function misplaced({ raw, type }: Resource): string[] {
  return Object.keys(asObject(at(raw, 'Metadata', 'QuotaGuard'))).flatMap((key) => {
    if (!KEYS.includes(key)) return `The QuotaGuard metadata has the unknown key ${quote(key)}.${didYouMean(key, KEYS)}`;
    return key === 'Workload' && type !== TYPES.stateMachine && type !== TYPES.activity ? 'Only a state machine or an activity can have a workload.' : [];
  });
}
