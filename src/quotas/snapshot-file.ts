import { Snapshot } from './snapshot';
import { readJson } from '../util/files';
import { InputError } from '../util/input-error';
import { at, isObject, Json } from '../util/json';

export function parseSnapshot(json: Json | undefined, file: string): Snapshot {
  if (at(json, 'version') !== 1 || !isObject(at(json, 'accounts'))) throw new InputError(`${file}: not a version 1 account snapshot`);
  return json as unknown as Snapshot;
}

export function readSnapshot(file: string): Snapshot {
  return parseSnapshot(readJson(file), file);
}
