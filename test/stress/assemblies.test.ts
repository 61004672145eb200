import { Files, refusalOf, reportOn, template } from './support';
import { MAX_STACK_NESTING } from '../../src/template/bounds';
import { MAX_MANIFEST_BYTES } from '../../src/util/files';
import { numbered, range, resource, workGroup } from '../support/templates';

const STACK = { artifacts: { Data: { type: 'aws:cloudformation:stack', properties: { templateFile: 't.json' } } } };
const STAGE = { artifacts: { Inner: { type: 'cdk:cloud-assembly', properties: { directoryName: 'in' } } } };
const TEMPLATE = { Resources: { Bucket: resource('S3::Bucket') } };

test(`Stages may be nested ${MAX_STACK_NESTING} deep`, () => {
  const nested = (levels: number): Files => ({
    ...Object.fromEntries(range(levels + 1, (level) => [`out/${'in/'.repeat(level)}manifest.json`, level < levels ? STAGE : STACK])),
    [`out/${'in/'.repeat(levels)}t.json`]: TEMPLATE,
  });
  expect(reportOn(nested(MAX_STACK_NESTING), 'out').summary.resources).toBe(1);
  expect(refusalOf(nested(MAX_STACK_NESTING + 1), 'out')).toContain(`more than ${MAX_STACK_NESTING} deep`);
});

test('a manifest may have 128 MiB', () => {
  const ofSize = (bytes: number): Files => ({ 'out/manifest.json': JSON.stringify(STACK).padEnd(bytes), 'out/cdk.out': '{}', 'out/t.json': TEMPLATE });
  expect(reportOn(ofSize(MAX_MANIFEST_BYTES), 'out').summary.resources).toBe(1);
  expect(refusalOf(ofSize(MAX_MANIFEST_BYTES + 1), 'out')).toMatch(/manifest\.json: larger than the limit of 128 MiB/);
});

test('5,000 workgroups and 5,000 tables in one bucket, each under its own condition, are unchecked', () => {
  const count = 5000;
  const table = resource('Glue::Table', { TableInput: { StorageDescriptor: { Location: 's3://lake/t/' } } });
  const report = reportOn(template({
    ...numbered('G', count, (i) => ({ ...workGroup(`g${i}`, { ResultConfiguration: { OutputLocation: 's3://lake/' } }), Condition: `C${i}` })),
    ...numbered('T', count, (i) => ({ ...table, Condition: `C${count + i}` })),
  }, {
    Parameters: numbered('P', 2 * count, () => ({ Type: 'String' })),
    Conditions: numbered('C', 2 * count, (i) => ({ 'Fn::Equals': [{ Ref: `P${i}` }, 'yes'] })),
  }));
  expect([report.summary.errors, report.unchecked.length]).toEqual([0, count]);
});
