import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import * as path from 'node:path';
import { OFFLINE_ENV, ROOT } from '../support/cdk-cli';

/** For steps that download and compile. */
export const SLOW = 20 * 60_000;
export const TSC = path.join(ROOT, 'node_modules/typescript/bin/tsc');
export const MANIFEST: { version: string; peerDependencies: Record<string, string> } = readJson(ROOT, 'package.json');

export interface Outcome {
  readonly status: number | null;
  readonly stdout: string;
  /** Both streams. */
  readonly output: string;
}

export function readJson<T>(...parts: string[]): T {
  return JSON.parse(readFileSync(path.join(...parts), 'utf8'));
}

/** The file in a folder of dist/ whose name ends so. */
export function built(language: string, ending: string): string {
  const folder = path.join(ROOT, 'dist', language);
  const file = readdirSync(folder).find((name) => name.endsWith(ending));
  if (!file) throw new Error(`${folder} holds no ${ending} file. Run "npm run package" first.`);
  return path.join(folder, file);
}

/** A user's shell has nothing that npm, projen or jest set for this checkout. */
function userEnvironment(): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_|NODE_(ENV|PATH)$|JEST_|VIRTUAL_ENV$)/.test(name));
  const PATH = process.env.PATH!.split(path.delimiter).filter((folder) => !folder.startsWith(ROOT + path.sep)).join(path.delimiter);
  return { ...Object.fromEntries(inherited), ...OFFLINE_ENV, PATH, NO_COLOR: '1' };
}

/** A copy of one of the apps in apps/, outside the checkout, for the tests of the enclosing `describe`. */
export class FreshApp {
  public folder = '';

  constructor(name: string) {
    beforeAll(() => {
      this.folder = path.join(realpathSync(mkdtempSync(path.join(tmpdir(), 'quota-guard-'))), name);
      cpSync(path.join(__dirname, 'apps', name), this.folder, { recursive: true });
    });
    afterAll(() => rmSync(path.dirname(this.folder), { recursive: true }));
  }

  public path(...parts: string[]): string {
    return path.join(this.folder, ...parts);
  }

  public run(command: string, ...args: string[]): Outcome {
    const { status, stdout, stderr, error } = spawnSync(command, args, { cwd: this.folder, env: userEnvironment(), encoding: 'utf8', timeout: SLOW, maxBuffer: 2 ** 26 });
    if (error) throw error;
    return { status, stdout, output: stdout + stderr };
  }

  /** Runs a command that must succeed, and returns what it printed. */
  public succeed(command: string, ...args: string[]): string {
    const { status, stdout, output } = this.run(command, ...args);
    if (status !== 0) throw new Error(`${[command, ...args].join(' ')} ended with status ${status}:\n${output}`);
    return stdout;
  }

  public npmInstall(...packages: string[]): void {
    this.succeed('npm', 'init', '--yes');
    this.succeed('npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', ...packages);
  }
}
