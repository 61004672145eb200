import MarkdownIt from 'markdown-it';
import { DefaultTreeAdapterMap, parse } from 'parse5';
import { SaxesParser } from 'saxes';

export interface Element {
  readonly name: string;
  readonly attributes: Record<string, string>;
  /** All the text inside it. */
  text: string;
}

/** The elements of an XML document in order. Throws if it is not well formed. */
export function parseXml(source: string): Element[] {
  const elements: Element[] = [];
  const open: Element[] = [];
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => {
    const element = { name, attributes: { ...attributes }, text: '' };
    elements.push(element);
    open.push(element);
  });
  parser.on('text', (text) => open.forEach((element) => element.text += text));
  parser.on('closetag', () => open.pop());
  parser.write(source).close();
  return elements;
}

/** The elements that a browser would build, in order. */
export function parseHtml(source: string): Element[] {
  const elements: Element[] = [];
  const visit = (node: DefaultTreeAdapterMap['childNode']): string => {
    if (!('tagName' in node)) return 'value' in node ? node.value : '';
    const element = { name: node.tagName, attributes: Object.fromEntries(node.attrs.map(({ name, value }) => [name, value])), text: '' };
    elements.push(element);
    return element.text = node.childNodes.map(visit).join('');
  };
  parse(source).childNodes.forEach(visit);
  return elements;
}

const markdown = new MarkdownIt({ html: true, linkify: true });

/** Renders as GitHub does, with tables, raw HTML and bare links. */
export function markdownToHtml(source: string): string {
  return markdown.render(source);
}

export function all(elements: Element[], name: string): Element[] {
  return elements.filter((element) => element.name === name);
}

export function texts(elements: Element[], name: string): string[] {
  return all(elements, name).map(({ text }) => text.trim());
}
