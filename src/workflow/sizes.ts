import { DataFlow, MapInput } from './data-flow';
import { Component, State } from './graph';
import { DeclaredWorkload } from './workload';
import { quotaById } from '../quotas/catalogue';
import { Range } from '../template/conditions';
import { References } from '../template/references';
import { asNumber, JsonObject } from '../util/json';

/** How wide a Map runs. */
export interface FanOut extends MapInput {
  /** `MaxConcurrency` within the service's cap; where only deployment or the input decides, its likely value. */
  readonly concurrency: number;
  /** The iterations that run at once: surely, and as far as we can tell at most. */
  readonly width: Range;
  /** The rounds of iterations that run one after another. */
  readonly waves: Range;
}

/** A Map as a finding names it. */
export interface WideMap {
  readonly state: State;
  readonly width: number;
  /** Whether its items are known, so that `width` is no assumption. */
  readonly sized: boolean;
}

export function concurrencyQuotaId({ distributed }: State): string {
  return distributed ? 'sfn.distributed-map-concurrency' : 'sfn.inline-map-concurrency';
}

/** The figures that a definition and its workload give to each state. */
export class Sizes {
  private dataFlow?: DataFlow;

  constructor(private readonly workload: DeclaredWorkload, private readonly references: References) {}

  public fanOut(map: State): FanOut {
    return map.fanOut ??= this.fanOutOf(map);
  }

  public wideMap(state: State): WideMap {
    const { width } = this.fanOut(state);
    return { state, width: width.max, sized: width.min === width.max };
  }

  /** How long a Wait state waits, or a Task is declared to take, where that is certain. */
  public seconds(state: State): number | undefined {
    if (state.type === 'Task') return this.workload.taskSeconds.get(state.name);
    const seconds = state.type === 'Wait' ? this.number(state, 'Seconds') : 0;
    return seconds && Math.max(seconds, 0);
  }

  /** The same, with parameters at their defaults. */
  public likelySeconds(state: State): number | undefined {
    return this.seconds(state) ?? (state.type === 'Wait' ? this.references.assumedNumber(state.raw.Seconds) : undefined);
  }

  /** The number at a path when a loop is entered. */
  public atEntry(loop: Component, path: string, jsonata: boolean): number | undefined {
    return this.flow().atEntry(loop, path, jsonata);
  }

  public number(state: State, field: string, settings: JsonObject = state.raw): number | undefined {
    const value = settings[field];
    if (typeof value === 'number') return value;
    const isComputed = settings[`${field}Path`] !== undefined || (state.jsonata && typeof value === 'string');
    return isComputed ? this.flow().number(state, field, settings) : asNumber(value);
  }

  private flow(): DataFlow {
    return this.dataFlow ??= new DataFlow(this.workload, this.references);
  }

  private fanOutOf(map: State): FanOut {
    const { items, iterations, endsShort } = this.flow().inputOf(map);
    const cap = quotaById(concurrencyQuotaId(map)).value;
    const isSet = map.raw.MaxConcurrency !== undefined || map.raw.MaxConcurrencyPath !== undefined;
    const sure = isSet ? this.number(map, 'MaxConcurrency') : 0;
    const setting = sure ?? this.references.assumedNumber(map.raw.MaxConcurrency) ?? 0;
    const concurrency = setting >= 1 ? Math.min(Math.floor(setting), cap) : cap;
    const fewest = sure === undefined ? 1 : concurrency;
    const most = sure === undefined ? cap : concurrency;
    const width = { min: Math.min(iterations.min, fewest), max: Math.min(iterations.max, concurrency) };
    const waves = { min: Math.ceil(iterations.min / most), max: Math.ceil(iterations.max / fewest) };
    return { items, iterations, endsShort, concurrency, width, waves };
  }
}
