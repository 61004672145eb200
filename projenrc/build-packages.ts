// Builds the packages in dist/ from the compiled library.
import { execFileSync } from 'node:child_process';
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';

interface Assembly {
  readonly dependencies: Record<string, string>;
  readonly dependencyClosure: Record<string, { readonly targets: { readonly go: { readonly moduleName: string } } }>;
}

function run(command: string, ...args: string[]): void {
  execFileSync(command, args, { stdio: 'inherit' });
}

function edit(file: string, change: (text: string) => string): void {
  writeFileSync(file, change(readFileSync(file, 'utf8')));
}

/** jsii-pacmak writes the versions that are installed here, which would force them on every app. */
function lowerGoRequirements(): void {
  const { dependencies, dependencyClosure }: Assembly = JSON.parse(readFileSync('.jsii', 'utf8'));
  const lowestOf = (module: string) => Object.entries(dependencies)
    .find(([name]) => module.startsWith(`${dependencyClosure[name].targets.go.moduleName}/`))?.[1].replace('^', 'v');
  edit('dist/go/cdkquotaguard/go.mod', (text) => text
    .replace(/^.* \/\/ indirect\n/gm, '')
    .replace(/^\t(\S+) (\S+)$/gm, (_, module, version) => `\t${module} ${lowestOf(module) ?? version}`));
}

/** jsii-pacmak's own build would make the package ask for the newest aws-cdk-lib of the day, and not the lowest that we support. */
function buildJava(): void {
  const source = 'dist/java-source';
  const pom = `${source}/pom.xml`;
  renameSync('dist/java', source);
  edit(pom, (text) => text.replace(/<version>\[([^,<]+),[^<]*</g, '<version>$1<'));
  run('mvn', '--batch-mode', '--quiet', '--file', pom, 'deploy', '-Dmaven.install.skip', `-DaltDeploymentRepository=dist::default::${pathToFileURL('dist/java')}`);
  rmSync(source, { recursive: true });
}

rmSync('dist', { recursive: true, force: true });
run('jsii-pacmak', '-v', '--targets', 'js,python');
// A Go module is its source, and test:packages compiles it.
run('jsii-pacmak', '-v', '--targets', 'java,go,dotnet', '--code-only');
lowerGoRequirements();
buildJava();
