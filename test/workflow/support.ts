import { Report, WorkflowSummary } from '../../src/report/report';
import { Json, JsonObject } from '../../src/util/json';
import { checkResources, expressMachine, range, sequence, state, stateMachine } from '../support/templates';

/** Allows 20 active DML queries. */
export const SMALL_REGION = 'sa-east-1';
export const JSONATA = { QueryLanguage: 'JSONata' };
export const ONE_TASK = sequence({ Work: state.lambda() });

export function check(definition: JsonObject, workload?: JsonObject, sections?: JsonObject): Report {
  return checkResources({ Flow: stateMachine(definition, workload) }, { region: SMALL_REGION, sections });
}

export function checkExpress(definition: JsonObject, workload?: JsonObject, sections?: JsonObject): Report {
  return checkResources({ Flow: expressMachine(definition, workload) }, { region: SMALL_REGION, sections });
}

export function summary(definition: JsonObject, workload?: JsonObject, sections?: JsonObject): WorkflowSummary {
  return check(definition, workload, sections).workflows[0];
}

export const zeros = (count: number) => range(count, () => 0);
export const retry = (fields: JsonObject = {}): JsonObject => ({ Retry: [{ ErrorEquals: ['States.ALL'], ...fields }] });
export const parameter = (Default: Json): JsonObject => ({ Parameters: { P: { Type: 'Number', Default } } });

export function queries(name: string, MaxConcurrency: Json, query = state.query()): JsonObject {
  return state.map(sequence({ [`${name}Query`]: query }), { MaxConcurrency });
}

export function either(first: JsonObject, second: JsonObject): JsonObject {
  const Which = { Type: 'Choice', Choices: [{ Variable: '$.a', BooleanEquals: true, Next: 'A' }], Default: 'B' };
  return { StartAt: 'Which', States: { Which, A: { ...first, End: true }, B: { ...second, End: true } } };
}

/** Runs `work` for `i` from `from` in steps of `step`, while `condition` holds of it. */
export function countedLoop(from: number, step: number, condition: JsonObject, work = state.lambda({ ResultPath: null })): JsonObject {
  return {
    StartAt: 'Init',
    States: {
      Init: state.pass({ Result: { i: from }, Next: 'Work' }),
      Work: { ...work, Next: 'Count' },
      Count: state.pass({ Parameters: { 'i.$': `States.MathAdd($.i, ${step})` }, Next: 'More' }),
      More: { Type: 'Choice', Choices: [{ Variable: '$.i', ...condition, Next: 'Work' }], Default: 'Done' },
      Done: { Type: 'Succeed' },
    },
  };
}

export function start(child: string, suffix = '.sync:2'): JsonObject {
  return state.task(`states:startExecution${suffix}`, { StateMachineArn: { Ref: child } });
}

/** The number that a finding's text gives at `pattern`'s group. */
export function figureIn(text: string, pattern: RegExp): number {
  const figure = pattern.exec(text)?.[1];
  if (figure === undefined) throw new Error(`No ${pattern} in: ${text}`);
  return Number(figure.replace(/,/g, ''));
}
