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
const IN_ONE_RUN = 'in one run, counting what functions and nested stacks repeat';

export function tooDeep(file: string): InputError {
  return new InputError(`${file}: nested more than ${MAX_NESTING} levels deep, counting the references that it follows`);
}

function tooMuch(file: string, limit: number, what: string): InputError {
  return new InputError(`${file}: passes the limit of ${formatNumber(limit)} ${what}`);
}

/** Counts the work of one run, which a small template can multiply, and refuses the input once it is too much. */
export class Bounds {
  private values = 0;
  private characters = 0;
  private stacks = 0;
  private resources = 0;
  private depth = 0;

  public read(values: number, characters: number, file: string): void {
    if ((this.values += values) > MAX_VALUES) throw tooMuch(file, MAX_VALUES, `values ${IN_ONE_RUN}`);
    if ((this.characters += characters) > MAX_CHARACTERS) throw tooMuch(file, MAX_CHARACTERS, `characters ${IN_ONE_RUN}`);
  }

  public addStack(file: string): void {
    if (++this.stacks > MAX_STACKS) throw tooMuch(file, MAX_STACKS, 'stacks');
  }

  public addResource(file: string): void {
    if (++this.resources > MAX_RESOURCES) throw tooMuch(file, MAX_RESOURCES, 'resources');
  }

  /** Goes one level further down, until `ascend`. */
  public descend(file: string): void {
    if (++this.depth > MAX_NESTING) throw tooDeep(file);
  }

  public ascend(): void {
    this.depth--;
  }
}
