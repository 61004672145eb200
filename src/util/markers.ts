/**
 * The two characters around the number of a reference (see template/references.ts).
 * JSON takes both unescaped, and both fit in a byte: one wider character would double the size of a definition, and slow each pass over it.
 */
export const OPEN = '\x7F';
export const CLOSE = '\x80';
