// The least that any checker of an assembly must do.
import { readdirSync, readFileSync } from 'node:fs';

const folder = process.argv[2];
for (const file of readdirSync(folder)) {
  if (file.endsWith('.template.json')) JSON.parse(readFileSync(`${folder}/${file}`, 'utf8'));
}
