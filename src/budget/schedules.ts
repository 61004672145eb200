import { DAY, MINUTE } from '../quotas/define';
import { Deployment } from '../template/deployment';
import { Resource } from '../template/resource';
import { machineBehind } from '../template/state-machine-arn';
import { TYPES } from '../template/types';
import { asList, asText, at, Json } from '../util/json';

const HOUR = 60 * MINUTE;
const WEEKDAYS = ['SUN', 'MON', 'TUE', 'WED', 'THU', 'FRI', 'SAT'];
const SHORTEST_MONTH_DAYS = 28;

/** The starts a second that EventBridge rules and Scheduler schedules give each state machine. */
export function scheduledStarts(deployment: Deployment): Map<Resource, number> {
  const starts = new Map<Resource, number>();
  for (const schedule of deployment.ofType(TYPES.eventRule, TYPES.schedule)) {
    const { references } = schedule.stack;
    const expression = asText(references.assumed(schedule.get('ScheduleExpression')));
    if (expression === undefined || references.assumed(schedule.get('State')) === 'DISABLED') continue;
    for (const target of [...asList(schedule.get('Targets')), schedule.get('Target')]) {
      const machine = machineBehind(startedArn(target), schedule.stack);
      if (!machine) continue;
      const seconds = secondsBetweenStarts(expression);
      if (seconds === undefined) deployment.leaveUnchecked(schedule, 'how often the schedule starts its state machine, since its expression cannot be read');
      else starts.set(machine, (starts.get(machine) ?? 0) + 1 / seconds);
    }
  }
  return starts;
}

/** Scheduler's universal target names the API, and the state machine in its input. */
function startedArn(target: Json | undefined): string | undefined {
  const arn = asText(at(target, 'Arn'));
  return arn?.endsWith(':aws-sdk:sfn:startExecution') ? /"StateMachineArn"\s*:\s*"([^"]+)"/.exec(asText(at(target, 'Input')) ?? '')?.[1] : arn;
}

/** For a cron expression, the mean over its busiest hour, or else the shortest gap. */
export function secondsBetweenStarts(expression: string): number | undefined {
  const [, kind, inside = ''] = /^\s*(rate|cron|at)\(([^()]*)\)\s*$/.exec(expression) ?? [];
  const [first = '', second = '', dayOfMonth = '', , dayOfWeek = ''] = inside.trim().split(/\s+/);
  if (kind === 'at') return Infinity;
  if (kind === 'rate') {
    const unit = { minute: MINUTE, hour: HOUR, day: DAY }[second.replace(/s$/, '')];
    return typeof unit === 'number' && /^0*[1-9]\d*$/.test(first) ? Number(first) * unit : undefined;
  }
  const [minutes, hours] = [valuesOf(first, 60), valuesOf(second, 24)];
  if (!minutes || !hours) return undefined;
  if (minutes.length > 1) return HOUR / minutes.length;
  if (hours.length > 1) return HOUR * shortestGap(hours, 24);
  if (/^(\d+|L)$/.test(dayOfMonth)) return DAY * SHORTEST_MONTH_DAYS;
  const weekdays = valuesOf(dayOfWeek.replace(/[a-z]{3}/gi, (name) => String(WEEKDAYS.indexOf(name.toUpperCase()) + 1)), 7);
  return DAY * (weekdays ? shortestGap(weekdays, 7) : 1);
}

function shortestGap(values: readonly number[], period: number): number {
  return Math.min(...values.map((value, i) => (values[i + 1] ?? values[0] + period) - value));
}

/** The sorted values of a cron field such as `0/15` or `22-2,12`. */
function valuesOf(field: string, period: number): number[] | undefined {
  const values = new Set<number>();
  for (const part of field.split(',')) {
    const [, from, to, step] = /^(\*|\d{1,2})(?:-(\d{1,2}))?(?:\/([1-9]\d?))?$/.exec(part) ?? [];
    if (from === undefined) return undefined;
    const start = from === '*' ? 0 : Number(from);
    const end = to === undefined ? (from === '*' || step ? period - 1 : start) : Number(to);
    for (let value = start; value <= (end < start ? end + period : end); value += Number(step ?? 1)) values.add(value % period);
  }
  return [...values].sort((a, b) => a - b);
}
