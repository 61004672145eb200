import { awscdk } from 'projen';

export function addDocs(project: awscdk.AwsCdkConstructLibrary): void {
  project.addTask('docs', { description: 'Write docs/rules.md and docs/quotas.md from the source', exec: 'tsx projenrc/write-docs.ts' });
  for (const page of ['rules', 'quotas']) project.annotateGenerated(`/docs/${page}.md`);
}
