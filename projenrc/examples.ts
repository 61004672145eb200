import { awscdk } from 'projen';

export function addExamples(project: awscdk.AwsCdkConstructLibrary): void {
  project.addDevDeps('jsonata@^2');
}
