import { awscdk } from 'projen';

export function addSync(project: awscdk.AwsCdkConstructLibrary): void {
  project.addDevDeps();
}
