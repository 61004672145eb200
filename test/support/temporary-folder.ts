import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import * as path from 'node:path';

/** Gives a test run a temporary folder of its own, since every CDK app leaves an assembly there. */
export default function useOwnTemporaryFolder(): void {
  const folder = mkdtempSync(path.join(tmpdir(), 'quota-tests-'));
  process.env.TMPDIR = process.env.TEMP = folder;
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
}
