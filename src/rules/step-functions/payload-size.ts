import { Limits } from '../../quotas/limits';
import { knownBytes } from '../../template/references';
import { sumOf } from '../../util/collections';
import { formatNumber } from '../../util/format';
import { asList, asNumber, asObject, at, isObject, Json } from '../../util/json';
import { State } from '../../workflow/graph';
import { jsonataOf } from '../../workflow/task';
import { Rule } from '../rule';
import { STEP_FUNCTIONS_QUOTAS_PAGE } from '../sources';
import { limitClause } from '../wording';

export const payloadSize: Rule = {
  id: 'payload-size',
  severity: 'error',
  summary: 'A literal input, result or variable is larger than a state may pass',
  explanation: 'Measures the literal parts of `Result`, `Parameters`, `Arguments`, `ItemSelector`, `Output` and `Assign` as compact JSON in UTF-8, and reads `MaxInputBytesPerBatch`.',
  source: STEP_FUNCTIONS_QUOTAS_PAGE,
  quotas: ['sfn.payload-bytes', 'sfn.variable-bytes', 'sfn.item-batch-bytes'],
  *check(analysis) {
    for (const { resource, source, states, maps } of analysis.machines) {
      // No literal is larger than the definition that holds it.
      const mayHoldOne = (source?.bytes ?? 0) > leastLimit(analysis.limitsIn(resource.environment));
      for (const state of mayHoldOne ? states : maps) {
        const batchBytes = asNumber(at(state.raw.ItemBatcher, 'MaxInputBytesPerBatch'));
        // A query that is too long has a finding of its own.
        const isMeasured = mayHoldOne && knownBytes(state.query?.sql ?? '') <= analysis.limit(resource, 'athena.query-bytes').high;
        const sizes = isMeasured ? literalSizes(state) : [];
        if (batchBytes !== undefined) sizes.push(['MaxInputBytesPerBatch', batchBytes, 'sfn.item-batch-bytes']);
        for (const [field, observed, quota] of sizes) {
          const limit = analysis.limit(resource, quota);
          if (observed <= limit.high) continue;
          const message = `The ${field} of the state comes to ${formatNumber(observed)} bytes; ${limitClause(limit, limit.high)}.`;
          yield { resource, state: state.name, limit, observed, message, fix: 'Pass less at a time, or keep the data in S3 and pass its key.' };
        }
      }
    }
  },
};

function leastLimit(limits: Limits): number {
  return payloadSize.quotas.reduce((least, quota) => Math.min(least, limits.get(quota).high), Infinity);
}

function literalSizes({ raw, type, jsonata }: State): [field: string, bytes: number, quota: string][] {
  // A Pass may filter its result before anything sees it.
  const isDropped = type === 'Pass' && (raw.OutputPath !== undefined || raw.ResultPath === null);
  const clauses = [raw, ...asList(raw.Choices).map(asObject), ...asList(raw.Catch).map(asObject)];
  const fields = [...isDropped ? [] : ['Result', 'Parameters'], 'Arguments', 'ItemSelector', 'ResultSelector', 'Output', 'Assign'];
  return clauses.flatMap((clause) => fields.filter((field) => clause[field] !== undefined).map((field): [string, number, string] =>
    [field, literalBytes(clause[field], jsonata, field !== 'Result'), field === 'Assign' ? 'sfn.variable-bytes' : 'sfn.payload-bytes']));
}

/** The size of a value as JSON, with what an expression computes taken as nothing. */
export function literalBytes(value: Json | undefined, jsonata: boolean, isTemplate: boolean): number {
  if (jsonata && jsonataOf(value) !== undefined) return 0;
  if (!Array.isArray(value) && !isObject(value)) return knownBytes(JSON.stringify(value ?? null));
  const entries = Object.entries(value).filter(([key]) => jsonata || !isTemplate || !key.endsWith('.$'));
  const keyBytes = (key: string) => (Array.isArray(value) ? 0 : knownBytes(JSON.stringify(key)) + 1);
  return Math.max(entries.length + 1, 2) + sumOf(entries, ([key, inner]) => keyBytes(key) + literalBytes(inner, jsonata, isTemplate));
}
