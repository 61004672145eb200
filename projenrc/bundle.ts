// Turns jsii's output into the files that the package runs: few files load faster than many,
// and jsii allows no run-time dependency that is not a jsii module.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { BuildOptions, buildSync } from 'esbuild';

interface JsiiType {
  readonly name: string;
  readonly kind: string;
  readonly locationInModule: { readonly filename: string };
}

const bundledPackages = new Set<string>();

function bundle(options: BuildOptions): void {
  const { metafile } = buildSync({
    bundle: true,
    platform: 'node',
    target: 'node20',
    metafile: true,
    legalComments: 'none',
    logLevel: 'warning',
    ...options,
  });
  for (const input of Object.keys(metafile!.inputs)) {
    const folder = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0];
    if (folder) bundledPackages.add(folder);
  }
}

/** An entry point that loads each export on first use, so that an app pays for cdk-nag only if it uses the pack. */
function lazyIndex(): string {
  const types: JsiiType[] = Object.values(JSON.parse(readFileSync('.jsii', 'utf8')).types);
  return types.filter(({ kind }) => kind !== 'interface').map(({ name, locationInModule }) => {
    const module = locationInModule.filename.replace(/^src/, './lib').replace(/\.ts$/, '.js');
    // Node finds the named exports for ES modules by the assignment, and drops one whose getter it can see.
    return `exports.${name} = undefined; lazily('${name}', () => require('${module}').${name});`;
  }).join('\n') + '\nfunction lazily(name, get) { Object.defineProperty(exports, name, { enumerable: true, configurable: true, get }); }';
}

function licences(): string {
  return [...bundledPackages].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, 'utf8') : ''}`;
  }).join('\n\n');
}

rmSync('bundle', { recursive: true, force: true });
bundle({ stdin: { contents: lazyIndex(), resolveDir: '.' }, outfile: 'bundle/index.js', external: ['aws-cdk-lib', 'constructs', 'cdk-nag'] });
bundle({ entryPoints: ['src/cli/main.ts'], outfile: 'bundle/cli.js', external: ['./sdk.js'] });
bundle({ entryPoints: ['src/sync/sdk.ts'], outfile: 'bundle/sdk.js', minify: true });
writeFileSync('bundle/THIRD_PARTY_LICENSES', licences());
