/** The `MaxConcurrency` settings at which an execution holds no more than it may. */
import { State } from './graph';
import { Occupancy } from './occupancy';
import { WideMap } from './sizes';
import { sumOf } from '../util/collections';

/** Child state machines may nest without end, and be started from many places. Past this there is no advice. */
const MAX_STEPS = 2000;

export interface Setting extends WideMap {
  readonly fits: number;
}

/** `undefined` where narrower Maps are not enough. */
export function narrowed(execution: Occupancy, limit: number): Setting[] | undefined {
  const settings = new Map<State, Setting>();
  let steps = 0;

  const fit = ({ awaited, parts }: Occupancy, allowed: number): boolean => {
    if (awaited <= allowed) return true;
    if (!parts || ++steps > MAX_STEPS) return false;
    if (parts.kind === 'map') {
      const { map, perIteration, body } = parts;
      const room = allowed - (awaited - map.width * perIteration);
      const fits = Math.min(Math.max(Math.floor(room / perIteration), 1), settings.get(map.state)?.fits ?? Infinity);
      if (fits < map.width) settings.set(map.state, { ...map, fits });
      return fit(body, room - (perIteration - body.awaited));
    }
    if (parts.kind === 'sequence') return parts.of.every((part) => fit(part, allowed));
    // The branches that have Maps share, in proportion, what the others leave.
    const wide = parts.of.filter(({ maps }) => maps.length > 0).sort((a, b) => a.awaited - b.awaited);
    let wanted = sumOf(wide, (branch) => branch.awaited);
    let left = allowed - (awaited - wanted);
    for (const branch of wide) {
      const share = Math.max(Math.floor(branch.awaited * left / wanted), 1);
      if (share > left || !fit(branch, share)) return false;
      left -= share;
      wanted -= branch.awaited;
    }
    return wide.length > 0;
  };

  const fitted = fit(execution, Math.floor(limit + 1e-9) - execution.detached);
  return fitted && settings.size > 0 ? [...settings.values()] : undefined;
}
