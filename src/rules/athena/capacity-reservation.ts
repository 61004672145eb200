import { isOver } from '../../budget/gauge';
import { TYPES } from '../../template/types';
import { formatNumber } from '../../util/format';
import { asNumber, stringsIn } from '../../util/json';
import { Rule } from '../rule';
import { athenaGuide } from '../sources';
import { limitClause, overLimit } from '../wording';

export const capacityReservation: Rule = {
  id: 'capacity-reservation',
  severity: 'error',
  summary: 'A capacity reservation that Athena refuses',
  explanation: 'Finds a reservation under the minimum size or with too many workgroups, and too many reservations in one account and Region.',
  source: athenaGuide('capacity-management'),
  quotas: ['athena.capacity-reservations', 'athena.minimum-reservation-dpus', 'athena.workgroups-per-reservation'],
  *check(analysis) {
    yield* analysis.gaugesOf('athena.capacity-reservations').filter(isOver).map((gauge) => overLimit(gauge, 'Let more workgroups share a reservation.'));
    for (const resource of analysis.deployment.ofType(TYPES.capacityReservation)) {
      const least = analysis.limit(resource, 'athena.minimum-reservation-dpus');
      const dpus = asNumber(resource.get('TargetDpus')) ?? Infinity;
      if (dpus < least.high) {
        const message = `The reservation has ${formatNumber(dpus)} DPUs; the least that Athena takes is ${least.high}.`;
        yield { resource, limit: least, observed: dpus, message, fix: 'Raise TargetDpus.' };
      }
      const limit = analysis.limit(resource, 'athena.workgroups-per-reservation');
      const names = stringsIn(resource.get('CapacityAssignmentConfiguration', 'CapacityAssignments'));
      const observed = new Set(names.filter((name) => !analysis.deployment.references.behind(name)?.choice)).size;
      if (observed > limit.high) {
        const message = `The reservation has ${formatNumber(observed)} workgroups; ${limitClause(limit, limit.high)}.`;
        yield { resource, limit, observed, message, fix: 'Move workgroups to a second reservation.' };
      }
    }
  },
};
