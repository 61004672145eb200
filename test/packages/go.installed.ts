import { cpSync, writeFileSync } from 'node:fs';
import * as path from 'node:path';
import { FreshApp, SLOW } from './fresh-app';
import { testSynthesis } from './synthesis';
import { ROOT } from '../support/cdk-cli';

const app = new FreshApp('go');

beforeAll(() => {
  cpSync(path.join(ROOT, 'dist/go'), app.path('modules'), { recursive: true });
  // Not every module proxy has cdk-nag 3, so its module is made from its npm package, as its makers do.
  app.succeed(path.join(ROOT, 'node_modules/.bin/jsii-pacmak'), path.join(ROOT, 'node_modules/cdk-nag'),
    '--targets', 'go', '--code-only', '--no-npmignore', '--rosetta-unknown-snippets', 'verbatim', '--force-subdirectory', 'false', '--outdir', app.path('modules'));
  writeFileSync(app.path('modules/cdknag/go.mod'), 'module github.com/cdklabs/cdk-nag-go/cdknag/v3\n\ngo 1.25\n');
  // Without -trimpath, the build cache would hold nothing for an app in a new folder.
  app.succeed('go', 'build', '-mod=mod', '-trimpath', '-o', 'app');
}, SLOW);

testSynthesis(app, './app');
