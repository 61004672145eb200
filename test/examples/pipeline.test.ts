import { reportOf, synth } from '../../examples/synth';

test('the same Map fits one Region and is stopped in the other', () => {
  const wide = synth('pipeline', 'test-wide');
  expect(wide.status).toBe(1);
  expect(wide.output).toMatch(/ERROR .*40 DML queries.*the limit is 20 \(default in eu-north-1/);
  expect(reportOf(wide).findings.filter(({ severity }) => severity === 'error'))
    .toMatchObject([{ rule: 'athena-active-queries', stack: 'Stockholm/Reports', observed: 40, limit: 20 }]);
});

test("a narrower Map passes, and each Stage gets the alarms of its own Region's budget", () => {
  const narrow = synth('pipeline', 'test-narrow', { concurrency: '12' });
  expect(narrow.status).toBe(0);
  expect(reportOf(narrow).alarms.filter(({ kind }) => kind === 'ActiveDmlQueries')).toMatchObject([
    { stack: 'Virginia/Reports', reason: 'every guarded workgroup has it' },
    { stack: 'Stockholm/Reports', reason: expect.stringContaining('can reach 12 in 111122223333/eu-north-1, against a quota of 20') },
  ]);
});
