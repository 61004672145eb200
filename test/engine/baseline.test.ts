import { readFileSync } from 'node:fs';
import * as path from 'node:path';
import { compareFindings } from '../../src/engine/baseline';
import { parseBaseline, readBaseline } from '../../src/engine/baseline-file';
import { Options } from '../../src/engine/options';
import { FORMATS } from '../../src/report/formats';
import { Finding, Report } from '../../src/report/report';
import { InputError } from '../../src/util/input-error';
import { JsonObject } from '../../src/util/json';
import { all, markdownToHtml, parseHtml, texts } from '../report/parsers';
import { CONTEXT, warning } from '../report/reports';
import { pollingLoop, ACCOUNT, checkStacks, folderOf, numbered, sequence, state, stateMachine, tagList, workGroup } from '../support/templates';

const saved = (report: Report) => parseBaseline(JSON.parse(FORMATS.json(report, CONTEXT)), 'baseline.json');
const states = ({ findings }: Report) => findings.map(({ rule, logicalId, baselineState }) => `${rule} ${logicalId} ${baselineState}`);
const tagged = (name: string, count: number, attributes?: JsonObject) => ({ ...workGroup(name, undefined, { Tags: tagList(count) }), ...attributes });
const RETRY = { Retry: [{ ErrorEquals: ['States.ALL'], MaxAttempts: 2 }] };
const queries = (width: number) =>
  stateMachine(sequence({ Each: state.distributed('STANDARD', sequence({ Query: state.query({}, RETRY) }), { MaxConcurrency: width }) }), { Items: { Each: 500 } });

function check(files: Record<string, JsonObject>, options: Options = {}): Report {
  const stacks = Object.entries(files).map(([name, Resources]) => ({ name, file: name, template: { Resources }, account: ACCOUNT, region: 'eu-west-1' }));
  return checkStacks(stacks, { strict: true, ...options });
}

const compare = (before: JsonObject, now: JsonObject) => check({ 'a.json': now }, { baseline: saved(check({ 'a.json': before })) });

describe('under strict', () => {
  test.each([[44, 'unchanged', true], [45, 'unchanged', true], [46, 'grown', false]])('45 tags that become %d are %s', (count, standing, passed) => {
    const report = compare({ Etl: tagged('etl', 45) }, { Etl: tagged('etl', count) });
    expect([states(report), report.summary.passed]).toEqual([[`near-limit Etl ${standing}`], passed]);
    expect(report.findings[0].observedBefore).toBe(passed ? undefined : 45);
  });

  test('a warning on another resource is new, and the one that went is fixed', () => {
    const report = compare({ Etl: tagged('etl', 45) }, { Etl: tagged('etl', 1), Web: tagged('web', 45) });
    expect([states(report), report.summary.passed]).toEqual([['near-limit Web new'], false]);
    expect(report.baseline!.fixed).toMatchObject([{ rule: 'near-limit', logicalId: 'Etl', observed: 45 }]);
  });

  test('an error fails although the baseline holds it', () => {
    const report = compare({ Etl: tagged('etl', 51) }, { Etl: tagged('etl', 51) });
    expect([states(report), report.summary.passed]).toEqual([['tag-count Etl unchanged'], false]);
  });

  test('a finding that is now acknowledged is not fixed, and one that no longer is, is new', () => {
    const acknowledged = { Etl: tagged('etl', 45, { Metadata: { QuotaGuard: { Acknowledge: [{ Id: 'near-limit', Reason: 'Known' }] } } }) };
    expect(compare({ Etl: tagged('etl', 45) }, acknowledged).baseline!.fixed).toEqual([]);
    expect(states(compare(acknowledged, { Etl: tagged('etl', 45) }))).toEqual(['near-limit Etl new']);
  });

  test('a report that was made against a baseline is a whole baseline itself', () => {
    const files = { 'a.json': { Etl: tagged('etl', 45) } };
    expect(check(files, { baseline: saved(compare(files['a.json'], files['a.json'])) }).summary.passed).toBe(true);
  });
});

test.each([[5, 'unchanged'], [4, 'grown']])('a poll that waited 5 s and now waits %d s is %s', (seconds, standing) => {
  const polling = (wait: number) => ({ Flow: stateMachine(pollingLoop(wait)) });
  expect(states(compare(polling(5), polling(seconds)))).toEqual([`history-events-risk Flow ${standing}`]);
});

test.each([[10, 'unchanged'], [11, 'grown']])('10 queries with no retry that become %d are %s', (width, standing) => {
  const body = sequence({ Query: state.query() });
  const bare = (MaxConcurrency: number) => ({ Flow: stateMachine(sequence({ Each: state.map(body, { MaxConcurrency }) })) });
  expect(states(compare(bare(10), bare(width)))).toEqual([`throttle-retry-missing Flow ${standing}`]);
});

