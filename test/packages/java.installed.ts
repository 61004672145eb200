import * as path from 'node:path';
import { pathToFileURL } from 'node:url';
import { FreshApp, MANIFEST, SLOW } from './fresh-app';
import { testSynthesis } from './synthesis';
import { ROOT } from '../support/cdk-cli';

const app = new FreshApp('java');

beforeAll(() => {
  app.succeed('mvn', '--batch-mode', '--quiet', 'compile', 'dependency:copy-dependencies',
    // Maven would take an earlier build of the same version from the usual local repository.
    `-Dmaven.repo.local=${app.path('repository')}`,
    `-Dguard.repository=${pathToFileURL(path.join(ROOT, 'dist/java'))}`,
    `-Dguard.version=${MANIFEST.version}`);
}, SLOW);

testSynthesis(app, 'java', '-classpath', ['target/classes', 'target/dependency/*'].join(path.delimiter), 'Main');
