import { Scope } from '../rules/rule';
import { Deployment } from '../template/deployment';
import { Resource } from '../template/resource';
import { Stack } from '../template/stack';
import { getOrCreate } from '../util/collections';
import { asObject, asText, at, Json } from '../util/json';

/** The id under which the notice of what was not checked can be acknowledged. */
export const UNCHECKED = 'unchecked';
export const ACKNOWLEDGED_RULES_METADATA = 'aws:cdk:acknowledged-rules';

/** `Validations.of(construct).acknowledge()`, as the CDK records it. */
export interface ConstructAcknowledgement {
  readonly constructPath: string;
  readonly id: string;
  readonly reason: string;
}

export interface Acknowledgement {
  /** As a template would give it: `rule`, or `rule[State]` for the finding on one state. */
  readonly id: string;
  readonly rule: string;
  readonly reason: string;
  readonly on: Resource | Scope;
}

/** `QuotaGuard::rule`, or cdk-nag's `QuotaGuard-rule`, to which the CDK adds a namespace. */
const OUR_PREFIX = /^(?:QuotaGuard::(?:QuotaGuard-)?|(?:[Aa]nnotation::)?QuotaGuard-)/;

/** Ours among the acknowledgements in one entry of a construct's metadata. */
export function acknowledgementsIn(constructPath: string, data: Json | undefined): ConstructAcknowledgement[] {
  return Object.entries(asObject(data)).filter(([id]) => OUR_PREFIX.test(id)).map(([id, reason]) => ({ constructPath, id, reason: asText(reason) ?? '' }));
}

/** The CDK stores an id with its spaces turned into hyphens. */
function normalized(id: string): string {
  return id.replace(OUR_PREFIX, '').replaceAll(' ', '-');
}

/** The rule in an id as a user may give it, such as `QuotaGuard::rule[State]`. */
export function ruleIdOf(id: string): string {
  return normalized(id).replace(/\[[^]*/, '');
}

/** All acknowledgements of a run, and which of them have been used. */
export class Acknowledgements {
  private readonly byId = new Map<string, Map<string | Resource | Stack, Acknowledgement>>();
  private readonly used = new Set<Acknowledgement>();

  constructor(deployment: Deployment, onConstructs: readonly ConstructAcknowledgement[], public readonly ruleIds: readonly string[]) {
    for (const { constructPath, id, reason } of onConstructs) this.add(constructPath, { constructPath }, id, reason);
    for (const stack of deployment.stacks) this.addListed(stack, { stack }, at(stack.source.template, 'Metadata', 'QuotaGuard', 'Acknowledge'));
    for (const resource of deployment.annotated) this.addListed(resource, resource, resource.setting('Acknowledge'));
  }

  /** The reason for which a finding is acknowledged, on its resource or on anything around it. */
  public reasonFor(rule: string, target: Resource | Scope, state?: string): string | undefined {
    const candidates = [state === undefined ? undefined : this.byId.get(normalized(`${rule}[${state}]`)), this.byId.get(rule)];
    const matches = candidates.flatMap((byScope) => (byScope ? scopesAround(target).flatMap((scope) => byScope.get(scope) ?? []) : []));
    matches.forEach((match) => this.used.add(match));
    return matches[0]?.reason;
  }

  public unused(): Acknowledgement[] {
    return [...this.byId.values()].flatMap((byScope) => [...byScope.values()]).filter((one) => !this.used.has(one) && one.rule !== UNCHECKED);
  }

  private addListed(key: Resource | Stack, on: Resource | Scope, listed: Json | undefined): void {
    for (const entry of Array.isArray(listed) ? listed : listed ? [listed] : []) {
      this.add(key, on, asText(at(entry, 'Id') ?? entry) ?? '', asText(at(entry, 'Reason')) ?? '');
    }
  }

  private add(key: string | Resource | Stack, on: Resource | Scope, given: string, reason: string): void {
    const id = normalized(given);
    getOrCreate(this.byId, id, () => new Map()).set(key, { id, rule: ruleIdOf(id), reason, on });
  }
}

/** A construct path and those of all the constructs around it, up to the app's empty one. */
export function pathsAround(constructPath = ''): string[] {
  const parts = constructPath === '' ? [] : constructPath.split('/');
  return [...parts.map((_, i) => parts.slice(0, parts.length - i).join('/')), ''];
}

function scopesAround(target: Resource | Scope): (string | Resource | Stack)[] {
  const stacks: Stack[] = [];
  for (let { stack } = target; stack; stack = stack.owner?.stack) stacks.push(stack);
  return [...target instanceof Resource ? [target] : [], ...stacks, ...pathsAround(target.constructPath ?? target.stack?.source.name)];
}
