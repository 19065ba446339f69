import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { isAbsolute, resolve } from 'node:path';
import type { RunConfig } from '../../core/config';
import { InputError } from '../../core/errors';
import { checkLength } from '../../envs/own/bundle/stored';
import { summaryOf } from '../../envs/own/bundle/summary';
import { readUserText } from './files';
import { projectOf } from './project';

/** A file without imports stays as it is. Any other becomes a bundle, which names no folder above its project. */
async function withImports(file: string, text: string): Promise<{ file: string; source: string }> {
  const { importsOf, refuseImports } = await import('../../envs/own/bundle/imports');
  const project = (await importsOf({ file, text })).length > 0 && (await projectOf(file));
  if (project === undefined)
    await refuseImports(
      { file, text },
      'This folder holds all your files, so move the environment into one of its own.',
    );
  if (!project) return { file, source: text };
  const [{ bundle }, { build }] = await Promise.all([import('../../envs/own/bundle/build'), import('esbuild')]);
  const source = await bundle(project, text, build);
  console.warn(`Note: ${summaryOf(source).replace(/\p{Cc}/gu, '\ufffd')}`);
  return { file: isAbsolute(file) ? project.entry : file, source };
}

/**
 * The settings for the environment in `env.file`, if there is one. Pass only what the user names now, and never a stored
 * run's settings, because the file is read and bundled with its imports. Text that is given is used as it is.
 */
export async function ownEnvironmentIn(
  { file, source }: RunConfig['env'],
  trusted = false,
): Promise<RunConfig['env'] | undefined> {
  if (file === undefined) return undefined;
  const text = (source ?? (await readUserText(file))).replace(/\r\n?/g, '\n');
  if (text.trim() === '') throw new InputError(`${file} is empty. Start from one of the files in examples/.`);
  checkLength(file, text);
  // A trusted file's imports are found from where it lies, also when the run is resumed from another folder.
  // Text that was given need have no file.
  if (trusted) return { name: 'own', file: existsSync(file) ? await realpath(file) : resolve(file), source: text };
  return { name: 'own', ...(source === undefined ? await withImports(file, text) : { file, source: text }) };
}

/** For the library. A program may pass a saved run's settings again after its file is gone, and gets the run's text. */
export async function namedEnvironment(
  file: string,
  stored?: RunConfig['env'],
  trusted = false,
): Promise<RunConfig['env'] | undefined> {
  const isGone = file === stored?.file && stored.source !== undefined && !existsSync(file);
  return isGone ? stored : ownEnvironmentIn({ name: 'own', file }, trusted);
}
