import { readdirSync, realpathSync, statSync } from 'node:fs';
import * as path from 'node:path';
import { Assembly, readAssembly } from './assembly';
import { Document, parseDocument } from './document';
import { TemplateSource } from './source';
import { getOrCreate } from '../util/collections';
import { isFile, MAX_FILE_BYTES, onFile, readText } from '../util/files';
import { InputError } from '../util/input-error';
import { asObject, asText, at, isObject } from '../util/json';

const TEMPLATE_EXTENSION = /\.(json|ya?ml|template|cfn?)$/i;
/** Tells a broken template, which is refused, from some other file in a folder, which is passed over. */
const LOOKS_LIKE_TEMPLATE = /^[\s{]*["']?AWSTemplateFormatVersion["']?\s*:|(^|[{,])\s{0,8}["']?Resources["']?\s*:/m;

/** What the paths on the command line hold. */
export class Inputs {
  public readonly assemblies: Assembly[] = [];
  /** Files in a folder that were too large to look into. */
  public readonly passedOver: string[] = [];
  private readonly loose = new Map<string, TemplateSource>();
  private readonly documents = new Map<string, Document>();
  private readonly folders = new Map<string, boolean>();

  constructor(paths: readonly string[]) {
    for (const given of paths) {
      const isFolder = onFile(given, () => statSync(given, { throwIfNoEntry: false })?.isDirectory());
      if (!isFolder) this.loose.set(realPath(given), this.template(given, given));
      else if (!this.addFolder(given)) throw new InputError(`${given}: holds no cloud assembly and no CloudFormation template`);
    }
  }

  /** The loose templates, without those that another one deploys as a nested stack. */
  public get templates(): TemplateSource[] {
    const nested = new Set([...this.loose].flatMap(([own, { file, template }]) => Object.values(asObject(template.Resources)).flatMap((resource) => {
      const type = at(resource, 'Type');
      const property = type === 'AWS::Serverless::Application' ? 'Location' : type === 'AWS::CloudFormation::Stack' && 'TemplateURL';
      // A conditional one may not be deployed, and is then checked nowhere else.
      const target = property && at(resource, 'Condition') === undefined && beside(file, asText(at(resource, 'Properties', property)) ?? '');
      return target && realPath(target) !== own ? realPath(target) : [];
    })));
    const outermost = [...this.loose].filter(([file]) => !nested.has(file));
    return (outermost.length > 0 ? outermost : [...this.loose]).map(([, template]) => template);
  }

  /** Whether a file is one of the templates. */
  public includes(file: string): boolean {
    const files = [...this.documents.keys(), ...this.assemblies.flatMap(({ stacks }) => stacks.map((stack) => stack.file))];
    return isFile(file) && files.map(realPath).includes(realPath(file));
  }

  /** Returns whether there is anything to check in the folder. */
  private addFolder(folder: string): boolean {
    const real = realPath(folder);
    if (this.folders.has(real)) return this.folders.get(real)!;
    this.folders.set(real, false);

    const assembly = readAssembly(folder);
    if (assembly) this.assemblies.push(assembly);
    const names = assembly ? [] : onFile(folder, () => readdirSync(folder)).sort();
    const results = names.filter((name) => !name.startsWith('.') && name !== 'node_modules').map((name) => this.addEntry(path.join(folder, name)));
    this.folders.set(real, assembly !== undefined || results.includes(true));
    return this.folders.get(real)!;
  }

  private addEntry(entry: string): boolean {
    const stats = onFile(entry, () => statSync(entry, { throwIfNoEntry: false }));
    if (stats?.isDirectory()) return this.addFolder(entry);
    if (!stats?.isFile() || !TEMPLATE_EXTENSION.test(entry)) return false;
    if (stats.size > MAX_FILE_BYTES) {
      this.passedOver.push(entry);
      return false;
    }
    const text = readText(entry);
    if (!/AWS::|AWSTemplateFormatVersion/.test(text) || !LOOKS_LIKE_TEMPLATE.test(text)) return false;
    const { json } = this.document(entry, text);
    if (!isObject(at(json, 'Resources'))) return false;
    this.loose.set(realPath(entry), this.template(entry, entry));
    return true;
  }

  private document(file: string, text?: string): Document {
    return getOrCreate(this.documents, file, () => parseDocument(text ?? readText(file), file));
  }

  private template(file: string, name: string): TemplateSource {
    const { json, lineOf } = this.document(file);
    if (!isObject(json) || !isObject(json.Resources)) throw new InputError(`${file}: not a CloudFormation template: it has no Resources section`);
    return {
      name,
      file,
      template: json,
      lineOf,
      definitionFile: (_logicalId, location) => beside(file, location),
      nestedTemplate: (logicalId, url) => {
        const nestedFile = beside(file, url);
        return nestedFile === undefined ? undefined : this.template(nestedFile, `${name}/${logicalId}`);
      },
    };
  }
}

/** The file at a path that a template gives, which may have been typed on Windows. */
function beside(template: string, location: string): string | undefined {
  const file = path.isAbsolute(location) ? location : path.join(path.dirname(template), location.replaceAll('\\', '/'));
  return isFile(file) ? file : undefined;
}

function realPath(file: string): string {
  return onFile(file, () => realpathSync.native(file));
}
