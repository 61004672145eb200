import { readFileSync, statSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { InputError } from './input-error';
import { Json } from './json';

/** CloudFormation itself stops at 1 MB. */
export const MAX_FILE_BYTES = 32 * 1024 * 1024;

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

export function readText(file: string): string {
  return onFile(file, () => {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error('not a file');
    if (stats.size > MAX_FILE_BYTES) throw new Error(`larger than the limit of ${MAX_FILE_BYTES / 1024 / 1024} MiB`);
    return legacyHookDecode(readFileSync(file));
  });
}

export function parseJson(text: string, file: string): Json {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`${file}: not valid JSON: ${(error as Error).message}`);
  }
}

export function readJson(file: string): Json {
  return parseJson(readText(file), file);
}
