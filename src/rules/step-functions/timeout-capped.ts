import { groupBy } from '../../util/collections';
import { formatSeconds, listSome, quote } from '../../util/format';
import { State } from '../../workflow/graph';
import { Rule } from '../rule';
import { STEP_FUNCTIONS_QUOTAS_PAGE } from '../sources';
import { limitClause } from '../wording';

function capOf({ task, graph }: State): string | undefined {
  if (task?.service === 'http') return 'sfn.http-task-time';
  return task && graph.express ? 'sfn.express-execution-time' : undefined;
}

export const timeoutCapped: Rule = {
  id: 'timeout-capped',
  severity: 'warning',
  summary: 'A timeout is longer than the service grants',
  explanation: 'Step Functions accepts the setting and then stops the work sooner: an Express workflow and its tasks after five minutes, an HTTP task after 60 seconds, a Standard workflow after a year.',
  source: STEP_FUNCTIONS_QUOTAS_PAGE,
  quotas: ['sfn.express-execution-time', 'sfn.execution-time', 'sfn.http-task-time'],
  *check(analysis) {
    const { references } = analysis.deployment;
    for (const { resource, definition, states, express } of analysis.machines) {
      const timeouts = [
        { state: undefined, raw: definition?.raw, quota: express ? 'sfn.express-execution-time' : 'sfn.execution-time' },
        ...states.filter(({ raw }) => raw.TimeoutSeconds !== undefined).map((state) => ({ state: state.name, raw: state.raw, quota: capOf(state) })),
      ].map(({ state, raw, quota }) => ({ state, quota, seconds: references.assumedNumber(raw?.TimeoutSeconds) ?? 0 }));
      const capped = groupBy(timeouts, ({ quota, seconds }) =>
        (quota && seconds > 0 && seconds > analysis.limit(resource, quota).low ? quota : undefined));
      for (const [quota, all] of capped) {
        const limit = analysis.limit(resource, quota);
        const settings = all.map(({ state, seconds }) => `${formatSeconds(seconds)} on ${state === undefined ? 'the state machine' : quote(state)}`);
        yield {
          resource,
          state: all[0].state,
          limit,
          observed: all[0].seconds,
          message: `A timeout of ${listSome(settings)} never takes effect; ${limitClause(limit, limit.low)}.`,
          fix: `Set it to ${formatSeconds(limit.low)} or less, and move work that needs longer to a Standard workflow or a callback.`,
        };
      }
    }
  },
};
