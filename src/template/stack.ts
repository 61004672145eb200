import { Bounds, MAX_VALUES } from './bounds';
import { allOf, Condition } from './conditions';
import type { Deployment } from './deployment';
import { Environment } from './environment';
import { expandLoop, isLoop } from './for-each';
import { resolveValue } from './functions';
import { Choice, Reference, References } from './references';
import { Resource } from './resource';
import { expandSam } from './sam';
import { StackSource, TemplateSource } from './source';
import { StackConditions } from './stack-conditions';
import { Tag, tagsOf } from './tags';
import { TYPES } from './types';
import { partitionOf } from '../quotas/partitions';
import { getOrCreate, lazy, sumOf } from '../util/collections';
import { asBoolean, asObject, asText, at, isObject, Json, JsonObject } from '../util/json';

/** The types whose `Ref` is their name, so that a reference to one equals its name written out. */
const NAMED_BY_REF = new Set<string>([TYPES.bucket, TYPES.database, TYPES.table, TYPES.workGroup]);
const UNDERSTOOD_TRANSFORM = /^AWS::(Serverless-|LanguageExtensions$|SecretsManager-|CodeDeployBlueGreen$)/;

/** One template as it is deployed, with what its references stand for. */
export class Stack {
  public readonly resources = new Map<string, Resource>();
  /** By the logical id of the resource that deploys each. */
  public readonly nested = new Map<string, Stack>();
  public readonly conditions = new StackConditions(this, lazy(() => this.section('Conditions')));
  public readonly outputs = lazy(() => this.section('Outputs'));
  public readonly references: References;
  public readonly bounds: Bounds;
  public readonly file: string;
  private readonly allTags = lazy((): Tag[] => (this.owner
    ? [...this.owner.stack.tags(), ...tagsOf(this.owner)]
    : Object.entries(this.root.tags ?? {}).map(([key, value]) => ({ key, value: this.resolve(value), when: true }))));
  private readonly refs = new Map<string, Json | undefined>();
  private readonly outputValues = new Map<string, string | undefined>();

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
    this.file = source.file;
  }

  public loadResources(): void {
    for (const transform of [this.source.template.Transform ?? []].flat()) {
      const name = asText(at(transform, 'Name') ?? transform) ?? '';
      if (!UNDERSTOOD_TRANSFORM.test(name)) this.deployment.leaveUnchecked(this, `what the macro ${name} changes`);
    }
    const section = asObject(this.source.template.Resources);
    Object.keys(section).forEach((key) => {
      if (!isLoop(key)) return this.loadResource(key, asObject(section[key]), key);
      const entries = expandLoop(section[key], this);
      if (!entries) this.deployment.leaveUnchecked(this, 'the resources of a loop whose list is not known', key);
      for (const [logicalId, raw] of entries ?? []) this.loadResource(logicalId, asObject(raw), key);
    });
  }

  public resolve(raw: Json | undefined): Json | undefined {
    return resolveValue(raw, this);
  }

  public descend<T>(step: () => T): T {
    this.bounds.descend(this.file);
    const result = step();
    this.bounds.ascend();
    return result;
  }

  public join(parts: string[], separator: string): string {
    this.bounds.read(0, sumOf(parts, (part) => part.length + separator.length), this.file);
    return parts.join(separator);
  }

  public countValues(count: number): void {
    this.bounds.read(count, 0, this.file);
  }

  /** Counts one more use of a text, or of a list of texts, toward the limits of the run. */
  public counted<T extends Json | undefined>(value: T): T {
    if (typeof value === 'string') {
      this.bounds.read(0, value.length, this.file);
    } else if (Array.isArray(value)) {
      this.countValues(value.length);
      value.forEach((item) => this.counted(item));
    }
    return value;
  }

  /** One of two values. Choices with one `key` are equal. */
  public choose(choice: Choice, key?: string): Json | undefined {
    if (choice.whenTrue === choice.whenFalse) return choice.whenTrue;
    const reference = { label: 'Fn::If', choice, hides: true };
    return key === undefined ? this.references.fresh(reference) : this.references.keyed(key, () => reference);
  }

  /** A reference that is equal throughout an account and Region. */
  public inEnvironment(key: string, reference: Reference): string {
    return this.references.keyed(`environment ${this.environment.id}:${key}`, () => reference);
  }

  public ref(name: string): Json | undefined {
    const resource = this.resources.get(name);
    if (resource) return (NAMED_BY_REF.has(resource.type) ? this.certainNameOf(resource) : undefined) ?? this.identityOf(resource);
    return getOrCreate(this.refs, name, () => (name.startsWith('AWS::') ? this.pseudoParameter(name) : this.parameter(name)));
  }

  public attribute(logicalId: string, attribute: string): Json {
    return this.knownAttribute(logicalId, attribute) ?? this.own(`${logicalId}.${attribute}`);
  }

  public output(name: string): string | undefined {
    if (!this.outputValues.has(name)) {
      // An output that depends on itself is unknown.
      this.outputValues.set(name, undefined);
      this.outputValues.set(name, asText(this.resolve(at(this.outputs().get(name), 'Value'))));
    }
    return this.outputValues.get(name);
  }

  /** The tags that CloudFormation may copy to this stack's resources, those of outer stacks first. */
  public tags(): readonly Tag[] {
    this.countValues(this.allTags().length);
    return this.allTags();
  }

  public tagKeys(): string[] {
    return this.counted(this.tags().map(({ key }) => key));
  }

  public conditionOf({ Condition: name }: JsonObject): Condition {
    const outer = this.owner?.condition ?? true;
    return name === undefined ? outer : allOf([outer, this.conditions.named(this.resolve(name))]);
  }

  private loadResource(logicalId: string, raw: JsonObject, writtenAs: string): void {
    this.bounds.addResource(this.file);
    const type = raw.Type;
    if (typeof type !== 'string') {
      const what = logicalId === 'Fn::Transform' ? 'the resources that a macro adds' : 'the resource, which has no Type';
      return this.deployment.leaveUnchecked(this, what, logicalId);
    }
    const condition = this.conditionOf(raw);
    if (condition === false) return;
    if (type.endsWith('::MODULE')) this.deployment.leaveUnchecked(this, 'the resources of a module', logicalId);
    const generated = expandSam(logicalId, type, raw);
    if (!generated) this.resources.set(logicalId, new Resource(this, logicalId, type, raw, condition, writtenAs));
    generated?.forEach(([id, resource]) => (id === logicalId || !this.resources.has(id)) && this.loadResource(id, resource, writtenAs));
  }

  private section(name: string): Map<string, Json | undefined> {
    const entries = Object.entries(asObject(this.source.template[name]));
    this.countValues(entries.length);
    return new Map(entries.flatMap(([key, value]) =>
      (isLoop(key) ? expandLoop(value, this) ?? [] : [[key, value]])));
  }

  private knownAttribute(logicalId: string, attribute: string): Json | undefined {
    const resource = this.resources.get(logicalId);
    if (!resource) return undefined;
    if (resource.type === TYPES.nestedStack) return this.nested.get(logicalId)?.output(attribute.replace(/^Outputs\./, ''));
    if (resource.type === 'Custom::CrossRegionExportReader') return asText(this.deployment.links.crossRegionExport(this.environment, attribute));
    if (resource.type === TYPES.bucket && attribute === 'Arn') return `arn:${this.ref('AWS::Partition')}:s3:::${this.ref(logicalId)}`;
    if (resource.type === TYPES.ssmParameter && attribute === 'Value') return asText(resource.get('Value'));
    if (resource.type.startsWith('Custom::') || resource.type.endsWith('::CustomResource')) return undefined;
    if (attribute === 'Name') return this.certainNameOf(resource);
    // Where `Ref` is not the ARN, as for a Lambda function, nothing that we check tells the two apart.
    return attribute === 'Arn' || attribute === 'ConsumerARN' ? this.identityOf(resource) : undefined;
  }

  /** A resource whose name a condition may leave out gets one from CloudFormation. */
  private certainNameOf({ name }: Resource): string | undefined {
    return this.references.mayBeAbsent(name) ? undefined : name;
  }

  private identityOf(resource: Resource): string {
    const { references } = this;
    return resource.identity ??= references.fresh({ label: references.show(resource.logicalId), resource, plain: resource.type === TYPES.bucket });
  }

  private own(name: string, details?: Partial<Reference>): string {
    return this.references.keyed(`${this.id}:${name}`, () => ({ label: this.references.show(name), ...details }));
  }

  private pseudoParameter(name: string): Json | undefined {
    const { account, region } = this.environment;
    switch (name) {
      case 'AWS::NoValue': return undefined;
      case 'AWS::AccountId': return account ?? this.inEnvironment(name, { label: name, plain: true });
      case 'AWS::Region': return region ?? this.inEnvironment(name, { label: name, plain: true });
      case 'AWS::Partition': return partitionOf(region) ?? this.inEnvironment(name, { label: name, plain: true });
      case 'AWS::StackName': return (this.owner ? undefined : this.root.stackName) ?? this.own(name);
      default: return this.own(name);
    }
  }

  private parameter(name: string): Json {
    const declaration = at(this.source.template.Parameters, name);
    const type = asText(at(declaration, 'Type')) ?? '';
    if (!isObject(declaration)) return this.own(name);
    if (type.startsWith('AWS::SSM::Parameter::Value')) {
      // The default is the name of the value. The CDK reads it so, and passes no other.
      const isFixed = this.source.constructPaths !== undefined && at(this.root.parameters, name) === undefined;
      return (isFixed ? this.deployment.links.parameterValue(this, asText(declaration.Default)) : undefined) ?? this.own(name);
    }
    // A secret stays unknown even where it is given, so that no report can show it.
    if (asBoolean(declaration.NoEcho)) return this.own(name);

    const typed = (value: Json | undefined) => {
      const text = asText(value);
      if (text === undefined || !type.includes('List')) return text;
      const isSplittable = this.references.within(text).every(({ plain }) => plain);
      return isSplittable ? this.counted(text.split(',', MAX_VALUES).map((item) => item.trim())) : undefined;
    };
    const given = this.owner ? this.owner.passed(name) : this.resolve(at(this.root.parameters, name));
    // Where a condition may pass nothing, the default steps in, and the value is not absent.
    const value = this.references.mayBeAbsent(given) ? undefined : typed(given);
    return value ?? this.own(name, given === undefined ? { assumed: typed(declaration.Default) } : { hides: this.references.behind(given)?.hides });
  }
}
