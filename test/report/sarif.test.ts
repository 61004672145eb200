import * as path from 'node:path';
import schema from '@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json';
import Ajv from 'ajv';
import type { Log, Result } from 'sarif';
import { finding, named, render, ReportParts, warning } from './reports';

const validate = new Ajv({ format: 'full', schemaId: 'auto', validateSchema: false }).compile(schema);

/** Every log that a test looks at is first checked against the schema. */
function run(parts?: ReportParts) {
  const log: Log = JSON.parse(render('sarif', parts));
  expect(validate(log) || validate.errors).toBe(true);
  return log.runs[0];
}
const results = (parts: ReportParts) => run(parts).results!;
const location = (result: Result) => result.locations![0].physicalLocation;
const fingerprints = (parts: ReportParts) => results(parts).map((result) => result.partialFingerprints!.primaryLocationLineHash);

test('the schema refuses a bad log', () => {
  expect(validate(JSON.parse(render('sarif', { findings: [finding({ line: 0 })] })))).toBe(false);
});

test('a clean run has no results, so that earlier alerts close, and describes each rule', () => {
  const clean = run();
  expect(clean.results).toEqual([]);
  expect(clean.tool.driver).toMatchObject({ name: 'cdk-quota-guard', version: '1.2.3' });
  expect(clean.tool.driver.rules![1]).toMatchObject({
    id: 'near-limit',
    shortDescription: { text: 'A quota is nearly full' },
    help: { text: expect.stringContaining('Little room is left.') },
    helpUri: 'https://example.com/near',
    defaultConfiguration: { level: 'warning' },
  });
});

test('a result has its rule, level, message, line and figures', () => {
  const [result] = results({ findings: [warning({ quota: 'athena.tags-per-resource', observed: 45, limit: 50 })] });
  expect(result).toMatchObject({ ruleId: 'near-limit', ruleIndex: 1, level: 'warning', properties: { observed: 45, limit: 50 } });
  expect(result.message.text).toBe('Lake/Analysts: The workgroup has 45 of 50 tags.\nFix: Remove 1 tag.');
  expect(location(result)!.region).toEqual({ startLine: 12 });
});

test.each([
  [path.resolve('cdk.out/Lake.template.json'), 'cdk.out/Lake.template.json'],
  ['./my stacks/a#1 [é].yaml', 'my%20stacks/a%231%20%5B%C3%A9%5D.yaml'],
  ['a:b.json', 'a%3Ab.json'],
  [undefined, 'cdk.json'],
])('locates %s at a relative URI', (file, uri) => {
  expect(location(results({ findings: [finding({ file, line: undefined })] })[0])).toEqual({ artifactLocation: { uri }, region: { startLine: 1 } });
});

test('a fingerprint outlasts new figures, moved lines and other findings', () => {
  const [before] = fingerprints({ findings: [finding()] });
  const [, after] = fingerprints({ findings: [finding({ constructPath: 'Lake/New' }), finding({ line: 99, message: '52 tags.', observed: 52 })] });
  expect(after).toBe(before);
});

test('no two findings share a fingerprint', () => {
  const findings = [finding(), finding(), warning(), finding({ state: 'Load' }), finding({ quota: 's3.buckets' })];
  expect(new Set(fingerprints({ findings })).size).toBe(findings.length);
});

test('an acknowledged finding is a suppressed result', () => {
  expect(results({ findings: [finding()], acknowledged: [{ ...warning(), reason: 'Known' }] }).map(({ suppressions }) => suppressions))
    .toEqual([[], [{ kind: 'inSource', justification: 'Known' }]]);
});

test('notices and unchecked items are notifications', () => {
  const [{ toolExecutionNotifications }] = run({ notices: ['Old.'], unchecked: [{ stack: 'Lake', reason: 'Unknown.' }] }).invocations!;
  expect(toolExecutionNotifications!.map(({ message }) => message.text)).toEqual(['Old.', 'Not checked: Lake: Unknown.']);
});

test('stays valid with markup and control characters in every name', () => {
  expect(results(named('[a](1) {0} <b>|^\u0000\uD800'))[0].message.text).toContain('\\[a\\](1) {{0}} <b>|^\\u0000\\ud800');
});
