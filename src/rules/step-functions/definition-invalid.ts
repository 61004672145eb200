import { flatMap, mapDefined, NONE } from '../../util/collections';
import { formatNumber, quote } from '../../util/format';
import { at, isObject } from '../../util/json';
import { State } from '../../workflow/graph';
import { Problem } from '../../workflow/parse';
import { Rule } from '../rule';
import { stepFunctionsGuide } from '../sources';

const MOST_PROBLEMS_NAMED = 3;

export const definitionInvalid: Rule = {
  id: 'definition-invalid',
  severity: 'error',
  summary: 'A definition is no graph that can run',
  explanation: 'Finds a definition that is not JSON, a transition to a state that does not exist, a state that cannot be reached or left, a graph with no end, and a Distributed Map with no execution type or batch size. It is no full check of the language; other tools do that.',
  source: stepFunctionsGuide('statemachine-structure'),
  quotas: [],
  check: ({ machines }) => mapDefined(machines, ({ resource, source, definition, maps }) => {
    const problems: readonly Problem[] = source?.syntaxError
      ? [{ message: `The definition is not valid JSON: ${source.syntaxError}.` }]
      : [...definition?.problems ?? NONE, ...flatMap(maps, mapProblems)];
    if (problems.length === 0) return undefined;
    const more = problems.length > MOST_PROBLEMS_NAMED ? ` There are ${formatNumber(problems.length - MOST_PROBLEMS_NAMED)} more problems.` : '';
    return {
      resource,
      state: problems[0].state,
      message: problems.slice(0, MOST_PROBLEMS_NAMED).map(({ message }) => message).join(' ') + more,
      fix: 'Correct the definition; Step Functions refuses it as it is.',
    };
  }),
};

function mapProblems({ name, raw, distributed }: State): readonly Problem[] {
  if (!distributed) return NONE;
  const { ItemBatcher, ItemProcessor, Iterator } = raw;
  return [
    at(ItemProcessor ?? Iterator, 'ProcessorConfig', 'ExecutionType') === undefined && 'is a Distributed Map with no ExecutionType',
    isObject(ItemBatcher) && !Object.keys(ItemBatcher).some((key) => key.startsWith('Max')) && 'has an ItemBatcher with no maximum of items or bytes',
  ].flatMap((problem) => (problem ? { state: name, message: `State ${quote(name)} ${problem}.` } : []));
}
