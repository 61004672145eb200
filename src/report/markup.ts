import { printable } from './terminal';

/** HTML or XML in which users' text has been escaped. */
export interface Markup {
  readonly source: string;
}

export type Content = Markup | string | number | false | undefined | readonly Content[];

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** A template tag that escapes each string put into it, for element text or a double-quoted attribute. */
export function markup(literals: TemplateStringsArray, ...values: Content[]): Markup {
  return { source: values.reduce<string>((source, value, index) => source + render(value) + literals[index + 1], literals[0]) };
}

function render(content: Content): string {
  if (content === false || content === undefined) return '';
  if (typeof content !== 'object') return printable(String(content)).replace(/[&<>"]/g, (character) => ENTITIES[character]);
  return 'source' in content ? content.source : content.map(render).join('');
}
