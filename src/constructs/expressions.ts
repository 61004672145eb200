// Values that a state works out during the execution.
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';

const JSONATA_COMMENT_OR_STRING = /\/\*.*?\*\/|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/gs;

/** The path or intrinsic call behind a `JsonPath` field. */
export function jsonPathOf(value: string | number): string | undefined {
  return sfn.FieldUtils.renderObject({ value })?.['value.$'];
}

/** The expression between `{%` and `%}`. */
export function jsonataOf(value: string): string | undefined {
  return /^\{%(.*)%\}$/s.exec(value)?.[1].trim();
}

/** Whether only the execution gives a value. */
export function isRunTimeValue(value: string): boolean {
  return (jsonPathOf(value) ?? jsonataOf(value)) !== undefined;
}

/** Whether JSONata stands within other text. Step Functions evaluates only a value that is one expression. */
export function embedsJsonata(value: string): boolean {
  const whole = jsonataOf(value);
  return whole === undefined ? /\{%[^$]*\$.*%\}/s.test(value) : whole.replace(JSONATA_COMMENT_OR_STRING, '').includes('%}');
}
