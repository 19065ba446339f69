/** The folder from which an environment's file may import. See "What an import may reach" in docs/guides/imports.md. */
import { existsSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { Project } from '../../envs/own/bundle/resolve';
import { readUserText } from './files';

const REMEDIES = {
  file: 'Check its path.',
  package: 'Check its name, and install it with npm install.',
  outside:
    'That is the nearest folder with a package.json, or else the folder of the environment. Copy it there, or use --trust.',
};

/** `undefined` if `path` is not in `folder`. */
function within(folder: string, path: string): string | undefined {
  const parts = relative(folder, path).split(sep);
  return parts[0] === '..' || isAbsolute(parts.join(sep)) ? undefined : parts.join('/');
}

/** From `folder` itself up to the root. */
export function foldersFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersFrom(dirname(folder))];
}

/** `undefined` for a file directly in the home folder or above it. */
export async function projectOf(file: string): Promise<Project | undefined> {
  const [entry, home] = await Promise.all([realpath(file), realpath(homedir()).catch(homedir)]);
  // A stray package.json there must not put all her files in reach.
  const candidates = foldersFrom(dirname(entry)).filter((folder) => within(folder, home) === undefined);
  if (candidates.length === 0) return undefined;
  const root = candidates.find((folder) => existsSync(join(folder, 'package.json'))) ?? candidates[0];
  const above = foldersFrom(root).slice(1);

  /** Says nothing of the folders above the project, not even their names. */
  function nameOf(real: string): string {
    const inPackages = above.flatMap((folder, level) => {
      const inside = within(join(folder, 'node_modules'), real);
      return inside === undefined ? [] : [`${'../'.repeat(level + 1)}node_modules/${inside}`];
    });
    return within(root, real) ?? inPackages[0] ?? '../outside';
  }
  return {
    entry: nameOf(entry),
    depth: above.length,
    remedies: REMEDIES,
    async find(path) {
      const real = await realpath(resolve(root, path)).catch(() => undefined);
      return real !== undefined && (await stat(real)).isFile() ? nameOf(real) : undefined;
    },
    read: (path) => readUserText(resolve(root, path)),
  };
}
