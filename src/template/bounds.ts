import { formatNumber } from '../util/format';
import { InputError } from '../util/input-error';

/** Levels of lists, objects, functions and the references followed from them. */
export const MAX_NESTING = 400;
/** What one run may read from properties and definitions, with every copy that a function, a loop or a nested stack makes. */
export const MAX_CHARACTERS = 128_000_000;
export const MAX_VALUES = 4_000_000;
export const MAX_STACKS = 10_000;
export const MAX_STACK_NESTING = 25;
export const MAX_RESOURCES = 200_000;

export function tooDeep(file: string): InputError {
  return new InputError(`${file}: nested more than ${MAX_NESTING} levels deep, counting the references that it follows`);
}

/** Counts work that a small template can multiply, and refuses the input once it is too much. */
export class Allowance {
  private used = 0;

  constructor(private readonly limit: number, private readonly what: string) {}

  public spend(amount: number, file: string): void {
    this.used += amount;
    if (this.used > this.limit) throw new InputError(`${file}: passes the limit of ${formatNumber(this.limit)} ${this.what}`);
  }
}

/** The allowances of one run. */
export class Bounds {
  public readonly characters = new Allowance(MAX_CHARACTERS, 'characters in one run, counting what functions and nested stacks repeat');
  public readonly values = new Allowance(MAX_VALUES, 'values in one run, counting what functions and nested stacks repeat');
  public readonly stacks = new Allowance(MAX_STACKS, 'stacks');
  public readonly resources = new Allowance(MAX_RESOURCES, 'resources');
  private depth = 0;

  /** Goes one level further down, until `ascend`. */
  public descend(file: string): void {
    if (++this.depth > MAX_NESTING) throw tooDeep(file);
  }

  public ascend(): void {
    this.depth--;
  }
}
