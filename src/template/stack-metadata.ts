import * as path from 'node:path';
import { lazy } from '../util/collections';
import { readJson } from '../util/files';
import { asList, asObject, asText, at, Json, JsonObject } from '../util/json';

export interface MetadataEntry {
  readonly constructPath: string;
  readonly data: Json | undefined;
}

/** What the CDK recorded about the constructs of one stack and its nested stacks. It is large, and read only when needed. */
export class StackMetadata {
  /** The path of the `NestedStack` that the resource at `constructPath` deploys. */
  public static nestedStackOf(constructPath: string): string | undefined {
    return /^(.*)\.NestedStack\/[^/]*\.NestedStackResource$/.exec(constructPath)?.[1];
  }

  private readonly byConstruct = lazy(() => {
    const file = asText(this.artifact.additionalMetadataFile);
    return [asObject(this.artifact.metadata), file === undefined ? {} : asObject(readJson(path.join(this.directory, file)))];
  });

  private readonly paths = lazy(() => {
    const entries = this.entries('aws:cdk:logicalId');
    const nestedStacks = new Set(entries.flatMap(({ constructPath }) => StackMetadata.nestedStackOf(constructPath) ?? []));
    return new Map(entries.map(({ constructPath, data }) => {
      let owner = nestedStacks.size === 0 ? '' : constructPath;
      while (owner !== '' && !nestedStacks.has(owner)) owner = owner.slice(0, Math.max(owner.lastIndexOf('/'), 0));
      return [`${owner}:${asText(data)}`, constructPath];
    }));
  });

  constructor(private readonly directory: string, private readonly artifact: JsonObject) {}

  public entries(type: string): MetadataEntry[] {
    const found: MetadataEntry[] = [];
    for (const section of this.byConstruct()) {
      for (const key of Object.keys(section)) {
        for (const entry of asList(section[key])) {
          if (at(entry, 'type') === type) found.push({ constructPath: key.slice(1), data: at(entry, 'data') });
        }
      }
    }
    return found;
  }

  /** Logical ids repeat between a stack and its nested stacks. */
  public constructPath(nestedStackPath: string | undefined, logicalId: string): string | undefined {
    return this.paths().get(`${nestedStackPath ?? ''}:${logicalId}`);
  }
}
