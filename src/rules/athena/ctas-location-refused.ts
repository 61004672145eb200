import { tableWriters } from './table-writers';
import { implies } from '../../template/conditions';
import { resultsOf } from '../../template/results';
import { ifReached } from '../followed';
import { Rule } from '../rule';
import { athenaGuide } from '../sources';

export const ctasLocationRefused: Rule = {
  id: 'ctas-location-refused',
  severity: 'error',
  summary: 'CTAS names a location that its workgroup does not allow',
  explanation: 'In a workgroup that enforces its results location, Athena refuses a `CREATE TABLE AS` with `external_location`, on every run. An Iceberg table, which takes `location`, is not affected.',
  source: athenaGuide('create-table-as'),
  quotas: [],
  check: (analysis) => tableWriters(analysis, 'external_location').flatMap(({ resource, state, workGroup, visit }) => {
    const results = workGroup && resultsOf(workGroup);
    const hasLocation = results?.location !== undefined && !resource.stack.references.mayBeAbsent(results.location);
    if (!hasLocation || !results.enforced || !implies(resource.condition, workGroup!.condition)) return [];
    return ifReached({
      resource,
      state,
      related: [workGroup!],
      message: `The CTAS query names an external_location, but the workgroup ${workGroup!.label} enforces its results location.`,
      fix: 'Create the table with a location of its own and fill it with INSERT INTO, or run the query in a workgroup that does not enforce its settings.',
    }, visit, analysis) ?? [];
  }),
};