describe('a finding stays the same', () => {
  const baseline = saved(check({ 'a.json': { Etl: tagged('etl', 45) } }));

  test('when its file is renamed and its lines move', () => {
    const report = check({ 'new/b.json': { First: tagged('first', 1), Etl: tagged('etl', 45) } }, { baseline });
    expect([states(report), report.baseline!.fixed]).toEqual([['near-limit Etl unchanged'], []]);
  });

  test('but does not excuse its like in another file', () => {
    expect(states(check({ 'a.json': { Etl: tagged('etl', 1) }, 'b.json': { Etl: tagged('other', 45) } }, { baseline }))).toEqual(['near-limit Etl new']);
    expect(check({ 'b.json': { Etl: tagged('b', 45) }, 'c.json': { Etl: tagged('c', 45) } }, { baseline }).findings.map((one) => one.baselineState))
      .toEqual(['unchanged', 'new']);
  });

  const standings = (before: Partial<Finding>[], now: Partial<Finding>[]) => compareFindings(
    { version: 1, findings: before.map(warning), usage: [] }, now.map((one) => ({ finding: warning(one) })), [], ['Lake', 'Web'],
  ).sightings.map(({ finding }) => finding.baselineState);
  const shared = { rule: 'athena-active-queries-risk', quota: 'athena.active-dml-queries' };
  const capped = { rule: 'target-throttle-risk', quota: 'lambda.concurrent-executions' };

  test.each<[string, Partial<Finding>[], Partial<Finding>[], string[]]>([
    ['its text is reworded', [{}], [{ message: 'Other words.', fix: 'Another fix.' }], ['unchanged']],
    ['it is moved and keeps its logical id', [{}], [{ constructPath: 'Lake/Teams/Analysts' }], ['unchanged']],
    ['a second loop is added', [{ state: 'Sleep' }], [{ state: 'Nap' }, { state: 'Sleep' }], ['new', 'unchanged']],
    ['a second one like it is added', [{ message: 'B' }], [{ message: 'A' }, { message: 'B' }], ['new', 'unchanged']],
    ['two alike are reworded', [{ observed: 1 }, { observed: 9 }], [{ observed: 9, message: '' }, { observed: 1, message: '' }], ['unchanged', 'unchanged']],
    ['it loses its bound', [{ observed: 9 }], [{ observed: null }], ['grown']],
    ['it had no bound', [{ observed: null }], [{ observed: 1e9 }], ['unchanged']],
    ['a bucket is named by its size', [{ quota: 'sfn.start-execution-rate', observed: 9 }], [{ quota: 'sfn.start-execution-burst', observed: 90 }], ['unchanged']],
    ["a shared quota's biggest user changes", [{ ...shared, observed: 160 }],
      [{ ...shared, observed: 155, stack: 'Web', logicalId: 'B', constructPath: 'Web/B', otherStacks: ['Lake'] }], ['unchanged']],
    ['another account fills the same quota', [{ ...shared, observed: 160 }], [{ ...shared, observed: 155, stack: 'Web', constructPath: 'Web/B' }], ['new']],
    ['a risk becomes near-limit', [{ ...shared, observed: 160 }], [{ quota: shared.quota, observed: 140 }], ['unchanged']],
    ['its limit falls', [{ observed: 20, limit: 19 }], [{ observed: 20, limit: 18 }], ['new']],
    ['its limit rises', [{ observed: 20, limit: 18 }], [{ observed: 20, limit: 19 }], ['unchanged']],
    ['a small burst becomes a high rate', [{ quota: 'sfn.start-execution-burst', observed: 12, limit: 10 }],
      [{ quota: 'sfn.start-execution-rate', observed: 11, limit: 5 }], ['new']],
    ["another state machine overruns another function's cap", [{ ...capped, observed: 10, limit: 2 }],
      [{ ...capped, observed: 10, limit: 5, logicalId: 'B', constructPath: 'Lake/B' }], ['new']],
    ["a cap's biggest user changes", [{ ...capped, observed: 18, limit: 5 }],
      [{ ...capped, observed: 12, limit: 5, logicalId: 'B', constructPath: 'Lake/B' }], ['unchanged']],
    ['two on different caps are reworded', [5, 8].map((limit) => ({ ...capped, observed: 10, limit })),
      [5, 8].map((limit) => ({ ...capped, observed: 10, limit, message: '' })), ['unchanged', 'unchanged']],
    ['near-limit becomes a risk', [{ quota: shared.quota, observed: 140 }], [{ ...shared, observed: 160 }], ['new']],
  ])('or not, when %s', (_, before, now, expected) => {
    expect(standings(before, now)).toEqual(expected);
  });
});

