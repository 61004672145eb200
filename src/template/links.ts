import { Environment } from './environment';
import { isKnown } from './references';
import type { Resource } from './resource';
import type { Stack } from './stack';
import { TYPES } from './types';
import { groupBy } from '../util/collections';
import { asObject, asText, at, Json, JsonObject } from '../util/json';

interface Export {
  readonly key: string;
  value(): Json | undefined;
}

/** Finds the values that stacks take from each other. */
export class Links {
  private exports?: Map<string, Export[]>;
  private parameters?: Map<string, Resource[]>;
  private byStackName?: Map<string, Stack[]>;

  /** `stacks` gives nothing until all of them are loaded. */
  constructor(private readonly stacks: () => readonly Stack[] | undefined) {}

  /** `Fn::ImportValue`. */
  public exported(environment: Environment, name: string): Json | undefined {
    return this.find(`${environment.id}:${name}`);
  }

  /** The CDK's `crossRegionReferences`, which pass through SSM parameters. */
  public crossRegionExport({ account, region }: Environment, name: string): Json | undefined {
    return this.find(`${account}/${region}:${name}`);
  }

  /** The reference to a resource that an SSM parameter of the templates holds. Any other value may be changed in the account. */
  public parameterValue({ deployment, environment, references }: Stack, name: string | undefined): string | undefined {
    if (name === undefined || !this.stacks()) return undefined;
    this.parameters ??= groupBy(deployment.ofType(TYPES.ssmParameter), (one) => `${one.environment.id}:${asText(at(one.raw.Properties, 'Name'))}`);
    const candidates = this.parameters.get(`${environment.id}:${name}`);
    const value = candidates?.length === 1 ? asText(candidates[0].get('Value')) : undefined;
    return references.behind(value)?.resource ? value : undefined;
  }

  /** `Fn::GetStackOutput`. */
  public stackOutput(from: Stack, { StackName, OutputName, Region, RoleArn }: JsonObject): Json | undefined {
    const stacks = this.stacks();
    if (!stacks) return undefined;
    this.byStackName ??= groupBy(stacks, (stack) => (stack.owner ? undefined : stack.root.stackName));
    const region = Region ?? from.ref('AWS::Region');
    const account = RoleArn === undefined ? from.ref('AWS::AccountId') : asText(RoleArn)?.split(':')[4];
    return this.byStackName.get(asText(StackName) ?? '')
      ?.find((stack) => stack.ref('AWS::Region') === region && stack.ref('AWS::AccountId') === account)
      ?.output(asText(OutputName) ?? '');
  }

  private find(key: string): Json | undefined {
    const stacks = this.stacks();
    if (stacks && !this.exports) {
      // An export's name may itself be imported, and then finds this empty index.
      this.exports = new Map();
      this.exports = groupBy(stacks.flatMap((stack) => [...exportsOf(stack), ...crossRegionExportsOf(stack)]), (found) => found.key);
    }
    const candidates = this.exports?.get(key);
    return candidates?.length === 1 ? candidates[0].value() : undefined;
  }
}

function exportsOf(stack: Stack): Export[] {
  return [...stack.outputs()].flatMap(([name, output]) => {
    const exportName = asText(stack.resolve(at(output, 'Export', 'Name')));
    if (exportName === undefined || stack.conditionOf(asObject(output)) === false) return [];
    return { key: `${stack.environment.id}:${exportName}`, value: () => stack.output(name) };
  });
}

function crossRegionExportsOf(stack: Stack): Export[] {
  return [...stack.resources.values()].filter(({ type }) => type === 'Custom::CrossRegionExportWriter').flatMap((writer) => {
    const { region, exports } = asObject(at(writer.raw, 'Properties', 'WriterProps'));
    return Object.keys(asObject(exports)).filter(isKnown).map((name) => ({
      key: `${stack.environment.account}/${asText(region)}:${name}`,
      value: () => writer.get('WriterProps', 'exports', name),
    }));
  });
}
