// Preloaded into each timed process: writes its peak memory, in KiB, to descriptor 3.
import { readFileSync, writeSync } from 'node:fs';

process.on('exit', () => {
  // On Linux, maxRSS starts at the size of the parent process.
  const peak = process.platform === 'linux'
    ? /VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))![1]
    : process.resourceUsage().maxRSS;
  writeSync(3, String(peak));
});
