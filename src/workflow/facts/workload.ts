import { isReference } from '../../template/references';
import { Resource } from '../../template/resource';
import { FUNCTION, functionBehind } from '../../template/targets';
import { TYPES } from '../../template/types';
import { NO_ENTRIES } from '../../util/collections';
import { quote } from '../../util/format';
import { asNumber, asText, isObject, Json } from '../../util/json';
import { didYouMean } from '../../util/suggest';
import { Problem } from '../graph/definition';
import { State } from '../graph/states';

const MAX_SUGGESTIONS = 5;
const KEYS = new Map<string, string[]>([
  [TYPES.stateMachine, ['ConcurrentExecutions', 'StartsPerSecond', 'Items', 'TaskSeconds', 'MaxConcurrency', 'ConcurrentQueries']],
  [TYPES.activity, ['Pollers', 'ConcurrentQueries']],
]);

/** The workload in a resource's metadata. What is wrong in it is a problem, and is otherwise ignored. */
export class DeclaredWorkload {
  public readonly concurrentExecutions?: number;
  public readonly startsPerSecond?: number;
  public readonly pollers?: number;
  public readonly concurrentQueries?: number;
  public readonly items: ReadonlyMap<string, number> = NO_ENTRIES;
  public readonly taskSeconds: ReadonlyMap<string, number> = NO_ENTRIES;
  public readonly maxConcurrency: ReadonlyMap<string, number> = NO_ENTRIES;
  public readonly problems: Problem[] = [];

  /** `states` is absent where the definition could not be read. */
  constructor(public readonly resource: Resource, private readonly states?: readonly State[]) {
    const workload = resource.setting('Workload');
    if (workload === undefined) return;
    const keys = KEYS.get(resource.type) ?? ['ConcurrentQueries'];
    for (const [key, value] of this.entries('The workload', workload)) {
      if (!keys.includes(key)) this.problem(`The workload has the unknown key ${quote(key)}.${this.hint(key, keys)}`);
      else if (key === 'ConcurrentExecutions') this.concurrentExecutions = this.number(key, value, 'whole', 1);
      else if (key === 'StartsPerSecond') this.startsPerSecond = this.number(key, value, 'any');
      else if (key === 'Pollers') this.pollers = this.number(key, value, 'whole');
      else if (key === 'ConcurrentQueries') this.concurrentQueries = this.number(key, value, 'whole');
      else if (key === 'MaxConcurrency') this.maxConcurrency = this.byState(key, value, 'Map');
      else if (key === 'Items') this.items = this.byState(key, value, 'Map');
      else this.taskSeconds = this.byState(key, value, 'Task');
    }
  }

  /** What it speaks of. The queries of a function's alias or version are those of the function. */
  public get subject(): Resource {
    const { type, stack, logicalId } = this.resource;
    return (type in FUNCTION.aliases! && functionBehind(stack.ref(logicalId), stack)) || this.resource;
  }

  private byState(key: string, value: Json | undefined, type: string): Map<string, number> {
    const figures = new Map<string, number>();
    const names = this.states && new Set(this.states.filter((state) => state.type === type).map(({ name }) => name));
    for (const [name, figure] of this.entries(key, value)) {
      if (names && !names.has(name)) {
        this.problem(`The workload's ${key} names ${quote(name)}, which is no ${type} state.${this.hint(name, names)}`);
        continue;
      }
      const number = this.number(`${key} of ${quote(name)}`, figure, type === 'Map' ? 'whole' : 'any');
      if (number !== undefined) figures.set(name, number);
    }
    return figures;
  }

  private entries(what: string, value: Json | undefined): [string, Json | undefined][] {
    if (isObject(value)) return Object.entries(value);
    if (!this.isUnknown(what, value)) this.problem(`${what} must be a map of names to values.`);
    return [];
  }

  private number(what: string, value: Json | undefined, kind: 'whole' | 'any', least = 0): number | undefined {
    const number = asNumber(value);
    if (number !== undefined && number >= least && (kind === 'any' || Number.isInteger(number))) return number;
    if (!this.isUnknown(what, value)) {
      this.problem(`The workload's ${what} must be a ${kind === 'whole' ? 'whole ' : ''}number of ${least} or more, got ${quote(asText(value) ?? 'something else')}.`);
    }
    return undefined;
  }

  private isUnknown(what: string, value: Json | undefined): boolean {
    if (isReference(value)) this.resource.stack.deployment.leaveUnchecked(this.resource, `a part of the workload that is known only at deployment (${what})`);
    return isReference(value);
  }

  private hint(typed: string, candidates: Iterable<string>): string {
    return this.problems.length < MAX_SUGGESTIONS ? didYouMean(typed, candidates) : '';
  }

  private problem(message: string): void {
    this.problems.push({ message });
  }
}
