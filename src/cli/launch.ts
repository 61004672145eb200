#!/usr/bin/env node
// Starts the bundled command line. A check is over in a fraction of a second, and compiling would take a third of that.
import { appendFileSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import * as path from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});
// Up to the largest apps, optimizing costs more than it saves, and so does the memory for a larger young generation.
// Node's own modules, such as those behind stdout, load slowly after this.
setFlagsFromString('--no-opt --semi-space-growth-factor=1');

/** The cache starts with a byte for each hash of a command line: whether a run of it has added the functions that it uses. */
const HASHES = 4096;
const hash = Buffer.from([process.cwd(), ...process.argv.slice(2)].join()).reduce((sum, byte) => (sum * 31 + byte) % HASHES, 0);

const file = path.join(__dirname, 'command.js');
// V8 refuses bytecode from another version of itself, but not from another source of the same length.
const cache = `${file}.${Math.round(statSync(file).mtimeMs)}.cache`;
const saved = orNothing(() => readFileSync(cache));
const script = new Script(readFileSync(file, 'utf8'), { filename: file, cachedData: saved?.subarray(HASHES) });
const added = saved && !script.cachedDataRejected ? saved.subarray(0, HASHES) : Buffer.alloc(HASHES);

// Node 20 has no module.enableCompileCache(). Saved at the end, the cache also holds the functions that were compiled on first use.
if (process.argv[2] === 'check' && !added[hash] && !process.env.NODE_DISABLE_COMPILE_CACHE) {
  process.once('exit', () => orNothing(() => {
    const unfinished = `${file}.${process.pid}.cache`;
    added[hash] = 1;
    // This fails in a read-only folder, before any time goes into the bytecode.
    writeFileSync(unfinished, added);
    appendFileSync(unfinished, script.createCachedData());
    renameSync(unfinished, cache);
  }));
}
script.runInThisContext()(require, file, __dirname);

/** The cache may be absent, and the package's folder read-only. */
function orNothing<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch {
    return undefined;
  }
}
