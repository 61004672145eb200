import { Bounds } from './bounds';
import { allOf, Condition } from './conditions';
import type { Deployment } from './deployment';
import { Environment } from './environment';
import { expandLoop, FOR_EACH } from './for-each';
import { resolveValue } from './functions';
import { isKnown, Reference, References } from './references';
import { Resource } from './resource';
import { expandSam } from './sam';
import { StackSource, TemplateSource } from './source';
import { StackConditions } from './stack-conditions';
import { TYPES } from './types';
import { partitionOf } from '../quotas/partitions';
import { getOrCreate, lazy, sumOf } from '../util/collections';
import { asBoolean, asList, asObject, asText, at, isObject, Json, JsonObject } from '../util/json';

/** The types whose `Ref` is their name, so that a reference to one equals its name written out. */
const NAMED_BY_REF = new Set<string>([TYPES.bucket, TYPES.database, TYPES.table, TYPES.workGroup]);
const UNDERSTOOD_TRANSFORM = /^AWS::(Serverless-|LanguageExtensions$|SecretsManager-)/;

/** One template as it is deployed, with what its references stand for. */
export class Stack {
  public readonly resources = new Map<string, Resource>();
  /** By the logical id of the resource that deploys each. */
  public readonly nested = new Map<string, Stack>();
  public readonly conditions = new StackConditions(this, lazy(() => this.section('Conditions')));
  public readonly outputs = lazy(() => this.section('Outputs'));
  public readonly references: References;
  public readonly bounds: Bounds;
  private readonly refs = new Map<string, Json | undefined>();
  private readonly outputValues = new Map<string, Json | undefined>();

  constructor(
    public readonly deployment: Deployment,
    public readonly id: number,
    public readonly source: TemplateSource,
    /** The stack that is deployed: this one, or the outermost of those that it is nested in. */
    public readonly root: StackSource,
    public readonly environment: Environment,
    /** The resource that deploys this stack, if it is nested. */
    public readonly owner?: Resource,
  ) {
    this.references = deployment.references;
    this.bounds = deployment.bounds;
  }

  public loadResources(): void {
    for (const transform of [this.source.template.Transform ?? []].flat()) {
      const name = asText(at(transform, 'Name') ?? transform) ?? '';
      if (!UNDERSTOOD_TRANSFORM.test(name)) this.deployment.leaveUnchecked(this, `what the macro ${name} changes`);
    }
    const section = asObject(this.source.template.Resources);
    for (const key of Object.keys(section)) {
      const entries = key.startsWith(FOR_EACH) ? expandLoop(section[key], this) : [[key, section[key]] as const];
      if (!entries) this.deployment.leaveUnchecked(this, 'the resources of a loop whose list is not known', key);
      for (const [logicalId, raw] of entries ?? []) this.loadResource(logicalId, asObject(raw), key);
    }
  }

  public resolve(raw: Json | undefined): Json | undefined {
    return resolveValue(raw, this);
  }

  public descend<T>(step: () => T): T {
    return this.bounds.descend(this.source.file, step);
  }

  public join(parts: string[], separator: string): string {
    this.bounds.characters.spend(sumOf(parts, (part) => part.length + separator.length), this.source.file);
    return parts.join(separator);
  }

  /** A reference that is equal throughout an account and Region. */
  public inEnvironment(key: string, reference: Reference): string {
    return this.references.keyed(`environment ${this.environment.id}:${key}`, () => reference);
  }

  public ref(name: string): Json | undefined {
    const resource = this.resources.get(name);
    if (resource) return (NAMED_BY_REF.has(resource.type) ? resource.name : undefined) ?? this.identityOf(resource);
    return getOrCreate(this.refs, name, () => (name.startsWith('AWS::') ? this.pseudoParameter(name) : this.parameter(name)));
  }

  public attribute(logicalId: string, attribute: string): Json {
    return this.knownAttribute(logicalId, attribute) ?? this.own(`${logicalId}.${attribute}`);
  }

  public output(name: string): Json | undefined {
    if (!this.outputValues.has(name)) {
      // An output that depends on itself is unknown.
      this.outputValues.set(name, undefined);
      this.outputValues.set(name, this.resolve(at(this.outputs().get(name), 'Value')));
    }
    return this.outputValues.get(name);
  }

