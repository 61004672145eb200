import { spawnSync, SpawnSyncReturns } from 'node:child_process';
import * as path from 'node:path';

export const ROOT = path.resolve(__dirname, '../..');

/** Keeps the CDK CLI and the SDK off the network: every endpoint is a closed port on this machine. */
export const OFFLINE_ENV = {
  AWS_EC2_METADATA_DISABLED: 'true',
  CDK_DISABLE_CLI_TELEMETRY: 'true',
  CDK_DISABLE_VERSION_CHECK: 'true',
  AWS_ACCESS_KEY_ID: 'x',
  AWS_SECRET_ACCESS_KEY: 'x',
  AWS_REGION: 'us-east-1',
  AWS_MAX_ATTEMPTS: '1',
  AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
  JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION: '20',
};

/** Runs the real `cdk synth`. */
export function cdkSynth(args: string[], cwd = ROOT): SpawnSyncReturns<string> {
  const cdk = path.join(ROOT, 'node_modules/aws-cdk/bin/cdk');
  return spawnSync(process.execPath, [cdk, 'synth', '--quiet', '--no-notices', '--no-lookups', '--no-color', ...args], {
    cwd,
    encoding: 'utf8',
    env: { ...process.env, ...OFFLINE_ENV, NODE_ENV: undefined },
  });
}
