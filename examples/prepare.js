// Installs and compiles what is missing or out of date. It runs before anything is installed, so it is plain JavaScript.
const { execSync } = require('node:child_process');
const { readdirSync, statSync } = require('node:fs');
const path = require('node:path');

process.chdir(path.join(__dirname, '..'));
const changed = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function update(target, sources, command) {
  if (sources.every((source) => changed(source) <= changed(target))) return;
  console.log(`$ ${command}`);
  execSync(command, { stdio: 'inherit' });
}

update('node_modules/.package-lock.json', ['package-lock.json'], 'npm ci --no-audit --no-fund');
update('bundle/index.js', readdirSync('src', { recursive: true }).map((file) => path.join('src', file)), 'npm run compile');
