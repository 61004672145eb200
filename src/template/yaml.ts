import { CORE_SCHEMA, loadAll, LoadOptions, Type, YAMLException } from 'js-yaml';
import { MAX_NESTING, tooDeep } from './bounds';
import { sumOf } from '../util/collections';
import { InvalidSyntax, MAX_FILE_BYTES } from '../util/files';
import { InputError } from '../util/input-error';
import { Json } from '../util/json';

/** What one value weighs beside its text when aliases are expanded. */
const BYTES_PER_VALUE = 16;

const SCHEMA = CORE_SCHEMA.extend({
  implicit: [
    new Type('tag:yaml.org,2002:merge', { kind: 'scalar', resolve: (data) => data === '<<' }),
    // What would not be written the same again stays text, such as an account id with a leading zero or a hash like 1e500.
    new Type('tag:yaml.org,2002:int', { kind: 'scalar', resolve: (data) => /^-?(0|[1-9]\d{0,14})$/.test(data), construct: Number }),
    new Type('tag:yaml.org,2002:float', { kind: 'scalar', resolve: (data) => /^-?\d{1,15}\.\d+$/.test(data), construct: Number }),
  ],
  explicit: (['scalar', 'sequence', 'mapping'] as const).map((kind) => new Type('!', {
    kind,
    multi: true,
    construct: (data, tag = '') => ({ [tag === '!Ref' || tag === '!Condition' ? tag.slice(1) : `Fn::${tag.slice(1)}`]: data ?? '' }),
  })),
});

/** Reads YAML with CloudFormation's short-form functions. `lines` gives the line of the key that each mapping or list belongs to. */
export function parseYaml(text: string, file: string): { json: Json; lines: Map<unknown, number> } {
  const lines = new Map<unknown, number>();
  const opened: number[] = [];
  let hasAnchors = false;
  const options: LoadOptions & { maxDepth: number; maxTotalMergeKeys: number } = {
    schema: SCHEMA,
    json: true,
    maxDepth: MAX_NESTING,
    maxTotalMergeKeys: MAX_FILE_BYTES / BYTES_PER_VALUE,
    listener: (event, state) => {
      hasAnchors ||= typeof (state as { anchor?: string | null }).anchor === 'string';
      const line = event === 'open' ? opened.push(state.line + 1) : opened.pop()!;
      if (event === 'close' && (state.kind === 'mapping' || state.kind === 'sequence')) lines.set(state.result, line);
    },
  };
  let documents: Json[];
  try {
    documents = (loadAll(text, null, options) as Json[]).filter((document) => document !== null);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    if (error.reason.includes('maxDepth')) throw tooDeep(file);
    if (error.reason.includes('maxTotalMergeKeys')) throw runawayAliases(file);
    throw new InvalidSyntax(`${file}:${error.mark.line + 1}: not valid YAML: ${error.reason}${pastingHint(text)}`);
  }
  if (documents.length > 1) throw new InvalidSyntax(`${file}: holds ${documents.length} YAML documents, and CloudFormation reads only one`);
  const json = documents[0] ?? null;
  if (hasAnchors) refuseRunawayAliases(json, file);
  return { json, lines };
}

/** The parser's own reason does not name these two, which come with text copied from a page. */
function pastingHint(text: string): string {
  if (text.startsWith('```')) return '; the file starts with a Markdown fence';
  return /[:-]\u00A0|^ *\u00A0/m.test(text) ? '; the file has non-breaking spaces where YAML needs plain ones' : '';
}

function refuseRunawayAliases(root: Json, file: string): void {
  const sizes = new Map<object, number>();
  const sizeOf = (value: Json | undefined, depth: number): number => {
    if (typeof value !== 'object' || value === null) return BYTES_PER_VALUE + (typeof value === 'string' ? value.length : 0);
    // An alias inside its own anchor ends here too.
    if (depth > MAX_NESTING) throw tooDeep(file);
    let size = sizes.get(value);
    if (size === undefined) {
      const keys = Array.isArray(value) ? [] : Object.keys(value);
      size = BYTES_PER_VALUE + sumOf(keys, (key) => key.length) + sumOf(Object.values(value), (item) => sizeOf(item, depth + 1));
      sizes.set(value, size);
    }
    return size;
  };
  if (sizeOf(root, 1) > MAX_FILE_BYTES) throw runawayAliases(file);
}

function runawayAliases(file: string): InputError {
  return new InputError(`${file}: its YAML aliases expand past the limit of ${MAX_FILE_BYTES / 1024 / 1024} MiB`);
}
