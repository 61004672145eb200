import { inSameLoop, State } from './graph';
import { errorsOf, mayMatch } from './retry';
import { classify, Statement } from './sql';
import { argumentOf, calls } from './task';
import { Deployment } from '../template/deployment';
import { isKnown } from '../template/references';
import { Resource } from '../template/resource';
import { TYPES } from '../template/types';
import { getOrCreate } from '../util/collections';
import { stringsIn } from '../util/json';

export const THROTTLED = 'Athena.TooManyRequestsException';

/** A task that starts an Athena query. Its texts may be partly known. */
export interface Query extends Statement {
  readonly state: State;
  readonly sql: string;
  readonly workGroup?: Resource;
  readonly outputLocation?: string;
  /** Whether it runs on a capacity reservation, and so is exempt from the quotas on active queries. */
  readonly reserved: boolean;
  /** Whether it may be exempt, or run in another account, for all that we know. */
  readonly uncertain: boolean;
}

/** Also gives each of those tasks its `query`. */
export function queriesOf(tasks: readonly State[], machine: Resource, reservations: Reservations): Query[] {
  const { references, deployment, environment } = machine.stack;
  return tasks.filter((state) => calls(state, 'athena', 'startQueryExecution')).map((state) => {
    const sql = argumentOf(state, references, 'QueryString') ?? '';
    const name = argumentOf(state, references, 'WorkGroup') ?? 'primary';
    const assigned = reservations.in(machine);
    const { kind, writesTableToResults } = classify(sql);
    return state.query = {
      kind,
      writesTableToResults,
      state,
      sql,
      workGroup: deployment.find(TYPES.workGroup, name, environment),
      outputLocation: argumentOf(state, references, 'ResultConfiguration', 'OutputLocation'),
      reserved: assigned.certain.has(name),
      uncertain: state.raw.Credentials !== undefined || assigned.possible.has(name) || assigned.open
        || (assigned.possible.size > 0 && !isKnown(name)),
    };
  });
}

/** Whether a state tries again when Athena refuses a query, by a retrier or by a catcher that loops back. */
export function retriesThrottling(state: State): boolean {
  const retrier = state.retriers.find(({ errors }) => mayMatch(errors, THROTTLED));
  if (retrier && retrier.mostAttempts > 0) return true;
  const catcher = state.catchers.find(({ clause }) => mayMatch(errorsOf(clause), THROTTLED));
  return catcher !== undefined && inSameLoop(state, catcher.to);
}

interface Assigned {
  readonly certain: Set<string>;
  readonly possible: Set<string>;
  /** Whether some assigned workgroup is not known. */
  open: boolean;
}

/** The workgroups that capacity reservations hold, by environment. */
export class Reservations {
  private readonly byEnvironment = new Map<unknown, Assigned>();

  constructor(deployment: Deployment) {
    for (const reservation of deployment.ofType(TYPES.capacityReservation)) {
      const assigned = this.in(reservation);
      const assignments = reservation.get('CapacityAssignmentConfiguration', 'CapacityAssignments');
      for (const name of stringsIn(assignments)) {
        assigned.possible.add(name);
        if (reservation.condition === true) assigned.certain.add(name);
        assigned.open ||= !isKnown(name) && !deployment.find(TYPES.workGroup, name, reservation.environment);
      }
    }
  }

  public in({ environment }: Resource): Assigned {
    return getOrCreate(this.byEnvironment, environment, () => ({ certain: new Set(), possible: new Set(), open: false }));
  }
}
