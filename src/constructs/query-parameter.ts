import { Fn, Token, Tokenization } from 'aws-cdk-lib';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';

/** The longest execution parameter that StartQueryExecution takes. */
const MAX_LENGTH = 1024;

/** A parameter in one of three forms: SQL known before the execution, or an expression that gives SQL. */
type Rendering = { readonly sql: string } | { readonly jsonPath: string } | { readonly jsonata: string };

/**
 * The value of one `?` in a query.
 *
 * Athena reads an execution parameter as SQL, so a value must be quoted and escaped to stay a value. Each factory takes
 * a literal, a deploy-time token, a `JsonPath` field, or a JSONata expression in `{% %}`.
 */
export class QueryParameter {
  /** Text, whatever characters it holds. */
  public static string(value: string): QueryParameter {
    return new QueryParameter(quoted(value));
  }

  /** A number. One that is read during the execution is cast to DOUBLE. */
  public static number(value: number): QueryParameter {
    if (!Number.isFinite(value)) throw new Error(`A query parameter must be a finite number, got ${value}.`);
    if (!Token.isUnresolved(value)) return new QueryParameter({ sql: String(value) });
    const path = jsonPathOf(value);
    return new QueryParameter(cast(path ? quotedPath(path) : quoted(Tokenization.stringifyNumber(value)), 'DOUBLE'));
  }

  /** Text cast to an SQL type, such as `DATE`, `TIMESTAMP`, `BIGINT` or `DECIMAL(10, 2)`. */
  public static cast(value: string, type: string): QueryParameter {
    if (!/^[a-z][a-z ]*(\(\d+(, ?\d+)?\))?[a-z ]*$/i.test(type)) throw new Error(`'${type}' is not an SQL type such as DATE or DECIMAL(10, 2).`);
    return new QueryParameter(cast(quoted(value), type));
  }

  /** SQL that is passed as it stands, such as `NULL`. Never use it for a value that others can set. */
  public static sql(expression: string): QueryParameter {
    const [jsonPath, jsonata] = [jsonPathOf(expression), jsonataOf(expression)];
    if (jsonPath) return new QueryParameter({ jsonPath });
    return new QueryParameter(jsonata ? { jsonata } : { sql: expression });
  }

  /**
   * The `ExecutionParameters` field of a task.
   *
   * @internal
   */
  public static _render(parameters: QueryParameter[], language: sfn.QueryLanguage, where: string): Record<string, unknown> {
    const renderings = parameters.map(({ rendering }) => rendering);
    if (renderings.length === 0) return {};
    if (renderings.every((item) => 'sql' in item)) return { ExecutionParameters: renderings.map(({ sql }) => sql) };
    const refuse = (given: string): never => {
      throw new Error(`${where} is a ${language} state, and one of its execution parameters is ${given}. Make the state with AthenaQuery.jsonata() for JSONata, or AthenaQuery.jsonPath() for JSONPath.`);
    };
    if (language === sfn.QueryLanguage.JSONATA) {
      return {
        ExecutionParameters: renderings.map((item) => {
          if ('sql' in item) return item.sql;
          return 'jsonata' in item ? `{% ${item.jsonata} %}` : refuse('a JsonPath field');
        }),
      };
    }
    const items = renderings.map((item) => {
      if ('sql' in item) return intrinsicString(item.sql);
      return 'jsonPath' in item ? item.jsonPath : refuse('a JSONata expression');
    });
    return { 'ExecutionParameters.$': `States.Array(${items.join(', ')})` };
  }

  private constructor(private readonly rendering: Rendering) {
    if ('sql' in rendering && !Token.isUnresolved(rendering.sql) && !(rendering.sql.length > 0 && rendering.sql.length <= MAX_LENGTH)) {
      throw new Error(`A query parameter must be 1 to ${MAX_LENGTH} characters long, quotes included, got ${rendering.sql.length}.`);
    }
  }
}

function jsonPathOf(value: string | number): string | undefined {
  return sfn.FieldUtils.renderObject({ value })?.['value.$'];
}

function jsonataOf(value: string): string | undefined {
  return /^\{%(.*)%\}$/s.exec(value)?.[1].trim();
}

function quoted(value: string): Rendering {
  const [path, jsonata] = [jsonPathOf(value), jsonataOf(value)];
  if (path) return quotedPath(path);
  // `&` would turn a missing value into '', and the query would quietly match other rows.
  if (jsonata) return { jsonata: `($v := (${jsonata}); $exists($v) ? "'" & $replace($string($v), "'", "''") & "'" : $error("A query parameter has no value"))` };
  return { sql: `'${escape(value, (text) => text.replaceAll("'", "''"), "''")}'` };
}

/** JSONPath cannot replace characters, so the text travels in Base64, which holds no quote. */
function quotedPath(path: string): Rendering {
  return { jsonPath: `States.Format('from_utf8(from_base64(\\'{}\\'))', States.Base64Encode(States.Format('{}', ${path})))` };
}

function cast(text: Rendering, type: string): Rendering {
  if ('sql' in text) return { sql: `CAST(${text.sql} AS ${type})` };
  return 'jsonata' in text ? { jsonata: `"CAST(" & ${text.jsonata} & " AS ${type})"` } : { jsonPath: `States.Format('CAST({} AS ${type})', ${text.jsonPath})` };
}

function intrinsicString(sql: string): string {
  return `'${escape(sql, (text) => text.replace(/['{}\\]/g, '\\$&'), "\\'")}'`;
}

/** Escapes the literal parts of a value now, and has CloudFormation replace the quotes in its tokens. */
function escape(value: string, escapeText: (text: string) => string, escapedQuote: string): string {
  const parts: unknown[] = [Tokenization.reverseString(value)
    .mapTokens({ mapToken: (token) => ({ escaped: Fn.join(escapedQuote, Fn.split("'", Token.asString(token))) }) })
    .join({ join: (left: unknown, right: unknown) => [left, right].flat() })].flat();
  return parts.map((part = '') => (typeof part === 'string' ? escapeText(part) : (part as { escaped: string }).escaped)).join('');
}
