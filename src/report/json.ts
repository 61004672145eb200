import { printable } from './terminal';

/** JSON that is safe to print: `JSON.stringify` leaves C1 controls and direction overrides raw, and `\uXXXX` parses back to them. */
export function json(value: object): string {
  return `${JSON.stringify(value, undefined, 2).replace(/[^\n -~]+/g, printable)}\n`;
}
