import { Baseline } from './baseline-file';
import { occurrenceOf } from './causes';
import { Sighting } from './findings';
import { quotaById } from '../quotas/catalogue';
import { QuotaScope } from '../quotas/quota';
import { Finding } from '../report/report';
import { nearLimit } from '../rules/common/near-limit';
import { targetThrottleRisk } from '../rules/step-functions/target-throttle-risk';
import { getOrCreate, groupBy } from '../util/collections';

/** One place of one of the baseline's findings. It excuses one finding of today. */
interface Held {
  readonly origin: Finding;
  readonly at: Finding;
  /** Whether its stack is no longer among those checked, as when a file was renamed. */
  readonly isOrphan: boolean;
  /** Whether the report only counts it, and does not say where it is. */
  readonly isUnplaced?: boolean;
}

type Key = readonly unknown[];

/** A way to tell that a finding is one that the baseline holds: they share a key. */
interface Likeness {
  before(held: Held): Key[];
  now(finding: Finding): Key[];
}

const resource = ({ stack, constructPath, logicalId }: Finding) => [stack, constructPath ?? logicalId];
/** A token bucket is one limit, whether a finding names its rate or its size. */
const subject = ({ quota }: Finding) => quota?.replace(/-burst$/, '-rate');
const stacks = ({ stack, otherStacks = [] }: Finding) => [stack, ...otherStacks];
/** The cap of one function or job stands under the account's quota too, and only its size tells it from another. */
const shared = (one: Finding) => stacks(one).map((stack) => [one.rule, stack, subject(one), one.rule === targetThrottleRisk.id && one.limit]);
const isShared = ({ quota }: Finding) => quota !== undefined && [QuotaScope.REGION, QuotaScope.ACCOUNT].includes(quotaById(quota).scope);

function alike(keyOf: (finding: Finding) => Key, applies: (held: Held) => boolean = () => true): Likeness {
  return { before: (held) => (applies(held) ? [keyOf(held.at)] : []), now: (finding) => [keyOf(finding)] };
}

/** Closest first. No line or file of the code is among them, and the text only tells apart findings that are otherwise alike. */
const LIKENESSES: readonly Likeness[] = [
  alike((one) => [one.rule, resource(one), one.state, one.quota, one.message]),
  alike((one) => [one.rule, resource(one), one.state, one.quota, one.limit]),
  alike((one) => [one.rule, resource(one), one.state, subject(one)]),
  // A construct that was moved and kept its logical id.
  alike((one) => [one.rule, one.stack, one.logicalId ?? one.constructPath, one.state, subject(one)]),
  alike((one) => [one.rule, one.logicalId, one.state, subject(one)], ({ isOrphan }) => isOrphan),
  // A finding on a shared quota stands at its biggest user, which may change.
  {
    before: ({ at }) => (at.observed === undefined ? [] : shared(at)),
    now: (one) => (isShared(one) ? shared(one) : []),
  },
  // Bringing a risk back under its limit must not fail the run.
  {
    before: ({ at }) => (at.severity === 'warning' && at.quota ? [[resource(at), at.quota]] : []),
    now: (one) => (one.rule === nearLimit.id ? [[resource(one), one.quota]] : []),
  },
  { before: ({ origin, isUnplaced }) => (isUnplaced ? [[origin.rule, origin.quota]] : []), now: (one) => [[one.rule, one.quota]] },
];

/** Marks each sighting as new, grown or unchanged, and gives the baseline's findings that are gone. */
export function compareFindings(baseline: Baseline, sightings: readonly Sighting[], acknowledged: readonly Finding[], stackNames: readonly string[]) {
  const present = new Set(stackNames);
  const held = baseline.findings.flatMap((finding) => heldIn(finding, present, sightings.length));
  // A finding that is now acknowledged was not fixed.
  const pairs = pair(held, [...sightings.map(({ finding }) => finding), ...acknowledged]);
  const matched = new Set(pairs.values());
  const gone = groupBy(held.filter((one) => !matched.has(one) && !one.isUnplaced), ({ origin }) => origin);
  return {
    sightings: sightings.map(({ finding, cause }): Sighting => ({ finding: { ...finding, ...standingOf(finding, pairs.get(finding)) }, cause })),
    fixed: [...gone.values()].map(fixedAt),
  };
}

function heldIn(origin: Finding, present: ReadonlySet<string>, mostUnplaced: number): Held[] {
  const placed = [origin, ...origin.alsoAt ?? []].map((place): Held =>
    ({ origin, at: { ...origin, ...occurrenceOf(place) }, isOrphan: place.stack !== undefined && !present.has(place.stack) }));
  // A report with no `alsoAt` gives the other resources of a cause as a count alone.
  const more = origin.alsoAt ? undefined : / The same holds for ([\d,]+) more resources?\.$/.exec(origin.message)?.[1];
  const length = Math.min(Number(more?.replaceAll(',', '') ?? 0), mostUnplaced);
  return [...placed, ...Array.from({ length }, (): Held => ({ origin, at: origin, isOrphan: false, isUnplaced: true }))];
}

/** Among findings that are alike, the largest figures go together. */
function pair(held: readonly Held[], findings: readonly Finding[]): Map<Finding, Held> {
  const pairs = new Map<Finding, Held>();
  const free = new Set(held.slice().sort((a, b) => largerFirst(b.at, a.at)));
  const open = new Set(findings.slice().sort(largerFirst));
  for (const { before, now } of LIKENESSES) {
    if (free.size === 0 || open.size === 0) break;
    const byKey = new Map<string, Held[]>();
    for (const one of free) before(one).forEach((key) => getOrCreate(byKey, JSON.stringify(key), () => []).push(one));
    for (const finding of open) {
      for (const key of now(finding)) {
        const candidates = byKey.get(JSON.stringify(key)) ?? [];
        let match = candidates.pop();
        while (match && !free.delete(match)) match = candidates.pop();
        if (!match) continue;
        pairs.set(finding, match);
        open.delete(finding);
        break;
      }
    }
  }
  return pairs;
}

function figureOf({ observed }: Finding): number {
  return observed === null ? Number.MAX_VALUE : observed ?? 0;
}

function largerFirst(a: Finding, b: Finding): number {
  return figureOf(b) - figureOf(a);
}

function standingOf(finding: Finding, held: Held | undefined): Pick<Finding, 'baselineState' | 'observedBefore'> {
  if (!held) return { baselineState: 'new' };
  const { observed, quota } = held.at;
  const hasGrown = typeof observed === 'number' && quota === finding.quota && figureOf(finding) > observed;
  if (hasGrown) return { baselineState: 'grown', observedBefore: observed };
  // Its limit may have fallen, or a burst may have become a rate.
  return { baselineState: shareOf(finding) > shareOf(held.at) ? 'new' : 'unchanged' };
}

/** `NaN` where it has no figure or no limit. */
function shareOf({ observed, limit = NaN }: Finding): number {
  return (observed === null ? Infinity : observed ?? NaN) / limit;
}

/** A finding of the baseline, at those of its places where it is gone. */
function fixedAt([first, ...rest]: Held[]): Finding {
  const { rule, severity, message, fix, state, quota } = first.at;
  const alsoAt = rest.length > 0 ? rest.map(({ at }) => occurrenceOf(at)) : undefined;
  return { rule, severity, message, fix, ...occurrenceOf(first.at), state, quota, alsoAt };
}
