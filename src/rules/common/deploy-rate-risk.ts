import { apiOf, burstQuotaId } from '../../quotas/catalogue';
import { widestWave } from '../../template/creation-order';
import { TYPES } from '../../template/types';
import { groupBy } from '../../util/collections';
import { formatNumber } from '../../util/format';
import { Rule } from '../rule';
import { STEP_FUNCTIONS_QUOTAS_PAGE } from '../sources';
import { limitClause } from '../wording';

const CREATE_RATES = new Map([
  [TYPES.stateMachine, 'sfn.create-state-machine-rate'],
  [TYPES.activity, 'sfn.create-activity-rate'],
  [TYPES.version, 'sfn.publish-state-machine-version-rate'],
  [TYPES.alias, 'sfn.create-state-machine-alias-rate'],
  [TYPES.namedQuery, 'athena.create-named-query-rate'],
]);

export const deployRateRisk: Rule = {
  id: 'deploy-rate-risk',
  severity: 'warning',
  summary: 'One stack creates more resources at once than their API takes in a burst',
  explanation: 'CloudFormation creates all resources that do not depend on each other together, and a throttled call can roll the stack back. Resources that wait for each other, through `DependsOn` or a reference, are not counted together. Acknowledge it for a stack that grew to this size over many deployments.',
  source: STEP_FUNCTIONS_QUOTAS_PAGE,
  quotas: [...CREATE_RATES.values()].flatMap((id) => [id, burstQuotaId(id)]),
  *check(analysis) {
    for (const [type, rateId] of CREATE_RATES) {
      for (const inStack of groupBy(analysis.deployment.ofType(type), ({ stack }) => stack).values()) {
        const { size, refill } = analysis.limitsIn(inStack[0].environment).bucket(rateId);
        const together = inStack.length > size ? widestWave(inStack) : [];
        if (together.length <= size) continue;
        const limit = { ...analysis.limit(together[0], burstQuotaId(rateId)), low: Math.floor(size) };
        yield {
          resource: together[together.length - 1],
          related: together,
          limit,
          observed: together.length,
          message: `The stack can make ${formatNumber(together.length)} ${apiOf(rateId)} calls at once; ${limitClause(limit, limit.low)}, then ${formatNumber(refill)} a second.`,
          fix: `Split the stack, or add dependencies so that at most ${formatNumber(limit.low)} are created at a time.`,
        };
      }
    }
  },
};