  /** The keys of the tags that CloudFormation may copy to this stack's resources. */
  public tagKeys(): string[] {
    if (!this.owner) return [...this.root.tagKeys ?? []];
    return [...this.owner.stack.tagKeys(), ...asList(this.owner.get('Tags')).flatMap((tag) => asText(at(tag, 'Key')) ?? [])];
  }

  public conditionOf(raw: Json | undefined): Condition {
    const name = at(raw, 'Condition');
    const outer = this.owner?.condition ?? true;
    return name === undefined ? outer : allOf([outer, this.conditions.named(this.resolve(name))]);
  }

  private loadResource(logicalId: string, raw: JsonObject, writtenAs: string): void {
    if (typeof raw.Type !== 'string') {
      const what = logicalId === 'Fn::Transform' ? 'the resources that a macro adds' : 'the resource, which has no Type';
      return this.deployment.leaveUnchecked(this, what, logicalId);
    }
    const condition = this.conditionOf(raw);
    if (condition === false) return;
    for (const [id, resource] of expandSam(logicalId, raw) ?? [[logicalId, raw] as const]) {
      if (id !== logicalId && this.resources.has(id)) continue;
      this.resources.set(id, new Resource(this, id, String(resource.Type), resource, condition, writtenAs));
    }
  }

  private section(name: string): Map<string, Json | undefined> {
    return new Map(Object.entries(asObject(this.source.template[name])).flatMap(([key, value]) =>
      (key.startsWith(FOR_EACH) ? expandLoop(value, this) ?? [] : [[key, value]])));
  }

  private knownAttribute(logicalId: string, attribute: string): Json | undefined {
    const resource = this.resources.get(logicalId);
    if (!resource) return undefined;
    if (resource.type === TYPES.nestedStack) return this.nested.get(logicalId)?.output(attribute.replace(/^Outputs\./, ''));
    if (resource.type === 'Custom::CrossRegionExportReader') return this.deployment.links.crossRegionExport(this.environment, attribute);
    if (resource.type === TYPES.bucket && attribute === 'Arn') return `arn:${this.ref('AWS::Partition')}:s3:::${this.ref(logicalId)}`;
    if (resource.type === 'AWS::SSM::Parameter' && attribute === 'Value') return resource.get('Value');
    if (resource.type.startsWith('Custom::') || resource.type.endsWith('::CustomResource')) return undefined;
    if (attribute === 'Name') return resource.name;
    // Where `Ref` is not the ARN, as for a Lambda function, nothing that we check tells the two apart.
    return attribute === 'Arn' ? this.identityOf(resource) : undefined;
  }

  private identityOf(resource: Resource): string {
    return this.own(resource.logicalId, { resource });
  }

  private own(name: string, details?: Partial<Reference>): string {
    return this.references.keyed(`${this.id}:${name}`, () => ({ label: this.references.show(name), ...details }));
  }

  private pseudoParameter(name: string): Json | undefined {
    const { account, region } = this.environment;
    switch (name) {
      case 'AWS::NoValue': return undefined;
      case 'AWS::AccountId': return account ?? this.inEnvironment(name, { label: name });
      case 'AWS::Region': return region ?? this.inEnvironment(name, { label: name });
      case 'AWS::Partition': return partitionOf(region) ?? this.inEnvironment(name, { label: name });
      case 'AWS::StackName': return (this.owner ? undefined : this.root.stackName) ?? this.own(name);
      default: return this.own(name);
    }
  }

  private parameter(name: string): Json {
    const declaration = at(this.source.template.Parameters, name);
    const type = asText(at(declaration, 'Type')) ?? '';
    // What is passed to an SSM parameter type is the name of the value.
    if (!isObject(declaration) || type.startsWith('AWS::SSM::Parameter::Value')) return this.own(name);

    const typed = (value: Json | undefined) => {
      if (Array.isArray(value) || !type.includes('List')) return value;
      const text = asText(value);
      return text !== undefined && isKnown(text) ? text.split(',').map((item) => item.trim()) : undefined;
    };
    // A nested stack that is passed nothing gets the default for certain; whoever deploys any other stack may change it.
    const given = this.owner ? this.owner.get('Parameters', name) ?? declaration.Default : at(this.root.parameters, name);
    const secret = asBoolean(declaration.NoEcho) === true;
    return (secret ? undefined : typed(given)) ?? this.own(name, { assumed: secret ? undefined : typed(declaration.Default) });
  }
}
