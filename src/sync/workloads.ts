import type { StateMachineListItem } from '@aws-sdk/client-sfn';
import { ExecutionsApi } from './executions-api';
import { isoTime, nameInArn, sortedRecord } from './lists';
import { PARTS } from './parts';
import { Peaks, readPeaks, Window } from './peaks';
import { longestFirst, mostAtOnce, mostStartsInAMinute, Run, runsOf } from './runs';
import { MOST_CALLS, Samples } from './samples';
import { Session } from './session';
import { DAY, MINUTE } from '../quotas/define';
import { ObservedWorkload, ObservedWorkloads } from '../quotas/snapshot';

/** Long enough to hold a run of every monthly job. */
export const OBSERVED_DAYS = 35;

/** What the Region's state machines and queries did, or `null` where AWS gives none of it. */
export async function readWorkloads(session: Session, listed: readonly StateMachineListItem[] | null): Promise<ObservedWorkloads | null> {
  const machines = listed ?? [];
  const to = new Date();
  const window: Window = { from: new Date(to.getTime() - OBSERVED_DAYS * DAY * 1000), to };
  const arns = machines.map(({ stateMachineArn }) => stateMachineArn!);
  // AWS lists no Express executions.
  const standard = machines.filter(({ type }) => type !== 'EXPRESS').map(({ stateMachineArn }) => stateMachineArn!);

  const api = new ExecutionsApi(session);
  const [peaks, runs] = await Promise.all([
    session.read(PARTS.metrics, () => readPeaks(session, arns, window)),
    session.readEach(PARTS.executions, standard, async (stateMachineArn) =>
      runsOf(await api.executions({ stateMachineArn }, window.from, MOST_CALLS.listPages), to)),
  ]);
  if (!peaks && ![...runs.values()].some(Boolean)) return null;

  const samples = new Map(arns.map((arn) => [arn, new Samples(api)]));
  await session.readEach(PARTS.histories, standard.filter((arn) => runs.get(arn)?.length), (arn) => samples.get(arn)!.readHistories(runs.get(arn)!));
  await session.readEach(PARTS.mapRuns, standard.filter((arn) => samples.get(arn)!.hasMapRuns), (arn) => samples.get(arn)!.readMapRuns(to));

  const observed = arns.map((arn) => [nameInArn(arn), workloadOf(arn, peaks, runs.get(arn), samples.get(arn)!)] as const);
  return {
    from: isoTime(window.from),
    to: isoTime(to),
    peakDmlQueries: peaks?.dmlQueries ?? null,
    peakDdlQueries: peaks?.ddlQueries ?? null,
    stateMachines: sortedRecord(observed.flatMap(([name, workload]) => (workload === undefined ? [] : [[name, workload] as const]))),
  };
}

/** `undefined` for a state machine that did not run, and `null` where that is not known. */
function workloadOf(arn: string, peaks: Peaks | null, runs: Run[] | null | undefined, samples: Samples): ObservedWorkload | null | undefined {
  if (!peaks && !runs) return null;
  const peak = peaks?.machines.get(arn);
  if (!peak && !runs?.length) return undefined;
  const [longest] = longestFirst(runs ?? []);
  const startsPerMinute = Math.max(peak?.startsPerMinute ?? 0, mostStartsInAMinute(runs ?? []));
  return {
    startsPerSecond: Number((startsPerMinute / MINUTE).toPrecision(4)),
    concurrentExecutions: runs?.length ? mostAtOnce(runs) : null,
    longestSeconds: Math.max(peak?.seconds ?? 0, longest ? (longest.stop - longest.start) / 1000 : 0) || null,
    ...samples.figures(),
  };
}
