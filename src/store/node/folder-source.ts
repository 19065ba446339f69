import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, isInputError, messageOf } from '../../core/errors';
import type { FileStream, ModelSource } from '../../core/model-source';
import { modelSource, refuseLfsPointer } from '../model-files';
import { withHashes } from '../model-hashes';
import { ifPresent, streamFile } from './files';

/** A model in a folder. Its files may be links to elsewhere, as in Hugging Face's own cache. */
export function folderSource(dir: string): ModelSource {
  async function open(path: string): Promise<FileStream | undefined> {
    if (!(await ifPresent(stat(dir)))?.isDirectory()) {
      throw new InputError(`${dir} is not a folder. Give the folder that holds the model's config.json.`);
    }
    const found = await streamFile(path);
    if (found) await refuseLfsPointer(path, found.size, () => readFile(path, 'utf8'));
    return found && { size: found.size, chunks: explained(path, found.chunks) };
  }
  const source = modelSource({ name: dir }, (file) => {
    const path = join(dir, file);
    return open(path).catch((error) => unreadable(path, error));
  });
  return withHashes(source);
}

async function* explained(path: string, chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  try {
    yield* chunks;
  } catch (error) {
    unreadable(path, error);
  }
}

function unreadable(path: string, error: unknown): never {
  if (isInputError(error)) throw error;
  throw new InputError(`Cannot read ${path}: ${messageOf(error)}. Check the file and its permissions.`);
}
