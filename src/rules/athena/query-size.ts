import { limitRule } from '../limit-rule';

export const querySize = limitRule({
  id: 'query-size',
  summary: 'A query is longer than Athena accepts',
  explanation: 'Measures named queries, prepared statements and the SQL of query tasks in UTF-8 bytes, so text outside ASCII counts for more than its length. Of a partly known query, the known text is measured.',
  quotas: ['athena.query-bytes'],
  fix: 'Split the query, move parts into views, or put long lists of values in a table.',
});
