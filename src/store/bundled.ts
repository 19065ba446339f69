/** The small models that ship with Rehearse. A name's files never change, so a stored adapter always fits them. */
import { InputError, isInputError, messageOf } from '../core/errors';
import type { FileStream, ModelSource } from '../core/model-source';
import { modelSource } from './model-files';

const PREFIX = 'bundled:';
const MODELS = [
  'assistant-v1',
  'assistant-medium-v1',
  'assistant-large-v1',
  'search-v1',
  'household-v1',
  'household-small-v1',
  'household-tiny-v1',
];
/** Any other file is known to be absent, and is not asked for. */
const FILES = ['config.json', 'tokenizer.json', 'tokenizer_config.json', 'model.safetensors'];

export function isBundledName(name: string): boolean {
  return name.startsWith(PREFIX);
}

/** `read` takes a path below the folder of public files. Its own `InputError` is passed on as it is. */
export function bundledSource(name: string, read: (path: string) => Promise<Uint8Array>): ModelSource {
  const folder = name.slice(PREFIX.length);
  if (!MODELS.includes(folder)) {
    const names = MODELS.map((model) => PREFIX + model).join(', ');
    throw new InputError(`There is no model "${name}". The bundled ones are: ${names}.`);
  }
  return modelSource({ name }, async (file): Promise<FileStream | undefined> => {
    if (!FILES.includes(file)) return undefined;
    const bytes = await read(`models/${folder}/${file}`).catch((error) => {
      if (isInputError(error)) throw error;
      throw new InputError(
        `Cannot read ${file} of ${name} (${messageOf(error)}). Try again, and check that Rehearse's models folder is whole.`,
      );
    });
    async function* chunks(): AsyncGenerator<Uint8Array> {
      yield bytes;
    }
    return { size: bytes.length, chunks: chunks() };
  });
}
