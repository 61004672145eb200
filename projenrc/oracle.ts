import { awscdk } from 'projen';

export function addOracle(project: awscdk.AwsCdkConstructLibrary): void {
  project.addTask('test:oracle', {
    description: 'Run generated definitions in moto_server, which must be on the PATH, and compare their histories with the estimates',
    exec: 'tsx test/oracle/main.ts',
    receiveArgs: true,
  });
}
