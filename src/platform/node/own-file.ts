import { realpath } from 'node:fs/promises';
import { MAX_SOURCE_LENGTH, type RunConfig } from '../../core/config';
import { InputError } from '../../core/errors';
import { readUserText } from './files';

/** The settings for the environment in `env.file`, if there is one. The file is read unless its text is given. */
export async function ownEnvironmentIn(
  { file, source }: RunConfig['env'],
  trusted = false,
): Promise<RunConfig['env'] | undefined> {
  if (file === undefined) return undefined;
  const text = (source ?? (await readUserText(file))).replace(/\r\n?/g, '\n');
  if (text.trim() === '') throw new InputError(`${file} is empty. Start from one of the files in examples/.`);
  if (text.length > MAX_SOURCE_LENGTH)
    throw new InputError(`${file} has more than ${MAX_SOURCE_LENGTH.toLocaleString('en')} characters. Shorten it.`);
  // A trusted file's imports are found from where it lies, also when the run is resumed from another folder.
  return { name: 'own', file: trusted ? await realpath(file) : file, source: text };
}
