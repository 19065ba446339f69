/**
 * Finds the file that an import names, as bundlers do for the web, and keeps it within the project. esbuild's own
 * resolver needs a disk, which the page lacks, and enhanced-resolve needs `new Function`, which the page forbids.
 */
import { exports as exported, imports as imported } from 'resolve.exports';
import { InputError } from '../../../core/errors';
import { isJsonObject, type JsonObject, parseJson } from '../../../core/json';
import { NEEDS_TRUST, nodeRefusal } from './imports';

/** An environment's folder. Paths are relative to it, with `/` between their parts. */
export interface Project {
  entry: string;
  /** How many of the folders above it may hold a `node_modules`. */
  depth: number;
  /** The path of the file that is there, with links followed. */
  find(path: string): Promise<string | undefined>;
  read(path: string): Promise<string>;
  /** What to do about a file or package that is missing, and about one that lies outside. */
  remedies: { file: string; package: string; outside: string };
}

/** In place of a path, for a module that a package leaves out on the web. */
export const EMPTY = '(empty)';

const ENDINGS = ['.ts', '.js', '.mts', '.mjs', '.cts', '.cjs', '.json'];
const CONDITIONS = ['worker', 'browser', 'module'];

export const inPackage = (path: string): boolean => /(^|\/)node_modules\//.test(path);
const isRelative = (name: string): boolean => /^\.\.?(\/|$)/.test(name);
const isOutside = (path: string): boolean => /^\.\.(\/|$)/.test(path) && !/^(\.\.\/)+node_modules\//.test(path);

function join(...paths: string[]): string {
  const parts: string[] = [];
  for (const part of paths.join('/').split('/')) {
    if (part === '..' && parts.length > 0 && parts.at(-1) !== '..') parts.pop();
    else if (part !== '' && part !== '.') parts.push(part);
  }
  return parts.join('/');
}

/** The folders that hold `path`, the nearest first, up to `depth` above the project. */
function foldersAbove(path: string, depth: number): string[] {
  const isTop = (folder: string): boolean =>
    /^(\.\.(\/|$))*$/.test(folder) && folder.split('/').filter(Boolean).length >= depth;
  const folders = [join(path, '..')];
  for (const folder of folders) if (!isTop(folder)) folders.push(join(folder, '..'));
  return folders;
}

interface Package {
  folder: string;
  manifest: JsonObject;
}

/** What a package's `browser` field puts in the place of a module or a file. */
function replacementIn(scope: Package | undefined, fits: (key: string) => boolean): string | undefined {
  const browser = scope?.manifest.browser;
  const [, other] = (isJsonObject(browser) ? Object.entries(browser) : []).find(([key]) => fits(key)) ?? [];
  if (other === false) return EMPTY;
  return typeof other === 'string' ? other : undefined;
}

export class Resolver {
  private readonly packages = new Map<string, Promise<Package | undefined>>();

  constructor(private readonly project: Project) {}

  /** A path or `EMPTY`. What it throws says why `name` cannot be imported. */
  async resolve(name: string, importer: string, byRequire: boolean): Promise<string> {
    const scope = await this.packageOf(importer);
    const replacement = isRelative(name) ? undefined : replacementIn(scope, (key) => key === name);
    const path = await (scope && replacement !== undefined
      ? this.locate(replacement, join(scope.folder, 'package.json'), byRequire)
      : this.locate(name, importer, byRequire));
    if (path === EMPTY) return path;
    const owner = await this.packageOf(path);
    const other = replacementIn(owner, (key) =>
      ['', '.js'].some((ending) => join(owner?.folder ?? '', key + ending) === path),
    );
    return owner && other !== undefined ? this.locate(other, join(owner.folder, 'package.json'), byRequire) : path;
  }

  /** Whether the file's package lets a bundler drop it when nothing of it is used. */
  async isPure(path: string): Promise<boolean> {
    return inPackage(path) && (await this.packageOf(path))?.manifest.sideEffects === false;
  }

