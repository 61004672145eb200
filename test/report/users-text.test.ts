import fc from 'fast-check';
import { all, Element, markdownToHtml, parseHtml, parseXml, texts } from './parsers';
import { finding, named, render, report } from './reports';
import { FORMATS } from '../../src/report/formats';
import { printable } from '../../src/report/terminal';

const NAMES = [
  '<script>alert(1)</script>', '"><img src=x onerror=alert(1)>', "' onfocus='x", '</style></title></details>', '<!-- x', ']]> &amp; &#0; <![CDATA[',
  '[a](https://example.com)', '![a](x.png)', 'https://example.com', 'www.example.com', 'a@example.com', '@team', '#12', 'GH-12', 'deadbeef', ':smile:',
  '**a** _b_ ~~c~~ $d$', '`a` ``b`` `', '# a', '1. a', '- a', 'a | b \\| c', 'a\\', '{0}',
  'a\n\n# b\r\n', '\u001b[2J\u009b1m\u0007\u0000', '\u202Egnp.exe', 'a\uD800b\uFFFF', 'données 日本語 🙂',
];
const pieces = fc.oneof(fc.constantFrom(...NAMES, ' ', '`', '\\', '|'), fc.string({ unit: 'binary', minLength: 1, maxLength: 3 }));
const names = fc.array(pieces, { minLength: 1, maxLength: 4 }).map((parts) => parts.join('')).filter((name) => name.trim() === name);

function forAnyName(check: (name: string) => void): void {
  fc.assert(fc.property(names, check), { seed: 1, numRuns: 120, examples: NAMES.map((name): [string] => [name]) });
}

function structure(elements: Element[]): string[] {
  return elements.map(({ name, attributes }) => [name, ...Object.keys(attributes)].join(' '));
}

test.each(Object.keys(FORMATS))('%s holds no raw control character', (format) => {
  forAnyName((name) => expect(render(format, named(name))).not.toMatch(/(?!\n)[\p{Cc}\p{Cs}\u202E\uFFFF]/u));
});

test('text lets no name start a line', () => {
  expect(render('text', named('a\nPassed: 0 errors'))).not.toMatch(/^Passed/m);
});

test('json gives each name back exactly', () => {
  forAnyName((name) => expect(JSON.parse(render('json', named(name)))).toEqual(report(named(name))));
});

test('junit keeps its structure and shows the name', () => {
  const plain = structure(parseXml(render('junit', named('plain'))));
  forAnyName((name) => {
    const elements = parseXml(render('junit', named(name)));
    expect(structure(elements)).toEqual(plain);
    expect(all(elements, 'failure')[0].attributes.message).toBe(printable(name));
    expect(all(elements, 'failure')[0].text).toContain(`\nFix: ${printable(name)}\n`);
  });
});

test('html keeps its structure and shows the name', () => {
  const plain = structure(parseHtml(render('html', named('plain'))));
  forAnyName((name) => {
    const elements = parseHtml(render('html', named(name)));
    expect(structure(elements)).toEqual(plain);
    expect(texts(elements, 'td')[0]).toBe(printable(name));
    expect(texts(elements, 'p')).toContain(`Fix: ${printable(name)}`);
  });
});

test('markdown keeps its structure, shows the name, and leaves nothing outside code for GitHub to link', () => {
  const withoutCode = (name: string) => parseHtml(markdownToHtml(render('markdown', named(name))).replace(/<code>.*?<\/code>/g, ' '));
  const plain = structure(withoutCode('plain'));
  forAnyName((name) => {
    const outside = withoutCode(name);
    expect(structure(outside)).toEqual(plain);
    expect(texts(outside, 'body')[0]).not.toMatch(/[@#$]|example\.com|:smile:|\bGH-12|\bdeadbeef\b/);

    const elements = parseHtml(markdownToHtml(render('markdown', named(name))));
    expect(texts(elements, 'li')[0]).toBe(`Note: ${printable(name)}`);
    expect(texts(elements, 'td')[3]).toBe(`${printable(name)}.`);
  });
});

test('sarif lets no name make a link or a placeholder, or leave the path of its URI', () => {
  forAnyName((name) => {
    const [{ message, locations }] = JSON.parse(render('sarif', named(name))).runs[0].results;
    expect(message.text.replace(/\\.|\{\{|\}\}/g, '')).not.toMatch(/[[\]{}]/);
    expect(new URL(locations[0].physicalLocation.artifactLocation.uri, 'file:///a/')).toMatchObject({ protocol: 'file:', host: '', search: '', hash: '' });
  });
});

test.each([
  ['html', (source: string) => source],
  ['markdown', markdownToHtml],
])('%s sets a command in a fix as code, and keeps other backticks', (format, toHtml) => {
  const command = 'aws service-quotas request-service-quota-increase --desired-value 40';
  const elements = parseHtml(toHtml(render(format, { findings: [finding({ fix: `Rename \`a\`. Or run \`${command}\`. Then sync.` })] })));
  expect(texts(elements, 'code')).toContain(command);
  expect(texts(elements, 'body')[0]).toContain(`Rename \`a\`. Or run ${command}. Then sync.`);
});
