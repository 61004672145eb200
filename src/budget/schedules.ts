import { Deployment } from '../template/deployment';
import { Resource } from '../template/resource';
import { machineBehind } from '../template/state-machine-arn';
import { TYPES } from '../template/types';
import { asList, asText, at } from '../util/json';

const MINUTE = 60;
const HOUR = 3600;
const DAY = 86_400;

/** The starts a second that EventBridge rules and Scheduler schedules give each state machine. */
export function scheduledStarts(deployment: Deployment): Map<Resource, number> {
  const starts = new Map<Resource, number>();
  for (const schedule of deployment.ofType(TYPES.eventRule, TYPES.schedule)) {
    const { references } = schedule.stack;
    const expression = asText(references.assumed(schedule.get('ScheduleExpression')));
    if (expression === undefined || references.assumed(schedule.get('State')) === 'DISABLED') continue;
    for (const target of [...asList(schedule.get('Targets')), schedule.get('Target')]) {
      const machine = machineBehind(at(target, 'Arn'), schedule.stack);
      if (!machine) continue;
      const seconds = secondsBetweenStarts(expression);
      if (seconds === undefined) deployment.leaveUnchecked(schedule, 'how often the schedule starts its state machine, since its expression cannot be read');
      else starts.set(machine, (starts.get(machine) ?? 0) + 1 / seconds);
    }
  }
  return starts;
}

/** For a cron expression, the mean over its busiest hour, and a day at most. */
export function secondsBetweenStarts(expression: string): number | undefined {
  const [, kind, inside = ''] = /^\s*(rate|cron|at)\(([^()]*)\)\s*$/.exec(expression) ?? [];
  const [first = '', second = ''] = inside.trim().split(/\s+/);
  if (kind === 'at') return Infinity;
  if (kind === 'rate') {
    const unit = { minute: MINUTE, hour: HOUR, day: DAY }[second.replace(/s$/, '')];
    return typeof unit === 'number' && /^0*[1-9]\d*$/.test(first) ? Number(first) * unit : undefined;
  }
  const [minutes, hours] = [valuesOf(first, 60), valuesOf(second, 24)];
  if (!minutes || !hours) return undefined;
  if (minutes.length > 1) return HOUR / minutes.length;
  return HOUR * Math.min(...hours.map((hour, i) => (hours[i + 1] ?? hours[0] + 24) - hour));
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
