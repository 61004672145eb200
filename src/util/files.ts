import { readFileSync, statSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { InputError } from './input-error';
import { Json } from './json';

const MIB = 1024 * 1024;
/** Of a template or a definition. CloudFormation itself stops at 1 MB. */
export const MAX_FILE_BYTES = 16 * MIB;
/** Of the CDK's manifests and metadata, which grow with the whole app. */
export const MAX_MANIFEST_BYTES = 128 * MIB;

/** A file that is no JSON or YAML. */
export class InvalidSyntax extends InputError {}

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Turns a failure of the file system into a message that names the file. */
export function onFile<T>(file: string, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new InputError(`${file}: ${code === 'ENOENT' ? 'no such file or folder' : message}`);
  }
}

export function readBytes(file: string, maxBytes: number): Buffer {
  return onFile(file, () => {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error('not a file');
    if (stats.size > maxBytes) throw new Error(`larger than the limit of ${maxBytes / MIB} MiB`);
    return readFileSync(file);
  });
}

export function readText(file: string, maxBytes = MAX_FILE_BYTES): string {
  return legacyHookDecode(readBytes(file, maxBytes));
}

export function parseJson(text: string, file: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    const { reason, line } = jsonFault(text);
    throw new InvalidSyntax(`${file}: not valid JSON: ${reason} (line ${line})`);
  }
}

/** Why `text` is no JSON, and where. Node's own message quotes the text around the fault, which may be a secret. */
export function jsonFault(text: string): { reason: string; line: number } {
  let message = '';
  try {
    JSON.parse(text);
  } catch (error) {
    message = (error as Error).message;
  }
  const [, reason = 'Unexpected text', cut, excerpt] = /^(Unexpected token '[^]{1,2}'), (\.{3})?"([^]*)"(?:\.{3})? is not valid JSON$/.exec(message) ?? [];
  // An excerpt that is cut at its start begins ten characters before the fault.
  const position = excerpt === undefined ? Number(/at position (\d+)/.exec(message)?.[1] ?? text.length) : cut ? text.indexOf(excerpt) + 10 : 0;
  return { reason: message.endsWith('is not valid JSON') ? reason : message.replace(/ \(line \d+ column \d+\)$/, ''), line: text.slice(0, position).split(/\r\n?|\n/).length };
}

export function readJson(file: string): Json {
  return parseJson(readText(file, MAX_MANIFEST_BYTES), file);
}