describe('one cause on many resources', () => {
  const reserved = (count: number, prefix = 'Team') => numbered(prefix, count, (i) => workGroup(`${prefix}${i}`, undefined, { Tags: [{ Key: 'k', Value: 'aws:x' }] }));

  test('shows the resource that was added, and none when the first is removed', () => {
    expect(states(compare(reserved(3), reserved(4)))).toEqual(['tag-value-reserved Team0 unchanged', 'tag-value-reserved Team3 new']);
    const { Team0: _, ...rest } = reserved(3);
    expect(states(compare(reserved(3), rest))).toEqual(['tag-value-reserved Team1 unchanged']);
  });

  test.each([[3, true], [4, false]])('in a report of the first release, which only counts three of them, passes %d: %s', (count, passed) => {
    const baseline = readBaseline(path.join(__dirname, 'report-v1.json'));
    const { Resources } = JSON.parse(readFileSync(path.join(__dirname, 'report-v1.template.json'), 'utf8'));
    const report = check({ 'renamed.json': { ...Resources, ...reserved(count) } }, { baseline });
    expect([report.summary.passed, report.baseline!.fixed]).toEqual([passed, []]);
    expect(report.findings.length).toBeGreaterThanOrEqual(baseline.findings.length);
  });
});

describe("a pull request's report", () => {
  const report = compare(
    { Flow: queries(96), Old: tagged('old', 44), Kept: tagged('kept', 45) },
    { Flow: queries(140), Old: tagged('old', 1), Kept: tagged('kept', 45) },
  );

  test('in Markdown leads with the change, and lists the baseline apart', () => {
    const elements = parseHtml(markdownToHtml(FORMATS.markdown(report, CONTEXT)));
    expect(texts(elements, 'strong').slice(0, 2)).toEqual([
      expect.stringMatching(/^Failed: 0 errors and \d warnings?, with \d more in the baseline/), expect.stringMatching(/^Against the baseline: \d new.* and 1 fixed/),
    ]);
    const items = texts(elements, 'li');
    const indexOf = (start: string) => items.findIndex((item) => item.startsWith(start));
    const order = [`Active DML queries: 96 to 140 of 150 in ${ACCOUNT}/eu-west-1`, 'warning near-limit in a.json/Flow', 'near-limit in a.json/Old', 'near-limit in a.json/Kept']
      .map(indexOf);
    expect(order).toEqual(order.filter((index) => index >= 0).sort((a, b) => a - b));
    expect(items[order[1]]).toContain('(new)');
    expect(texts(elements, 'h3').slice(0, 2)).toEqual(['Findings', 'Fixed']);
    expect(texts(elements, 'summary')[0]).toMatch(/^In the baseline/);
  });

  test('in text and HTML does so too', () => {
    expect(FORMATS.text(report, CONTEXT)).toMatch(/^Against the baseline: [^]*96 to 140 of 150[^]*Fixed:\n.*Old[^]*\(new\)[^]*In the baseline:\n[^]*Kept/);
    expect(all(parseHtml(FORMATS.html(report, CONTEXT)), 'section').slice(0, 4).map(({ attributes }) => attributes.id))
      .toEqual(['changes', 'findings', 'fixed', 'baseline']);
  });

  test('in SARIF and JUnit says how each finding stands', () => {
    const grown = compare({ A: tagged('a', 45), B: tagged('b', 45) }, { A: tagged('a', 45), B: tagged('b', 46), C: tagged('c', 45) });
    expect(JSON.parse(FORMATS.sarif(grown, CONTEXT)).runs[0].results.map((result: JsonObject) => result.baselineState)).toEqual(['unchanged', 'updated', 'new']);
    expect(FORMATS.junit(grown, CONTEXT)).toMatch(/failures="2"[^]*Baseline: grown from 45 to 46/);
  });

  test('has no change in use where a file was only renamed', () => {
    const loose = (name: string, options?: Options) =>
      checkStacks([{ name, group: { name }, template: { Resources: { Flow: queries(9) } } }], options);
    expect(loose('b.json', { baseline: saved(loose('a.json')) }).baseline).toEqual({ fixed: [], usage: [] });
  });

  test('shows a quota that is no longer used', () => {
    expect(compare({ Flow: queries(96) }, {}).baseline!.usage).toContainEqual(expect.objectContaining({ label: 'Active DML queries', usedBefore: 96, used: 0 }));
  });
});

describe('the file', () => {
  const text = FORMATS.json(check({ 'a.json': { Etl: tagged('etl', 45) } }), CONTEXT);
  const open = (content: string | Buffer) => readBaseline(path.join(folderOf({ 'b.json': content }), 'b.json'));

  test('may be saved by PowerShell', () => {
    expect(open(Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le'))).toEqual(open(text));
  });

  test.each([
    ['', 'not valid JSON'],
    ['{"version":"2.1.0","runs":[]}', 'not a JSON report'],
    ['{"version":1,"accounts":{}}', 'not a JSON report'],
    [text.replace('"version": 1', '"version": 2'), 'Upgrade cdk-quota-guard'],
    [text.replace('"observed": 45', '"observed": "45"'), "findings[0].observed must be a number, but is '45'"],
    [text.replace('  "findings"', '<<<<<<< HEAD\n  "findings"'), 'b.json:3: has an unresolved merge conflict'],
  ])('is refused where it is no report (%#)', (content, message) => {
    expect(() => open(content)).toThrow(InputError);
    expect(() => open(content)).toThrow(message);
  });

  test('says how to write one that is missing', () => {
    expect(() => readBaseline('none.json')).toThrow('none.json: the baseline is missing. Write it before you name it: cdk-quota-guard check --format json');
  });
});
