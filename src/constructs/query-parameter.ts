import { Fn, Token, Tokenization } from 'aws-cdk-lib';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { embedsJsonata, jsonataOf, jsonPathOf } from './expressions';

/** The longest execution parameter that StartQueryExecution takes. */
const MAX_LENGTH = 1024;
/** The most intrinsic functions that Step Functions takes in one field. */
const MAX_INTRINSICS = 10;
/** Holds every BIGINT exactly, which DOUBLE does only up to 2^53. */
const EXACT_NUMBER = 'DECIMAL(38, 18)';

/** A parameter in one of three forms: SQL known before the execution, or an expression that gives SQL. */
type Rendering = { readonly sql: string } | { readonly jsonPath: string } | { readonly jsonata: string };

/**
 * The value of one `?` in a query.
 *
 * Athena reads an execution parameter as SQL, so a value must be quoted and escaped to stay a value. Each factory takes
 * a literal, a deploy-time token or a `JsonPath` field, and those for text also a JSONata expression in `{% %}`.
 */
export class QueryParameter {
  /** Text, whatever characters it holds. */
  public static string(value: string): QueryParameter {
    return new QueryParameter(quoted(value));
  }

  /** A number. One that is not known at synthesis is cast to DECIMAL(38, 18), which holds every BIGINT. */
  public static number(value: number): QueryParameter {
    if (!Number.isFinite(value)) throw new Error(`A query parameter must be a finite number, got ${value}. For a JSONata expression use QueryParameter.cast(value, 'BIGINT').`);
    if (Token.isUnresolved(value)) {
      const path = jsonPathOf(value);
      return new QueryParameter(path ? quotedPath(path, EXACT_NUMBER) : quoted(Tokenization.stringifyNumber(value), EXACT_NUMBER));
    }
    // With an exponent it is a DOUBLE to Athena too, and nobody takes it for exact.
    if (/^-?\d+$/.test(String(value)) && !Number.isSafeInteger(value)) {
      throw new Error(`The query parameter ${value} is past 2^53, where a number loses digits. Give it as text: QueryParameter.cast('...', 'BIGINT').`);
    }
    return new QueryParameter({ sql: String(value) });
  }

  /** Text cast to an SQL type, such as `DATE`, `TIMESTAMP`, `BIGINT` or `DECIMAL(10, 2)`. */
  public static cast(value: string, type: string): QueryParameter {
    if (!/^[a-z][a-z ]*(\(\d+(, ?\d+)?\))?[a-z ]*$/i.test(type)) throw new Error(`'${type}' is not an SQL type such as DATE or DECIMAL(10, 2).`);
    return new QueryParameter(quoted(value, type));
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
    const field = `States.Array(${items.join(', ')})`;
    const calls = field.replace(/'(?:[^'\\]|\\.)*'/gs, '').match(/\bStates\.\w+\(/g)!.length;
    if (calls > MAX_INTRINSICS) {
      throw new Error(`${where}: its execution parameters take ${calls} intrinsic functions, and Step Functions allows ${MAX_INTRINSICS} in one field. `
        + "That is three JsonPath values. Make the state with AthenaQuery.jsonata(), which has no such limit, and give values as '{% $states.input.name %}'.");
    }
    return { 'ExecutionParameters.$': field };
  }

  /**
   * The SQL that it is sent as, where that is known before the execution.
   *
   * @internal
   */
  public get _sql(): string | undefined {
    return 'sql' in this.rendering ? this.rendering.sql : undefined;
  }

  private constructor(private readonly rendering: Rendering) {
    if ('jsonata' in rendering && embedsJsonata(`{% ${rendering.jsonata} %}`)) {
      throw new Error('A query parameter holds several JSONata expressions, and Step Functions takes one. Join them with & inside one {% %}.');
    }
    if ('sql' in rendering && !Token.isUnresolved(rendering.sql) && !(rendering.sql.length > 0 && rendering.sql.length <= MAX_LENGTH)) {
      throw new Error(`A query parameter must be 1 to ${MAX_LENGTH} characters long, quotes included, got ${rendering.sql.length}.`);
    }
  }
}

function quoted(value: string, type?: string): Rendering {
  const [path, jsonata] = [jsonPathOf(value), jsonataOf(value)];
  if (path) return quotedPath(path, type);
  if (jsonata) return quotedJsonata(jsonata, type);
  return { sql: cast(`'${escape(value, (text) => text.replaceAll("'", "''"), "''")}'`, type) };
}

/** JSONPath cannot replace characters, so the text travels in Base64, which holds no quote. */
function quotedPath(path: string, type?: string): Rendering {
  return { jsonPath: `States.Format('${cast("from_utf8(from_base64(\\'{}\\'))", type)}', States.Base64Encode(States.Format('{}', ${path})))` };
}

/** A missing value would become '', and a number past 2^53 its neighbour: the query would quietly match other rows. */
function quotedJsonata(expression: string, type?: string): Rendering {
  const text = `"${cast('\'" & $replace($string($v), "\'", "\'\'") & "\'', type)}"`;
  const isRounded = `$type($v) = "number" and $abs($v) > ${Number.MAX_SAFE_INTEGER}`;
  const exact = /^(double|real|float)/i.test(type ?? '') ? text : `(${isRounded} ? $error("A query parameter is past 2^53: pass it as text") : ${text})`;
  return { jsonata: `($v := (${expression}); $exists($v) ? ${exact} : $error("A query parameter has no value"))` };
}

function cast(sql: string, type?: string): string {
  return type ? `CAST(${sql} AS ${type})` : sql;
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
