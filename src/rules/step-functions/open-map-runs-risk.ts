import { demandRule } from '../demand';

export const openMapRunsRisk = demandRule({
  id: 'open-map-runs-risk',
  summary: 'More Map Runs may be open at once than the quota allows',
  explanation: 'Further Map Runs wait for one to close. Where the open ones are parents that wait for those, nested Distributed Maps deadlock.',
  quotas: ['sfn.open-map-runs'],
  advice: 'Keep few Distributed Maps open at once; an inner one can often be an Inline Map.',
});
