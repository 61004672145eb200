import { busiestMinute, CronSeries } from './busiest-minute';
import { DAY_MINUTES } from './cron';
import { Schedule, shortestGapOf } from './schedule';
import { Phase, shapeOf, Step } from './shape';
import { Clock, inUtc, UTC, zoneNamed } from './zone';
import { Condition, possibleSelections } from '../../template/conditions';
import { getOrCreate, groupBy, maxBy, sumOf } from '../../util/collections';
import { millisecondsOf } from '../../workflow/measures/profile';

export interface TimedLoad {
  /** Loads that share this object are phases of the same starts: they add up only where `after` and `seconds` make them overlap. */
  readonly schedule: Schedule;
  readonly amount: number;
  /** Each start holds `amount` this long, */
  readonly seconds: number;
  /** beginning this long after the start. */
  readonly after?: number;
  readonly condition: Condition;
}

export interface Peak {
  readonly amount: number;
  /** What each load holds then. */
  readonly shares: number[];
  /** The minute of the UTC day, if crons decide it. */
  readonly at?: number;
}

/** In minutes of the UTC day; `to` is the first minute after it. */
export interface Span {
  readonly load: number;
  readonly from: number;
  readonly to: number;
  readonly amount: number;
}

interface Moment extends Peak {
  /** The crons, which hold their shares at `minute`. The other loads may hold theirs at any time. */
  readonly placed: readonly CronSeries[];
  readonly minute: number;
}

/** No execution outlasts a year. */
const MAX_SECONDS = 366 * 86_400;
/** The loads times the outcomes of their conditions that are tried. Conditions past that are taken to hold together. */
const MAX_WORK = 8000;
const MAX_SELECTIONS = 32;

/** The most that is held at one moment. */
export function peakOf(loads: readonly TimedLoad[]): Peak {
  const { amount, shares, at } = worstMoment(loads);
  return at === undefined ? { amount, shares } : { amount, shares, at };
}

/** As `peakOf` for the phases of one job. Most have one schedule, whose zone moves all its starts alike, and end before it fires again. */
export function ownPeakOf(loads: readonly TimedLoad[]): number {
  if (loads.length === 0) return 0;
  const [{ schedule }] = loads;
  const minutes = Math.max(...loads.map(({ after = 0, seconds }) => after + seconds)) / 60 + schedule.flexibleMinutes;
  if (loads.some((load) => load.schedule !== schedule)) return peakOf(loads).amount;
  if (minutes <= shortestGapOf(schedule)) return Math.max(...loads.map(({ amount }) => amount));
  const withoutZone = { ...schedule, timeZone: undefined };
  return peakOf(loads.map((load) => ({ ...load, schedule: withoutZone }))).amount;
}

/** What each load holds in each minute of the day of the peak. A rate has no time of day, so its share spans the day. */
export function busiestDay(loads: readonly TimedLoad[]): Span[] {
  const { shares, placed, minute } = worstMoment(loads);
  const midnight = Math.floor(minute / DAY_MINUTES) * DAY_MINUTES;
  const changesByLoad = new Map<number, Float64Array>();
  for (const series of placed) {
    const starts = startsOf(series);
    for (const { from, to, held } of series.steps) {
      const running = starts.count(midnight - to, midnight - from);
      const [begun, ended] = [starts.inDayFrom(midnight - from), starts.inDayFrom(midnight - to)];
      for (const { load, amount } of held) {
        const changes = getOrCreate(changesByLoad, load, () => new Float64Array(DAY_MINUTES));
        changes[0] += running * amount;
        begun.forEach((time) => changes[time] += amount);
        ended.forEach((time) => changes[time] -= amount);
      }
    }
  }
  return shares.flatMap((amount, load) => {
    const changes = changesByLoad.get(load);
    return changes ? spansOf(load, changes) : amount > 0 ? { load, from: 0, to: DAY_MINUTES, amount } : [];
  });
}

function spansOf(load: number, changes: Float64Array): Span[] {
  const spans: Span[] = [];
  for (let from = 0, to = 1, amount = 0; from < DAY_MINUTES; from = to++) {
    amount = Math.round((amount + changes[from]) * 1e9) / 1e9;
    while (to < DAY_MINUTES && Math.abs(changes[to]) < 1e-9) to++;
    if (amount > 1e-6) spans.push({ load, from, to, amount });
  }
  return spans;
}

