import { awscdk } from 'projen';

export function addReports(project: awscdk.AwsCdkConstructLibrary): void {
  project.addDevDeps();
}
