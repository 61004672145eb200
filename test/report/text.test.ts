import { finding, render, usage, warning, workflow } from './reports';

test('a finding has its place, message, fix and file', () => {
  expect(render('text', { findings: [finding({ state: 'Load' })] }).split('\n').slice(0, 4)).toEqual([
    "error tag-count: Lake/Analysts, state 'Load'",
    '  The workgroup has 51 tags, and Athena allows 50.',
    '  Fix: Remove 1 tag.',
    '  At:  cdk.out/Lake.template.json:12',
  ]);
});

test.each([
  [{ constructPath: undefined }, 'Lake/Analysts1A2B'],
  [{ constructPath: undefined, logicalId: undefined }, 'Lake'],
  [{ constructPath: undefined, logicalId: undefined, stack: undefined }, 'The app'],
])('names the place with what is known: %j', (place, name) => {
  expect(render('text', { findings: [finding(place)] })).toContain(`error tag-count: ${name}\n`);
});

test('a clean run says how much it saw', () => {
  expect(render('text', { workflows: [workflow()] }))
    .toBe('Passed: 0 errors and 0 warnings.\nRead 1,234 resources in 2 stacks and analysed 1 workflow.\n');
});

test('says why warnings alone failed', () => {
  expect(render('text', { findings: [warning()], strict: true })).toContain('Failed: 0 errors and 1 warning (strict: warnings fail).');
});

test('lists unchecked items, alarms and notices, and counts acknowledged findings', () => {
  const output = render('text', {
    unchecked: [{ constructPath: 'Lake/Flow', reason: 'Its definition is in S3.' }],
    alarms: [{ constructPath: 'Lake/Flow', kind: 'ExecutionThrottled', reason: 'It is busy.' }],
    notices: ['The snapshot is old.'],
    acknowledged: [{ ...warning(), reason: 'Known' }],
  });
  expect(output).toContain('Not checked:\n  - Lake/Flow: Its definition is in S3.\n');
  expect(output).toContain('Alarms added:\n  - ExecutionThrottled at Lake/Flow: It is busy.\n');
  expect(output).toContain('Note: The snapshot is old.\n');
  expect(output).toContain('1 finding acknowledged. 1 item not checked.');
});

test('a long side list says how many it left out', () => {
  const unchecked = (length: number) => render('text', { unchecked: Array.from({ length }, () => ({ reason: 'Unknown.' })) });
  expect(unchecked(20)).not.toContain('more');
  expect(unchecked(21)).toContain('and 1 more; --format json lists them all');
});

test('wraps at 100 columns, loses no word and keeps a command on one line', () => {
  const message = 'many words '.repeat(40).trim();
  const command = `\`aws service-quotas request-service-quota-increase ${'--option value '.repeat(6)}\``;
  const output = render('text', { findings: [finding({ message, fix: `Run ${command}.` })] });
  expect(output.replace(/\n +/g, ' ')).toContain(message);
  expect(output.split('\n').filter((line) => line.length > 100)).toEqual([`       ${command}.`]);
});

test.each([
  [0, 1000, '[....................]    0%'],
  [1, 1000, '[....................]   <1%'],
  [29, 100, '[#####...............]   29%'],
  [999, 1000, '[###################.]   99%'],
  [1000, 1000, '[####################]  100%'],
  [1001, 1000, '[####################]  101%'],
  [1, 0, '[####################] >999%'],
  [0, 0, '[....................]    0%'],
  [null, 20, '[####################]     ∞  Active DML queries: unbounded, limit 20'],
])('draws %s of %s', (used, limit, bar) => {
  expect(render('text', { usage: [usage({ used, limit })] })).toContain(bar);
});

test('ends with the five fullest quotas, and says where a limit came from', () => {
  const output = render('text', { usage: [19, 18, 17, 16, 15, 14].map((used) => usage({ used, origin: 'override' })) });
  expect(output).toMatch(/75% {2}Active DML queries: 15 of 20 \(override\)\n +111111111111\/sa-east-1\n$/);
});