function worstMoment(loads: readonly TimedLoad[]): Moment {
  const selections = possibleSelections(loads.map(({ condition }) => condition), Math.min(MAX_SELECTIONS, MAX_WORK / loads.length));
  return maxBy(selections.map((included) => momentOf(loads, included)), ({ amount }) => amount)!;
}

function momentOf(loads: readonly TimedLoad[], included: readonly boolean[]): Moment {
  const shares = loads.map(() => 0);
  const phases: Phase[] = [];
  loads.forEach(({ schedule, amount, seconds, after = 0 }, load) => {
    if (!included[load] || !(amount > 0)) return;
    const begins = Math.min(after, MAX_SECONDS);
    if (amount === Infinity || (seconds === Infinity && schedule.kind !== 'at')) shares[load] = Infinity;
    else phases.push({ load, amount, begins: rounded(begins), ends: rounded(begins + Math.min(Math.max(seconds, 1e-3), MAX_SECONDS)) });
  });
  const hold = (steps: readonly Step[], startsHolding: (step: Step) => number) => steps.forEach((step) => {
    const count = startsHolding(step);
    step.held.forEach(({ load, amount }) => shares[load] += count * amount);
  });
  const holdAtPeak = (together: readonly CronSeries[]) => {
    const minute = busiestMinute(together);
    for (const series of together) {
      const starts = startsOf(series);
      hold(series.steps, ({ from, to }) => starts.count(minute - to + 1, minute - from + 1));
    }
    return minute;
  };

  const placed: CronSeries[] = [];
  groupBy(phases, ({ load }) => loads[load].schedule).forEach((own, schedule) => {
    const steps = shapeOf(own, schedule.flexibleMinutes);
    if (schedule.kind === 'rate') return hold(steps, atPeakOfRate(steps, schedule.everyMinutes));
    const zone = zoneNamed(schedule.timeZone);
    // In a zone that is not known, its own peak can meet anything.
    if (zone) placed.push({ cron: schedule.cron, zone, steps });
    else holdAtPeak([{ cron: schedule.cron, zone: UTC, steps }]);
  });
  const minute = placed.length > 0 ? holdAtPeak(placed) : 0;
  const amount = sumOf(shares, (share) => share);
  return { amount, shares, at: placed.length > 0 && amount > 0 && amount < Infinity ? minute % DAY_MINUTES : undefined, placed, minute };
}

/** To the millisecond, so that a phase from 0.2 s that lasts 0.1 s does not reach into one from 0.3 s. */
function rounded(seconds: number): number {
  return millisecondsOf(seconds) / 1000;
}

/** How many starts are in each step when a rate holds most, which is when some step begins. */
function atPeakOfRate(steps: readonly Step[], period: number): (step: Step) => number {
  const countAt = (minute: number, { from, to }: Step) => Math.ceil((to - minute) / period) - Math.ceil((from - minute) / period);
  const worst = maxBy(steps, ({ from }) => sumOf(steps, (step) => step.amount * countAt(from, step)))!;
  return (step) => countAt(worst.from, step);
}

/** A cron's starts, in minutes from 1970. */
function startsOf({ cron, zone }: CronSeries) {
  const byClock = new Map<Clock, readonly number[]>();
  const daysAround = (from: number, to: number) => cron.calendar.daysBetween(Math.floor(from / DAY_MINUTES) - 1, Math.floor(to / DAY_MINUTES) + 1);
  const timesWithin = (day: number, from: number, to: number) => {
    const clock = zone.clockOn(day);
    const times = getOrCreate(byClock, clock, () => inUtc(cron.times, clock));
    const [first, end] = [from - day * DAY_MINUTES, to - day * DAY_MINUTES];
    if (times[0] >= end || times[times.length - 1] < first) return [];
    return times[0] >= first && times[times.length - 1] < end ? times : times.filter((time) => time >= first && time < end);
  };
  return {
    /** From one minute up to, and without, another. */
    count: (from: number, to: number) => sumOf(daysAround(from, to), (day) => timesWithin(day, from, to).length),
    /** Those of the 24 hours from a minute, counted from that minute. */
    inDayFrom: (from: number) => ([] as number[]).concat(...daysAround(from, from + DAY_MINUTES)
      .map((day) => timesWithin(day, from, from + DAY_MINUTES).map((time) => day * DAY_MINUTES + time - from))),
  };
}
