import { literalBytes } from './payload-size';
import { KIB } from '../../quotas/define';
import { formatNumber } from '../../util/format';
import { asObject, Json, valuesIn } from '../../util/json';
import { bytesPerItem, keepsResults, resultCount } from '../../workflow/ceilings';
import { Graph, State } from '../../workflow/graph';
import { jsonataOf } from '../../workflow/task';
import { Rule } from '../rule';
import { STEP_FUNCTIONS_QUOTAS_PAGE } from '../sources';
import { limitClause } from '../wording';

/** A whole Lambda response takes about 200 bytes before its payload, so less than this is easily passed. */
const SAFE_BYTES_PER_ITEM = KIB;
/** A UUID. It is all that `AthenaQuery` returns by default. */
const QUERY_ID_BYTES = 36;

export const payloadSizeRisk: Rule = {
  id: 'payload-size-risk',
  severity: 'warning',
  summary: 'The results that a Map collects may pass the payload limit',
  explanation: 'A Map returns the results of all its iterations as one payload. This fires where its known size leaves each iteration under 1 KiB, or where it reads a data set of unknown size from S3 and has no `ResultWriter`. A Map that discards its results, or whose iterations return a small literal or only a query id, is left alone.',
  source: STEP_FUNCTIONS_QUOTAS_PAGE,
  quotas: ['sfn.payload-bytes'],
  *check(analysis) {
    for (const workflow of analysis.workflows) {
      const { resource, maps } = workflow.machine;
      for (const state of maps) {
        if (!keepsResults(state)) continue;
        const limit = analysis.limit(resource, 'sfn.payload-bytes');
        const max = resultCount(workflow, state);
        const room = bytesPerItem(workflow, state);
        const returned = returnedBytes(state.bodies[0]);
        const fix = `${state.distributed ? 'Add a ResultWriter, or discard' : 'Discard'} the results with ${state.jsonata ? 'an Output that leaves them out' : 'ResultPath: null'}, and let each iteration return as little as it can.`;
        const found = { resource, state: state.name, limit, fix };
        if (room !== undefined && room < Math.min(SAFE_BYTES_PER_ITEM, returned + 1)) {
          const message = `The Map keeps the results of ${formatNumber(max)} iterations, which leaves each ${formatNumber(room)} bytes; for all together ${limitClause(limit, limit.low)}.`;
          yield { ...found, message };
        } else if (max === Infinity && state.raw.ItemReader !== undefined) {
          yield { ...found, message: `The Map collects a result for every item that it reads from S3; for all together ${limitClause(limit, limit.low)}.` };
        }
      }
    }
  },
};

/** The most that a Map's body returns, or `Infinity` where that is not known. */
function returnedBytes({ states }: Graph): number {
  return states.filter(({ ends }) => ends).reduce((most, state) => Math.max(most, outputBytes(state)), 0);
}

function outputBytes({ raw, jsonata }: State): number {
  if (raw.OutputPath === null) return literalBytes({}, false, false);
  const replacesInput = raw.ResultPath === undefined || raw.ResultPath === '$';
  const shaped = raw.Result ?? raw.ResultSelector ?? (raw.Type === 'Pass' ? raw.Parameters : undefined);
  const output = jsonata ? raw.Output : replacesInput ? shaped : undefined;
  const paths = (value: Json | undefined) => Object.entries(asObject(value)).flatMap(([key, path]) => (key.endsWith('.$') ? String(path) : []));
  const expressions = valuesIn(output).flatMap((value) => jsonataOf(value) ?? paths(value));
  const isBounded = output !== undefined && expressions.every((expression) => expression.endsWith('.QueryExecutionId'));
  return isBounded ? literalBytes(output, false, false) + expressions.length * QUERY_ID_BYTES : Infinity;
}
