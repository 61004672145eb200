import { parseJson } from '../util/files';
import { at, Json } from '../util/json';

/**
 * A JSON string, to its end even if it is never closed, so that a scan stays linear.
 * It looks for a quote after an even number of backslashes: a group that repeats for each escape can overflow the stack.
 */
export const JSON_STRING_PATTERN = String.raw`"[^"\\]*(?:"|[^]*?(?:(?<!\\)(?:\\\\)*"|$))`;

export interface Document {
  readonly json: Json;
  /** The line of a key of `Resources`. */
  lineOf(key: string): number | undefined;
}

/** Reads JSON or YAML. The content decides which: `.template` files hold either, and `cdk synth > a.json` writes YAML. */
export function parseDocument(text: string, file: string): Document {
  if (/^\s*\{\s*["}]/.test(text) || (/^\s*[{[/`]/.test(text) && /\.json$/i.test(file))) {
    try {
      return jsonDocument(text, file);
    } catch (error) {
      if (!/\.ya?ml$/i.test(file)) throw error;
    }
  }
  return yamlDocument(text, file);
}

export function yamlDocument(text: string, file: string): Document {
  // A cloud assembly holds no YAML, and should not pay for loading the parser.
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const { parseYaml }: typeof import('./yaml') = require('./yaml');
  const { json, lines } = parseYaml(text, file);
  return { json, lineOf: (key) => lines.get(at(json, 'Resources', key)) ?? lines.get(at(json, 'Resources')) };
}

export function jsonDocument(text: string, file: string): Document {
  const lines = new Map<string, number>();
  const unscanned = resourceLines(text);
  const lineOf = (key: string) => {
    while (!lines.has(key)) {
      const next = unscanned.next();
      if (next.done) break;
      lines.set(...next.value);
    }
    return lines.get(key);
  };
  return { json: parseJson(text, file), lineOf };
}

/** `JSON.parse` keeps no positions, so a file is scanned as far as its last finding. */
function* resourceLines(text: string): Generator<[key: string, line: number]> {
  const tokens = new RegExp(`(${JSON_STRING_PATTERN})(\\s*:)?|[{}]`, 'g');
  const lineBreaks = /\r\n?|\n/g;
  let depth = 0;
  let section = '';
  let line = 1;
  let lineBreak = lineBreaks.exec(text);
  for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
    const key = token[2] && token[1];
    if (token[1] === undefined) depth += token[0] === '{' ? 1 : -1;
    if (key && depth === 1) section = key;
    if (key && depth === 2 && section === '"Resources"') {
      for (; lineBreak && lineBreak.index < token.index; lineBreak = lineBreaks.exec(text)) line++;
      yield [JSON.parse(key), line];
    }
  }
}
