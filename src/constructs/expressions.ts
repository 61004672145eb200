// Values that a state works out during the execution.
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';

/** The path or intrinsic call behind a `JsonPath` field. */
export function jsonPathOf(value: string | number): string | undefined {
  return sfn.FieldUtils.renderObject({ value })?.['value.$'];
}

/** A JSONata expression with text before or after it, which Step Functions leaves as it is. */
const EMBEDDED_JSONATA = /\{%\s*\$[^]*%\}/;
const JSONATA_STRING = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/gs;

/** The expression between `{%` and `%}`. */
export function jsonataOf(value: string): string | undefined {
  return /^\{%(.*)%\}$/s.exec(value)?.[1].trim();
}

/** Whether only the execution gives a value. */
export function isRunTimeValue(value: string): boolean {
  return (jsonPathOf(value) ?? jsonataOf(value)) !== undefined;
}

export function refuseEmbeddedJsonata(value: string, what: string): void {
  const whole = jsonataOf(value);
  if (whole === undefined ? !EMBEDDED_JSONATA.test(value) : !whole.replace(JSONATA_STRING, '').includes('%}')) return;
  throw new Error(`${what} has {% %} within other text, and Step Functions evaluates only a value that is one expression. Join the parts inside it with &.`);
}
