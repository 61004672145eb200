import { awscdk } from 'projen';

const IMPORT_ORDER = { groups: ['builtin', 'external'], alphabetize: { order: 'asc', caseInsensitive: true } };

export function addExamples(project: awscdk.AwsCdkConstructLibrary): void {
  // The tests evaluate the expressions that AthenaQuery writes.
  project.addDevDeps('jsonata@^2');

  // The examples import the built package by its name, and linting comes before building.
  project.eslint?.addOverride({
    files: ['examples/**'],
    rules: {
      'import/no-unresolved': ['error', { ignore: ['^cdk-quota-guard$'] }],
      'import/order': ['warn', { ...IMPORT_ORDER, pathGroups: [{ pattern: 'cdk-quota-guard', group: 'external' }], pathGroupsExcludedImportTypes: [] }],
    },
  });

  // Plain scripts, because a fresh clone has no projen to run a task with.
  project.setScript('demo', 'node examples/prepare.js && node --import tsx examples/demo.ts');
  project.setScript('test:cfn-lint', 'node examples/prepare.js && node --import tsx examples/cfn-lint.ts');
}
