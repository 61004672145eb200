import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import * as path from 'node:path';
import { Assembly, readAssembly } from './assembly';
import { Document, parseDocument } from './document';
import { TemplateSource } from './source';
import { TYPES } from './types';
import { getOrCreate } from '../util/collections';
import { InvalidSyntax, isFile, MAX_FILE_BYTES, onFile, readText } from '../util/files';
import { InputError } from '../util/input-error';
import { asObject, asText, at, isObject } from '../util/json';

const TEMPLATE_EXTENSION = /\.(json|ya?ml|template|cfn?|txt)$/i;
/** CloudFormation takes templates by this name too, but most such files are notes or data. */
const TEXT_FILE = /\.txt$/i;
/** Tells a broken template, which is refused, from some other file in a folder, which is passed over. */
const LOOKS_LIKE_TEMPLATE = /^(?:AWSTemplateFormatVersion|Resources)["']? ?:|"(?:AWSTemplateFormatVersion|Resources)" ?: ?["{\r\n]/m;

/** What the paths on the command line hold. */
export class Inputs {
  /** Files in a folder that were too large to look into. */
  public readonly passedOver: string[] = [];
  private readonly found: Assembly[] = [];
  private readonly loose = new Map<string, TemplateSource>();
  private readonly documents = new Map<string, Document>();
  private readonly folders = new Map<string, boolean>();

  constructor(paths: readonly string[]) {
    for (const given of paths) {
      const isFolder = onFile(given, () => statSync(given, { throwIfNoEntry: false })?.isDirectory());
      if (!isFolder) this.loose.set(realPath(given), this.template(given, given));
      else if (!this.addFolder(given)) throw new InputError(`${given}: holds no CloudFormation template, and no cloud assembly with a stack`);
    }
  }

  /** The assemblies, without a Stage that was also reached through its app. */
  public get assemblies(): Assembly[] {
    if (this.found.length <= 1) return this.found;
    const stages = new Set(this.found.flatMap(({ directory, stacks }) =>
      stacks.map(({ file }) => path.dirname(file)).filter((folder) => path.relative(folder, directory) !== '').map(realPath)));
    return this.found.filter(({ directory }) => !stages.has(realPath(directory)));
  }

  /** The loose templates, without those that an assembly or another template deploys. */
  public get templates(): TemplateSource[] {
    if (this.loose.size === 0) return [];
    const inner = new Map([...this.loose].map(([file, template]) => [file, nestedFilesOf(template)]));
    const nested = new Set([...inner.values()].flat());
    const deployed = new Set(this.found.flatMap(({ stacks }) => stacks.map(({ file }) => realPath(file))));
    const outermost = new Set([...this.loose.keys()].filter((file) => !nested.has(file)));
    // Templates that include each other have no outermost one, and must not go unseen.
    const reached = new Set(outermost);
    for (const file of reached) inner.get(file)?.forEach((child) => reached.add(child));
    return [...this.loose].filter(([file]) => !deployed.has(file) && (outermost.has(file) || !reached.has(file))).map(([, template]) => template);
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
    if (assembly) this.found.push(assembly);
    const names = assembly ? [] : onFile(folder, () => readdirSync(folder)).sort();
    const results = names.filter((name) => !name.startsWith('.') && name !== 'node_modules').map((name) => this.addEntry(path.join(folder, name)));
    this.folders.set(real, assembly ? assembly.stacks.length > 0 : results.includes(true));
    return this.folders.get(real)!;
  }

  private addEntry(entry: string): boolean {
    // A link that leads nowhere, or in a circle, is passed over.
    const stats = existsSync(entry) ? onFile(entry, () => statSync(entry)) : undefined;
    if (stats?.isDirectory()) return this.addFolder(entry);
    if (!stats?.isFile() || !TEMPLATE_EXTENSION.test(entry)) return false;
    if (stats.size > MAX_FILE_BYTES) {
      if (!TEXT_FILE.test(entry)) this.passedOver.push(entry);
      return false;
    }
    const text = readText(entry);
    if (!text.includes('AWSTemplateFormatVersion') && !(text.includes('AWS::') && text.includes('Resources'))) return false;
    try {
      if (!isObject(at(this.document(entry, text).json, 'Resources'))) return false;
    } catch (error) {
      if (error instanceof InvalidSyntax && (TEXT_FILE.test(entry) || !LOOKS_LIKE_TEMPLATE.test(text))) return false;
      throw error;
    }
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

/** The local templates that one always deploys. A conditional one may not be deployed, and would then be checked nowhere. */
function nestedFilesOf({ file, template }: TemplateSource): string[] {
  return Object.values(asObject(template.Resources)).flatMap((resource) => {
    const type = at(resource, 'Type');
    const property = type === 'AWS::Serverless::Application' ? 'Location' : type === TYPES.nestedStack && 'TemplateURL';
    const target = property && at(resource, 'Condition') === undefined && beside(file, asText(at(resource, 'Properties', property)) ?? '');
    return target ? realPath(target) : [];
  });
}

/** The file at a path that a template gives, which may have been typed on Windows. */
function beside(template: string, location: string): string | undefined {
  if (location.includes('://')) return undefined;
  const file = path.isAbsolute(location) ? location : path.join(path.dirname(template), location.replaceAll('\\', '/'));
  return isFile(file) ? file : undefined;
}

function realPath(file: string): string {
  return onFile(file, () => realpathSync.native(file));
}
