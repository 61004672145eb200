import { counterOf } from './counters';
import { Component, inSameLoop, isOneRing, State } from './graph';
import { Sizes } from './sizes';
import { awaitsWork } from './task';
import { sumOf } from '../util/collections';
import { stronglyConnected } from '../util/components';

export interface Loop {
  /** One way round: the one that passes most states for the time that it waits. */
  readonly lap: readonly State[];
  /** The Wait state that paces a polling loop. Absent where a lap has no known wait, or also awaits work of unknown length. */
  readonly wait?: State;
  /** The known seconds of one lap. */
  readonly seconds: number;
  /** Present where a counter ends the loop; `laps` too where its bound is a literal, and then within the timeout. */
  readonly counter?: { readonly laps?: number };
}

interface Step {
  readonly state: State;
  readonly previous?: Step;
  /** Totals from the loop's entry up to and including this state. */
  readonly states: number;
  readonly waited: number;
  readonly openEnded: number;
  cursor: number;
}

export function loopOf(component: Component, sizes: Sizes, timeout = Infinity): Loop {
  const { lap, polls } = busiestLap(component.states[0], sizes);
  const seconds = sumOf(lap, (state) => sizes.likelySeconds(state) ?? 0);
  const counter = counterOf(component, lap, sizes);
  return {
    lap,
    wait: polls ? lap.find((state) => state.type === 'Wait' && sizes.likelySeconds(state)) : undefined,
    seconds,
    counter: counter?.laps && timeout > 0 ? { laps: Math.min(counter.laps, Math.floor(timeout / seconds) + 1 || 1) } : counter,
  };
}

/** The least wait that every way round a loop passes, or 0. */
export function paceOf(component: Component, sizes: Sizes): number {
  const { states } = component;
  const waits = (state: State) => (state.type === 'Wait' ? sizes.seconds(state) ?? 0 : 0);
  const unpaced = (state: State) => state.transitions.map(({ to }) => to).filter((to) => inSameLoop(state, to) && waits(to) === 0);
  const skipsWaiting = isOneRing(component) ? !states.some(waits) : stronglyConnected(states.filter((state) => waits(state) === 0), unpaced)
    .some((ring) => ring.length > 1 || unpaced(ring[0]).includes(ring[0]));
  return skipsWaiting ? 0 : states.reduce((least, state) => Math.min(least, waits(state) || Infinity), Infinity);
}

/** One depth-first walk: each transition back onto the current path closes a lap, whose totals are differences. */
function busiestLap(entry: State, sizes: Sizes): { lap: State[]; polls: boolean } {
  /** A state that the walk has left again has no step. */
  const onPath = new Map<State, Step | undefined>();
  const stepTo = (state: State, previous?: Step): Step => {
    const step = {
      state,
      previous,
      states: (previous?.states ?? 0) + 1,
      waited: (previous?.waited ?? 0) + (state.type === 'Wait' ? sizes.likelySeconds(state) ?? 0 : 0),
      openEnded: (previous?.openEnded ?? 0) + Number(isOpenEnded(state, sizes)),
      cursor: 0,
    };
    onPath.set(state, step);
    return step;
  };

  let best = { last: undefined as Step | undefined, length: 0, score: -1 };
  for (let step: Step | undefined = stepTo(entry); step;) {
    const to: State | undefined = step.state.transitions[step.cursor++]?.to;
    const first = to && onPath.get(to);
    if (!to) {
      onPath.set(step.state, undefined);
      step = step.previous;
    } else if (first) {
      const before = first.previous ?? { states: 0, waited: 0, openEnded: 0 };
      const length = step.states - before.states;
      const score = step.waited > before.waited && step.openEnded === before.openEnded ? length / (step.waited - before.waited) : 0;
      if (score > best.score) best = { last: step, length, score };
    } else if (!onPath.has(to) && inSameLoop(entry, to)) {
      step = stepTo(to, step);
    }
  }
  const lap: State[] = [];
  for (let step = best.last; step && lap.length < best.length; step = step.previous) lap.push(step.state);
  return { lap: lap.reverse(), polls: best.score > 0 };
}

/** Whether a state may take a time that the lap's seconds leave out. */
function isOpenEnded(state: State, sizes: Sizes, nested = false): boolean {
  const seconds = sizes.likelySeconds(state);
  if (seconds === undefined ? state.type === 'Wait' || awaitsWork(state) : nested && seconds > 0) return true;
  return state.distributed || state.bodies.some((body) => body.states.some((inner) => isOpenEnded(inner, sizes, true)));
}
