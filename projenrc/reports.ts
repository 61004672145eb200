import { awscdk } from 'projen';

export function addReports(project: awscdk.AwsCdkConstructLibrary): void {
  // The SARIF schema, and the parsers that read each format back in the tests.
  project.addDevDeps('@microsoft/jest-sarif@1.0.0-beta.0', '@types/sarif', 'ajv@^6', '@types/markdown-it@^14', 'markdown-it@^14', 'parse5@^7', 'saxes');

  const bench = project.addTask('bench', { description: 'Time synthesis and check against their peers; name sections to run only those' });
  bench.spawn(project.compileTask);
  bench.exec('tsx test/bench/main.ts', { receiveArgs: true });
}
