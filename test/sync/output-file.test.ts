import { chmodSync, lstatSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import * as path from 'node:path';
import { Harness } from './harness';
import { ACCOUNT } from './stub-aws';

const run = new Harness();

test('syncing one account or Region keeps the others, in order', async () => {
  await run.sync({ region: 'us-west-2' });
  const oregon = run.region('us-west-2');
  run.aws.contents = { account: '000011112222', activities: ['other'] };
  await run.sync();
  const other = run.account('000011112222');
  run.aws.contents = { buckets: ['new'], activities: ['irish'] };
  await run.sync();

  expect(Object.keys(JSON.parse(run.text()).accounts)).toEqual(['000011112222', ACCOUNT]);
  expect(Object.keys(run.account().regions)).toEqual(['eu-west-1', 'us-west-2']);
  expect(run.account('000011112222')).toEqual(other);
  expect(run.region('us-west-2')).toEqual(oregon);
  expect(run.region().activities).toEqual(['irish']);
  expect(run.account().buckets).toEqual(['new']);
});

test('a second sync drops what the account no longer holds', async () => {
  await run.sync();
  run.aws.contents = { workGroups: { primary: [] } };
  await run.sync();
  expect(run.region().workGroups).toEqual({ primary: { preparedStatements: [] } });
});

test('syncs that overlap keep both Regions', async () => {
  await Promise.all([run.sync({ region: 'us-west-2' }), run.sync()]);
  expect(Object.keys(run.account().regions)).toEqual(['eu-west-1', 'us-west-2']);
});

test.each([
  ['cut short', '{ "version": 1, "accounts": {', /not valid JSON/],
  ['some other JSON file', '{ "name": "app", "version": "1.0.0" }', /not an account snapshot/],
  ['a report', '{ "version": 1, "findings": [] }', /not an account snapshot/],
  ['of a later format', '{ "version": 2, "accounts": {} }', /Upgrade cdk-quota-guard/],
  ['in conflict', '{\n<<<<<<< HEAD\n=======\n>>>>>>> main\n}', /merge conflict/],
])('a file that is %s is never overwritten', async (_, text, message) => {
  writeFileSync(run.file, text);
  await expect(run.sync()).rejects.toThrow(message);
  expect(run.text()).toBe(text);
  expect(run.aws.calls).toEqual([]);
});

test('a file that is spoilt during the run is not overwritten either', async () => {
  run.aws.refuse = () => void writeFileSync(run.file, 'notes');
  await expect(run.sync()).rejects.toThrow(/not valid JSON/);
  expect(run.text()).toBe('notes');
});

test('an empty file, as mktemp leaves one, is filled', async () => {
  writeFileSync(run.file, '');
  await run.sync();
  expect(run.account().buckets).toHaveLength(3);
});

test('a missing folder is created', async () => {
  run.file = path.join(run.folder, 'quotas', 'prod.json');
  await run.sync();
  expect(run.account().buckets).toHaveLength(3);
});

test('a place that cannot be written is refused before any call', async () => {
  writeFileSync(run.file, '');
  await expect(run.sync({ output: run.folder })).rejects.toThrow(/not a file/);
  await expect(run.sync({ output: path.join(run.file, 'inside.json') })).rejects.toThrow(/inside\.json: cannot be written/);
  expect(run.aws.calls).toEqual([]);
});

test('a link stays a link, and its target keeps its mode', async () => {
  const link = path.join(run.folder, 'link.json');
  writeFileSync(run.file, '');
  chmodSync(run.file, 0o600);
  symlinkSync(run.file, link);
  await run.sync({ output: link });
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect(statSync(run.file).mode.toString(8)).toBe('100600');
  expect(run.account().buckets).toHaveLength(3);
});
