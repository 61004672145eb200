/** Control, line-separating and direction-changing characters, which could move the cursor or forge a line. */
const UNPRINTABLE = /[\x00-\x1F\x7F-\x9F\uD800-\uDFFF\u2028\u2029\u202A-\u202E\u2066-\u2069\uFFFE\uFFFF]/gu;

/** Users' text with each unprintable character spelled out as `\u001b`. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
