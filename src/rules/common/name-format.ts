import { faultsOf, Name, NameKind, namesIn } from './names';
import { Analysis } from '../../budget/analysis';
import { isLogged } from '../../template/logging';
import { isKnown, knownPart } from '../../template/references';
import { quote } from '../../util/format';
import { certainFault, characterFault, lengthFault } from '../faults';
import { ifReached } from '../followed';
import { Rule, Violation } from '../rule';
import { STEP_FUNCTIONS_QUOTAS_PAGE } from '../sources';

interface Format {
  readonly quota: string;
  readonly forbidden?: RegExp;
  readonly allowed: string;
  other?(name: string): string | undefined;
}

const BANNED = '\\s<>{}[\\]?*"#%\\\\^|~`$&,;:\\x00-\\x1F\\x7F-\\x9F\\uFFFE\\uFFFF\\u{10FFFF}\\uD800-\\uDFFF';
const RESOURCE: Format = { quota: 'sfn.name-length', forbidden: new RegExp(`[${BANNED}/]`, 'u'), allowed: 'letters, digits, - and _' };

const FORMATS: Record<NameKind, Format> = {
  'state machine': RESOURCE,
  'activity': RESOURCE,
  'execution': RESOURCE,
  'alias': {
    quota: 'sfn.name-length',
    forbidden: /[^\w.-]/u,
    allowed: 'letters, digits, _ - and ., not digits alone',
    other: (name) => (/^\d+$/.test(name) ? 'is all digits, which only a version may be' : undefined),
  },
  'state': { quota: 'sfn.name-length', allowed: 'any' },
  'Map label': { ...RESOURCE, quota: 'sfn.label-length', forbidden: new RegExp(`[${BANNED}]`, 'u') },
  'workgroup': { quota: 'athena.workgroup-name-length', forbidden: /[^\w.-]/u, allowed: 'letters, digits, _ - and .' },
  'named query': { quota: 'athena.named-query-name-length', allowed: 'any' },
  'prepared statement': {
    quota: 'athena.prepared-statement-name-length',
    forbidden: /[^\w@:]/u,
    allowed: 'letters, digits, _ @ and :, starting with a letter or _',
    other: (name) => (/^[\d@:]/.test(name) ? 'does not start with a letter or _' : undefined),
  },
  'data catalog': {
    quota: 'athena.data-catalog-name-length',
    forbidden: /[^\w@-]/u,
    allowed: 'letters, digits, _ @ and -',
    other: (name) => (name === 'AwsDataCatalog' ? 'is reserved for the Glue catalog' : undefined),
  },
};

/** Log delivery takes the state machine's ARN, and allows fewer characters than Step Functions does. */
const LOGGED_MACHINE: Format = {
  ...RESOURCE,
  other: (name) => characterFault(name, /[^\w.-]/u)?.replace(/there$/, 'while logging is on'),
};

export const nameFormat: Rule = {
  id: 'name-format',
  severity: 'error',
  summary: 'A name is too long, or holds what AWS refuses',
  explanation: 'Checks the names of state machines, activities, executions, aliases, states, Map labels, workgroups, named queries, prepared statements and data catalogs. A state machine that logs may have only letters, digits, `.`, `-` and `_` in its name. Of a partly known name, the known text is checked.',
  source: STEP_FUNCTIONS_QUOTAS_PAGE,
  quotas: [...new Set(Object.values(FORMATS).map(({ quota }) => quota))],
  check(analysis) {
    const states = analysis.machines.flatMap(({ resource, states: all }) => {
      const { high } = analysis.limit(resource, FORMATS.state.quota);
      return all.filter(({ name }) => name.length > high).map(({ name }) => ({ kind: 'state' as const, resource, state: name, value: name }));
    });
    return faultsOf(namesIn(analysis).concat(states), (name) => violationOf(name, analysis));
  },
};

function violationOf({ kind, resource, state, value, visit }: Name, analysis: Analysis): Violation | undefined {
  const { quota, forbidden, allowed, other } = kind === 'state machine' && isLogged(resource) ? LOGGED_MACHINE : FORMATS[kind];
  const limit = analysis.limit(resource, quota);
  let length: number | undefined;
  const message = certainFault(resource, value, (name) => {
    const tooLong = lengthFault(name, limit);
    if (tooLong) length = [...knownPart(name)].length;
    const fault = tooLong ?? (name === '' ? 'is empty' : undefined) ?? (forbidden && characterFault(name, forbidden)) ?? other?.(name);
    return fault && `The ${kind === 'Map label' ? kind : `${kind} name`} ${quote(name)} ${fault}.`;
  });
  if (message === undefined) {
    if (typeof value === 'string' && !isKnown(value) && knownPart(value) === '' && state === undefined && !analysis.deployment.references.behind(value)?.choice) {
      analysis.deployment.leaveUnchecked(resource, 'the name, which is known only at deployment');
    }
    return undefined;
  }
  const fix = `Use 1 to ${limit.high} characters${allowed === 'any' ? '' : `: ${allowed}`}.`;
  return ifReached({ resource, state, message, fix, limit: length === undefined ? undefined : limit, observed: length }, visit, analysis);
}
