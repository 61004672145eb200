import { all, markdownToHtml, parseHtml, texts } from './parsers';
import { finding, manyFindings, render, ReportParts, usage, warning } from './reports';

const COMMENT_LIMIT = 65_536;
const rendered = (parts?: ReportParts) => parseHtml(markdownToHtml(render('markdown', parts)));

test('a clean run is a heading and one line', () => {
  expect(render('markdown')).toBe('## cdk-quota-guard\n\n**Passed: 0 errors and 0 warnings.** Read 1,234 resources in 2 stacks.\n');
});

test('a finding is an item in plain prose, with code only for names', () => {
  const elements = rendered({ findings: [finding({ fix: "Wait 7.7 s (80%), or rename Athena's my_table." })] });
  expect(texts(elements, 'li')[0]).toContain("The workgroup has 51 tags, and Athena allows 50.Fix: Wait 7.7 s (80%), or rename Athena's my_table.");
  expect(texts(elements, 'code')).toEqual(['tag-count', 'Lake/Analysts', 'my_table', 'cdk.out/Lake.template.json:12']);
});

test('has a table of the fullest quotas, and folds the side lists', () => {
  const elements = rendered({
    usage: [usage({ origin: 'override' })],
    unchecked: [{ stack: 'Lake', reason: 'Unknown.' }],
    acknowledged: [{ ...warning(), reason: 'Known' }],
    alarms: [{ stack: 'Lake', kind: 'QueryQueueTime', reason: 'Busy.' }],
  });
  expect(texts(elements, 'td')).toEqual(['██████░░░░\u00A060%', 'Active DML queries', '12 of 20 (override)', '111111111111/sa-east-1']);
  expect(texts(elements, 'summary')).toEqual(['Not checked (1)', 'Acknowledged (1)', 'Alarms added (1)']);
  expect(texts(elements, 'li')).toEqual(['Lake: Unknown.', 'near-limit in Lake/Analysts: Known', 'QueryQueueTime at Lake: Busy.']);
});

test('fills a comment with thousands of findings, and counts those left out', () => {
  const parts = { findings: manyFindings(3000), usage: [usage()] };
  const { length } = render('markdown', parts);
  expect(length).toBeLessThanOrEqual(COMMENT_LIMIT);
  expect(length).toBeGreaterThan(COMMENT_LIMIT - 500);

  const elements = rendered(parts);
  const leftOut = (3000 - all(elements, 'li').length).toLocaleString('en-US');
  expect(texts(elements, 'em')).toEqual([`Left out to fit a comment: ${leftOut} findings. The HTML and JSON reports have them all.`]);
  expect(all(elements, 'table')).toHaveLength(1);
});

test.each([1, 2, 3, 5, 8, 13, 500, 1900, 70_000])('stays within a comment when every list is long and texts have %i characters', (length) => {
  const reason = 'x'.repeat(length);
  const findings = manyFindings(length > 100 ? 60 : 600).map((item) => ({ ...item, message: reason, reason, kind: 'QueryQueueTime' }));
  const output = render('markdown', {
    findings,
    acknowledged: findings,
    unchecked: findings,
    alarms: findings,
    notices: findings.map(() => reason),
    usage: findings.map(() => usage({ scope: reason })),
  });
  expect(output.length).toBeLessThanOrEqual(COMMENT_LIMIT);
});

test('one outsize finding does not hide the next', () => {
  const output = render('markdown', { findings: [finding({ message: 'x'.repeat(70_000) }), warning()] });
  expect(output).toContain('45 of 50 tags');
  expect(output).toContain('Left out to fit a comment: 1 finding.');
});
