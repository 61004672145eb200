import { faultsOf, namesIn } from './names';
import { isLogged } from '../../template/logging';
import { knownPart } from '../../template/references';
import { quote } from '../../util/format';
import { Rule } from '../rule';
import { STEP_FUNCTIONS_QUOTAS_PAGE } from '../sources';

const KINDS = ['state machine', 'activity', 'execution', 'Map label'];

export const nameNotAscii: Rule = {
  id: 'name-not-ascii',
  severity: 'warning',
  summary: 'A name that CloudWatch cannot track',
  explanation: 'Step Functions accepts characters outside ASCII in the names of state machines, activities, executions and Map labels, but their metrics and logs then do not work, and neither do alarms on them.',
  source: STEP_FUNCTIONS_QUOTAS_PAGE,
  quotas: [],
  check: (analysis) => faultsOf(namesIn(analysis), ({ kind, resource, state, value }) => {
    if (!KINDS.includes(kind) || typeof value !== 'string' || !/[\u00A0-\uFFFF]/.test(knownPart(value))) return undefined;
    // With logging on, name-format refuses it.
    if (kind === 'state machine' && isLogged(resource)) return undefined;
    return { resource, state, message: `The ${kind} ${quote(value)} has characters outside ASCII, so CloudWatch cannot track it.`, fix: 'Use ASCII letters, digits, - and _.' };
  }),
};
