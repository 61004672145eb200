import { JSON_STRING_PATTERN } from '../util/json';

/** Each search reads the whole text, though much faster than a scan does. */
export const MAX_SEARCHES = 50;
const BLOCK = 1024;
/** A search would miss a key that is written with one. */
const ESCAPED_LETTER = /\\u00[3-7]/;
const COLON = /\s*:/y;

/** Finds the lines of a JSON template's resources, since `JSON.parse` keeps no positions. */
export class ResourceLines {
  private readonly lines = new Map<string, number>();
  private readonly unscanned: Iterator<[key: string, offset: number]>;
  private searchesLeft?: number;
  /** The line on which each block starts, as far as they have been counted. */
  private readonly firstLines = [1];
  private lineBreak?: string;

  constructor(private readonly text: string) {
    this.unscanned = resourceKeys(text);
  }

  /** `key` is one of `Resources`. */
  public of(key: string): number | undefined {
    this.searchesLeft ??= ESCAPED_LETTER.test(this.text) ? 0 : MAX_SEARCHES;
    const found = !this.lines.has(key) && this.searchesLeft-- > 0 ? onlyPlaceOf(key, this.text) : undefined;
    if (found !== undefined) this.lines.set(key, this.lineAt(found));
    while (!this.lines.has(key)) {
      const next = this.unscanned.next();
      if (next.done) break;
      this.lines.set(next.value[0], this.lineAt(next.value[1]));
    }
    return this.lines.get(key);
  }

  private lineAt(offset: number): number {
    const block = Math.floor(offset / BLOCK);
    const { firstLines } = this;
    for (let last = firstLines.length - 1; last < block; last++) firstLines.push(firstLines[last] + this.breaksIn(last * BLOCK, (last + 1) * BLOCK));
    return firstLines[block] + this.breaksIn(block * BLOCK, offset);
  }

  private breaksIn(start: number, end: number): number {
    const lineBreak = this.lineBreak ??= this.text.includes('\n') ? '\n' : '\r';
    const part = this.text.slice(start, end);
    let count = 0;
    for (let at = part.indexOf(lineBreak); at >= 0; at = part.indexOf(lineBreak, at + 1)) count++;
    return count;
  }
}

/** `undefined` where the same key stands in several objects. */
function onlyPlaceOf(key: string, text: string): number | undefined {
  // A search that starts with a quote would stop at every string.
  const rest = JSON.stringify(key).slice(1);
  let place: number | undefined;
  for (let at = text.indexOf(rest); at >= 0; at = text.indexOf(rest, at + 1)) {
    COLON.lastIndex = at + rest.length;
    if (text[at - 1] !== '"' || !COLON.test(text)) continue;
    if (place !== undefined) return undefined;
    place = at;
  }
  return place;
}

function* resourceKeys(text: string): Generator<[key: string, offset: number]> {
  const tokens = new RegExp(`(${JSON_STRING_PATTERN})(\\s*:)?|[{}]`, 'g');
  let depth = 0;
  let section = '';
  for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
    const key = token[2] && token[1];
    if (token[1] === undefined) depth += token[0] === '{' ? 1 : -1;
    if (key && depth === 1) section = key;
    if (key && depth === 2 && section === '"Resources"') yield [JSON.parse(key), token.index];
  }
}
