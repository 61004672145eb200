import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import * as path from 'node:path';
import { parseSnapshot, readSnapshot } from '../../src/quotas/snapshot-file';
import { InputError } from '../../src/util/input-error';

const FIXTURE = path.join(__dirname, '../sync/snapshot-v1.json');
const TEXT = readFileSync(FIXTURE, 'utf8');
const ACCOUNT = "accounts['111122223333']";
const REGION = `${ACCOUNT}.regions['eu-west-1']`;

const folder = mkdtempSync(path.join(tmpdir(), 'quota-guard-snapshot-'));
const file = path.join(folder, 'snapshot.json');
afterAll(() => rmSync(folder, { recursive: true }));

function open(text: string) {
  writeFileSync(file, text);
  return readSnapshot(file);
}

test('a version 1 snapshot opens whole, its unknown parts too', () => {
  expect(`${JSON.stringify(readSnapshot(FIXTURE), undefined, 2)}\n`).toBe(TEXT);
});

test('fields and quotas that a later release adds are kept', () => {
  const text = TEXT.replace('"activities"', '"crawlers": [], "activities"').replace('"glue.databases"', '"glue.crawlers"');
  expect(open(text)).toEqual(JSON.parse(text));
});

test('only the names in the file are found in it', () => {
  const { workGroups, stacks } = open(TEXT.replace('"analysts"', '"__proto__"')).accounts['111122223333'].regions['eu-west-1'];
  expect(Object.keys(workGroups!)).toEqual(['__proto__', 'etl', 'primary']);
  expect([workGroups!.constructor, workGroups!.preparedStatements, stacks!.App!.toString]).toEqual([undefined, undefined, undefined]);
});

test.each([
  ['"2027-01-02T09:00:00Z"', '"last week"', `${ACCOUNT}.syncedAt must be a time such as 2027-01-31T09:00:00Z, but is 'last week'.`],
  ['"2027-01-02T', '"2027-13-02T', `${ACCOUNT}.syncedAt must be a time`],
  ['50000', '"50000"', `${ACCOUNT}.quotas['s3.buckets'] must be a number from 0 up, but is '50000'.`],
  ['50000', '1e999', `${ACCOUNT}.quotas['s3.buckets'] must be a number from 0 up, but is Infinity.`],
  [': 400', ': -1', `${REGION}.quotas['athena.active-dml-queries'] must be a number from 0 up, but is -1.`],
  ['"raw"', 'null', `${ACCOUNT}.buckets[2] must be a name, but is null.`],
  ['"regions": {', '"regions": [], "other": {', `${ACCOUNT}.regions must be an object, but is a list.`],
  ['"workGroups"', '"workgroups"', `${REGION}.workGroups must be an object, but is missing.`],
  ['"preparedStatements": []', '"preparedStatements": {}', `${REGION}.workGroups['analysts'].preparedStatements must be a list of names, but is an object.`],
  ['"versions": 1,', '"versions": 1.5,', `${REGION}.stateMachines['Audit'].versions must be a whole number from 0 up, but is 1.5.`],
  ['"Version": "3"', '"Version": 3', `${REGION}.stacks['App']['Version'] must be a name, but is 3.`],
  ['"111122223333"', '"prod"', "each key of accounts must be an account id of 12 digits, but is 'prod'."],
  ['"version": 1', '"version": 2', 'has format version 2, and this release reads snapshots of version 1. Upgrade cdk-quota-guard.'],
  ['"version": 1', '"version": "1"', 'not an account snapshot'],
  ['"version": 1,', '"version": 1', 'not valid JSON'],
])('%s changed to %s is refused with its place', (from, to, message) => {
  const read = () => open(TEXT.replace(from, to));
  expect(read).toThrow(InputError);
  expect(read).toThrow(`${file}: ${message}`);
});

test('a merge conflict is named with its line', () => {
  expect(() => open(TEXT.replace('  "accounts"', '<<<<<<< HEAD\n=======\n>>>>>>> main\n  "accounts"'))).toThrow(`${file}:3: has an unresolved merge conflict`);
});

test.each([[undefined], [null], [[]], ['text'], [{}], [{ version: 1 }]])('%j is no snapshot', (json) => {
  expect(() => parseSnapshot(json, 'a.json')).toThrow('a.json: not an account snapshot');
});

test('a missing file is named', () => {
  expect(() => readSnapshot(path.join(folder, 'none.json'))).toThrow('none.json: no such file');
});