  private async locate(name: string, importer: string, byRequire: boolean): Promise<string> {
    if (name === EMPTY) return name;
    if (isRelative(name)) return this.existing(join(importer, '..', name), byRequire);
    if (/^([a-z]+:|[/\\])/i.test(name))
      throw new InputError(nodeRefusal(name) ?? 'Name a package, or a file by a path that starts with ./ or ../.');
    const options = { require: byRequire, browser: true, conditions: CONDITIONS };
    if (name.startsWith('#')) {
      const scope = await this.packageOf(importer);
      const [target] = (scope && imported(scope.manifest, name, options)) || [];
      if (!scope || !target || target.startsWith('#')) throw new InputError('No "imports" of a package.json name it.');
      return this.locate(target, join(scope.folder, 'package.json'), byRequire);
    }
    const [packageName] = /^(@[^/]*\/)?[^/]*/.exec(name) as RegExpExecArray;
    for (const above of foldersAbove(importer, this.project.depth)) {
      const folder = join(above, 'node_modules', packageName);
      const manifest = (await this.packageIn(folder))?.manifest;
      const inside = `.${name.slice(packageName.length)}`;
      const [target = inside] = (manifest && exported(manifest, inside, options)) || [];
      const path = await this.fileFor(join(folder, target), byRequire);
      if (path) return this.allowed(path);
    }
    if (/^[@~]\//.test(name)) throw new InputError('The paths of a tsconfig.json are not read. Use a relative path.');
    throw new InputError(nodeRefusal(name) ?? `No such package was found. ${this.project.remedies.package}`);
  }

  private async existing(wanted: string, byRequire: boolean): Promise<string> {
    const path = await this.fileFor(wanted, byRequire);
    if (path === undefined && !isOutside(wanted))
      throw new InputError(`There is no file ${wanted}. ${this.project.remedies.file}`);
    return this.allowed(path ?? wanted);
  }

  /** Why the project does not include this file, which is named by its real path. */
  private refusal(path: string): string | undefined {
    if (isOutside(path)) return `It lies outside the project's folder. ${this.project.remedies.outside}`;
    const beside = this.project.entry.replace(/[^/]*$/, '');
    // The entry may lie in a hidden folder, and pnpm keeps packages in one.
    const rest = path.slice(path.startsWith(beside) ? beside.length : 0).replace(/node_modules\/.*node_modules\//, '');
    if (/(^|\/)\.(?!\.\/)/.test(rest)) return 'Hidden files and folders are never read. Move or rename it.';
    if (path.endsWith('.node')) return `It is a native module. ${NEEDS_TRUST}`;
    if (ENDINGS.some((ending) => path.toLowerCase().endsWith(ending))) return undefined;
    return 'Only JavaScript, TypeScript and JSON are imported. Give a table of tasks as data.';
  }

  private allowed(path: string): string {
    const refusal = this.refusal(path);
    if (refusal) throw new InputError(refusal);
    return path;
  }

  /** TypeScript names `a.ts` as `a.js` too. */
  private async withEnding(path: string): Promise<string | undefined> {
    const endings = inPackage(path) ? ['.js', ...ENDINGS] : ENDINGS;
    for (const each of new Set([path, path.replace(/js$/, 'ts'), ...endings.map((ending) => path + ending)])) {
      const found = await this.project.find(each);
      if (found !== undefined) return found;
    }
    return undefined;
  }

  private async fileFor(path: string, byRequire: boolean): Promise<string | undefined> {
    const file = await this.withEnding(path);
    if (file !== undefined) return file;
    const { browser, module, main } = (await this.packageIn(path))?.manifest ?? {};
    for (const start of [browser, ...(byRequire ? [main, module] : [module, main]), 'index']) {
      if (typeof start !== 'string') continue;
      const found = (await this.withEnding(join(path, start))) ?? (await this.withEnding(join(path, start, 'index')));
      if (found !== undefined) return found;
    }
    return undefined;
  }

  private packageIn(folder: string): Promise<Package | undefined> {
    const read = async (): Promise<Package | undefined> => {
      const path = await this.project.find(join(folder, 'package.json'));
      if (path === undefined) return undefined;
      const manifest = parseJson(await this.project.read(this.allowed(path)));
      if (!isJsonObject(manifest)) throw new InputError(`${path} is not valid JSON.`);
      return { folder, manifest };
    };
    if (!this.packages.has(folder)) this.packages.set(folder, read());
    return this.packages.get(folder) as Promise<Package | undefined>;
  }

  private async packageOf(path: string): Promise<Package | undefined> {
    for (const folder of foldersAbove(path, 0)) {
      if (/(^|\/)node_modules$/.test(folder)) break;
      const found = await this.packageIn(folder);
      if (found) return found;
    }
    return undefined;
  }
}
