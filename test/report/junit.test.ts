import { all, parseXml, texts } from './parsers';
import { finding, render, ReportParts, warning } from './reports';

const junit = (parts?: ReportParts) => parseXml(render('junit', parts));

test('a clean run has one passing case', () => {
  const elements = junit();
  expect(texts(elements, 'testcase')).toEqual(['Read 1,234 resources in 2 stacks.']);
  expect(all(elements, 'testsuite')[0].attributes).toMatchObject({ tests: '1', failures: '0', skipped: '0' });
});

test('an error is a failed case with its fix and file', () => {
  const elements = junit({ findings: [finding()] });
  expect(all(elements, 'testcase').map(({ attributes }) => attributes))
    .toEqual([{ classname: 'Lake', name: 'tag-count: Lake/Analysts', file: 'cdk.out/Lake.template.json', time: '0' }]);
  expect(texts(elements, 'failure')).toEqual(['The workgroup has 51 tags, and Athena allows 50.\nFix: Remove 1 tag.\nAt: cdk.out/Lake.template.json:12']);
});

test.each([[false, 0], [true, 1]])('with strict %s, a warning is shown and gives %i failures', (strict, failures) => {
  const elements = junit({ findings: [warning()], strict });
  expect(all(elements, 'failure')).toHaveLength(failures);
  expect(all(elements, 'testsuites')[0].attributes.failures).toBe(String(failures));
  expect(texts(elements, 'testcase')[0]).toContain('45 of 50 tags');
});

test('acknowledged findings and unchecked items are skipped, with their reasons', () => {
  const elements = junit({ acknowledged: [{ ...finding(), reason: 'Known' }], unchecked: [{ stack: 'Lake', reason: 'Unknown.' }], notices: ['Old.'] });
  expect(all(elements, 'skipped').map(({ attributes }) => attributes.message)).toEqual(['Acknowledged: Known', 'Unknown.']);
  expect(all(elements, 'testsuite')[0].attributes).toMatchObject({ tests: '3', failures: '0', skipped: '2' });
  expect(texts(elements, 'system-out').at(-1)).toContain('\nOld.');
});

test('no two cases share a name', () => {
  expect(all(junit({ findings: [finding(), finding()] }), 'testcase').map(({ attributes }) => attributes.name))
    .toEqual(['tag-count: Lake/Analysts', 'tag-count: Lake/Analysts (2)']);
});
