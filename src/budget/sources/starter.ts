import { Condition } from '../../template/conditions';
import { Resource } from '../../template/resource';
import { allBehind, Kind } from '../../template/targets';
import { Written } from '../../template/written';
import { Json } from '../../util/json';
import { QueryKind } from '../../workflow/facts/sql';
import { Schedule } from '../timeline/timeline';

export type StarterKind = 'schedule' | 'event' | 'pipe' | 'api' | 'iot' | 'queue' | 'stream' | 'pipeline' | 'service' | 'principal' | 'deployment';

/** What bounds a starter, and what it passes. */
export interface StartDetails {
  /** Bounds it in time. Each starter has an object of its own. */
  readonly schedule?: Schedule;
  /** Why a starter of the kind `schedule` has none: "its expression is known only at deployment". */
  readonly unreadable?: string;
  /** An API's throttle that the template sets. With no burst set, the burst is the rate. */
  readonly throttle?: { readonly rate: number; readonly burst: number };
  /** Of an API: `POST /reports`. */
  readonly route?: string;
  /** An event source's most invocations at once, or a service's most tasks. */
  readonly concurrency?: number;
  /** The tasks or array jobs that one start launches, if more than one. */
  readonly count?: number;
  /** The literal input that it passes. It may hold references, also for the placeholders of an input transformer. */
  readonly input?: Json;
  /** What it has the CDK's own function run. Any other function is taken to run DML. */
  readonly queryKind?: QueryKind | 'none';
  /** Whether its schedule rests on a parameter's default. */
  readonly assumed?: boolean;
  /** Of a principal that may start any state machine and names none. It is given only to those that nothing else starts. */
  readonly broad?: boolean;
}

/** Something that starts a state machine or invokes a function. One for each target of a rule, and each route and stage of an API. */
export interface Starter extends StartDetails {
  readonly kind: StarterKind;
  /** The rule, schedule, pipe, API or mapping; for a principal, the function, job, task or role. */
  readonly resource: Resource;
  /** The state machine, or the function, job or task. */
  readonly target: Resource;
  /** When this start exists: the conditions of the resource and the target are part of it. */
  readonly condition: Condition;
}

/** What may call `athena:StartQueryExecution`, and is no state machine. */
export interface QueryCaller {
  /** A function, job, task or instance; a schedule that calls Athena itself; or the role, user, group or policy that nothing here uses. */
  readonly resource: Resource;
  readonly condition: Condition;
  /** Its own cap: reserved concurrency, `MaxConcurrentRuns`, or the tasks of its services. */
  readonly instances?: number;
  readonly timeoutSeconds?: number;
  /** These four are of a Scheduler target that calls Athena. */
  readonly schedule?: Schedule;
  readonly unreadable?: string;
  readonly sql?: string;
  readonly workGroup?: string;
}

export interface Variant extends StartDetails {
  readonly when?: Condition;
}

/** A connection that a template makes, before it is known whether its target matters. */
export interface Wire {
  readonly kind: StarterKind;
  readonly resource: Resource;
  readonly targets: readonly Resource[];
  /** `false` if it is switched off, which still accounts for its role. */
  readonly condition: Condition;
  /** The role that it starts its targets with. */
  readonly role?: Written;
  /** Whether it starts a state machine that each request names, so that only its role tells which. */
  readonly isOpen?: boolean;
  /** Read only for the targets that matter. Each is a starter. */
  readonly variants?: () => readonly Variant[];
}

export function targetsAt(place: Written, ...kinds: Kind[]): Resource[] {
  const { nameOrArn: value, stack } = place;
  const referenced = stack.references.behind(value)?.resource;
  // The type of what is referred to saves looking through the names of each kind.
  const likely = referenced && kinds.find(({ types }) => types.includes(referenced.type));
  return likely ? [referenced] : kinds.flatMap((kind) => allBehind(kind, value, stack));
}
