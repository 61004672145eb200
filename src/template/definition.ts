import { MAX_NESTING, tooDeep } from './bounds';
import { JSON_STRING_PATTERN, parseDocument } from './document';
import { isKnown, isReference, knownBytes } from './references';
import { Resource } from './resource';
import { readText } from '../util/files';
import { InputError } from '../util/input-error';
import { asText, at, isObject, Json } from '../util/json';

/** A state machine's definition, as far as the template gives it. */
export interface DefinitionSource {
  readonly json?: Json;
  /** The least size that it can have. */
  readonly bytes: number;
  /** Why it cannot be parsed, whatever its references hold. */
  readonly syntaxError?: string;
}

const PLACEHOLDER = /\$\{([^{}"\s]+)\}/g;
const STRING_OR_PLACEHOLDER = new RegExp(`${JSON_STRING_PATTERN}|${PLACEHOLDER.source}`, 'g');
/** Outside a string, references and the digits around them make one value. */
const STRING_OR_BARE_VALUE = new RegExp(`${JSON_STRING_PATTERN}|[\\w.+\\-\uFDD0\uFDD1]+`, 'g');
const STRING_OR_SPACE = new RegExp(`(${JSON_STRING_PATTERN})|\\s+`, 'g');
const JSON_STRING_CONTENT = /^[^"\\\p{Cc}]*(?:\\["\\/bfnrtu][^"\\\p{Cc}]*)*$/u;

/** Reads the definition in whichever way the resource gives it. Where it cannot, it is listed as unchecked. */
export function readDefinition(machine: Resource): DefinitionSource | undefined {
  const object = machine.get('Definition');
  const text = isObject(object) ? JSON.stringify(object) : asText(machine.get('DefinitionString') ?? object);
  if (text !== undefined) return isReference(text) ? unchecked(machine, 'which is known only at deployment') : parse(substitute(text, machine), machine);

  const location = machine.get('DefinitionS3Location');
  if (location === undefined) return unchecked(machine, 'which the resource does not give');
  const key = asText(at(location, 'Key') ?? location) ?? '';
  const file = machine.stack.source.definitionFile?.(machine.logicalId, key);
  if (file !== undefined) return readFile(file, machine);
  return unchecked(machine, isObject(location) || key.startsWith('s3://') ? 'which is in S3' : `whose file ${key} was not found`);
}

function readFile(file: string, machine: Resource): DefinitionSource | undefined {
  const text = readText(file);
  if (/^\s*\{/.test(text) && !/\.ya?ml$/i.test(file)) {
    const source = parse(substitute(text, machine), machine);
    // Whether a file's layout counts toward the size is not documented.
    return source?.json === undefined ? source : { ...source, bytes: knownBytes(text.replace(STRING_OR_SPACE, '$1')) };
  }
  let yaml: Json;
  try {
    yaml = parseDocument(text, file).json;
  } catch (error) {
    // Placeholders may make valid what is not yet.
    if (error instanceof InputError && error.message.includes('not valid')) return unchecked(machine, `which cannot be read: ${error.message}`);
    throw error;
  }
  return parse(substitute(JSON.stringify(yaml), machine), machine);
}

/** Applies `DefinitionSubstitutions`. A placeholder with no value is unknown. */
function substitute(text: string, machine: Resource): string {
  if (!text.includes('${')) return text;
  const { stack } = machine;
  const valueOf = (name: string) => {
    const value = asText(machine.get('DefinitionSubstitutions', name))
      ?? stack.references.keyed(`${stack.id}:${machine.logicalId}:\${${name}}`, () => ({ label: name }));
    stack.bounds.characters.spend(value.length, stack.source.file);
    return value;
  };
  const inString = (_: string, name: string) => {
    const value = valueOf(name);
    return JSON_STRING_CONTENT.test(value) ? value : JSON.stringify(value).slice(1, -1);
  };
  return text.replace(STRING_OR_PLACEHOLDER, (match, name?: string) => (name === undefined ? match.replace(PLACEHOLDER, inString) : valueOf(name)));
}

function parse(text: string, machine: Resource): DefinitionSource | undefined {
  const bytes = knownBytes(text);
  let json: Json;
  try {
    json = JSON.parse(text);
  } catch (error) {
    const quoted = text.replace(STRING_OR_BARE_VALUE, (match) => (match[0] === '"' || isKnown(match) ? match : `"${match}"`));
    // References inside strings cannot mend the syntax around them.
    if (quoted === text) return { bytes, syntaxError: (error as Error).message };
    try {
      json = JSON.parse(quoted);
    } catch {
      unchecked(machine, 'which is not valid JSON unless its references make it so');
      return { bytes };
    }
  }
  if (isDeeperThan(MAX_NESTING, json)) throw tooDeep(`${machine.stack.source.file}: the definition of ${machine.logicalId}`);
  return { json, bytes };
}

function isDeeperThan(levels: number, value: Json | undefined): boolean {
  return typeof value === 'object' && value !== null && (levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner)));
}

function unchecked(machine: Resource, why: string): undefined {
  machine.stack.deployment.leaveUnchecked(machine, `the definition, ${why}`);
  return undefined;
}
