import { spawnSync, SpawnSyncReturns } from 'node:child_process';
import * as path from 'node:path';
import { ROOT } from './cdk-cli';

/** Runs the built command line. */
export function cli(args: string[], cwd = ROOT, nodeOptions: string[] = []): SpawnSyncReturns<string> {
  return spawnSync(process.execPath, [...nodeOptions, path.join(ROOT, 'bundle/cli.js'), ...args], { cwd, encoding: 'utf8', maxBuffer: 2 ** 28 });
}
