import { IConstruct } from 'constructs';
import { Options } from '../engine/options';
import { AddedAlarm } from '../report/report';
import { getOrCreate } from '../util/collections';

const GUARDS = new WeakMap<IConstruct, Guard>();

/** What one app has asked for: which constructs to check, and with which options. */
export class Guard {
  public static of(construct: IConstruct): Guard {
    return getOrCreate(GUARDS as Map<IConstruct, Guard>, construct.node.root, () => new Guard());
  }

  public options: Options = {};
  /** The alarms added so far, for the report. */
  public readonly alarms: AddedAlarm[] = [];
  private readonly covered = new Set<IConstruct>();

  /** Reports, at synthesis, the findings on everything below `scope`. */
  public cover(scope: IConstruct): void {
    this.covered.add(scope);
  }
}
