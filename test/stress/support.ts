import { spawnSync } from 'node:child_process';
import * as path from 'node:path';
import { Report } from '../../src/report/report';
import { Json, JsonObject } from '../../src/util/json';
import { folderOf, resource } from '../support/templates';

const CLI = path.join(__dirname, '../../bundle/cli.js');
const HEAP_MEGABYTES = 512;
/** Not a measure of speed: it ends a run that would take hours. */
const KILL_AFTER_MILLIS = 90_000;

export type Files = Record<string, string | JsonObject>;

function run(files: Files, given = Object.keys(files)[0]) {
  const cwd = folderOf(Object.fromEntries(Object.entries(files).map(([name, content]) => [name, typeof content === 'string' ? content : JSON.stringify(content)])));
  return spawnSync(process.execPath, [`--max-old-space-size=${HEAP_MEGABYTES}`, CLI, 'check', given, '--format', 'json'], {
    cwd, encoding: 'utf8', timeout: KILL_AFTER_MILLIS, maxBuffer: Infinity,
  });
}

/** The command line's report on the first file, or on `given`. */
export function reportOn(files: Files, given?: string): Report {
  const { status, stdout, stderr } = run(files, given);
  expect({ stderr, status }).toEqual({ stderr: '', status: expect.any(Number) });
  return JSON.parse(stdout);
}

/** The message with which the command line refuses the first file, or `given`. */
export function refusalOf(files: Files, given?: string): string {
  const { status, stdout, stderr } = run(files, given);
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toMatch(/^error: [^\n]+\n$/);
  return stderr;
}

export function template(resources: JsonObject, sections: JsonObject = {}): Files {
  return { 't.json': { ...sections, Resources: resources } };
}

export function nestedStack(TemplateURL: string, Parameters?: Json): JsonObject {
  return resource('CloudFormation::Stack', { TemplateURL, Parameters });
}

export function nestedLists(levels: number): string {
  return '['.repeat(levels) + ']'.repeat(levels);
}
