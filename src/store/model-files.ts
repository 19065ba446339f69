/** What every `ModelSource` does, over a function that opens a file. */

import { readText } from '../core/bytes';
import { InputError } from '../core/errors';
import type { FileStream, ModelSource } from '../core/model-source';

/** A pointer is about 130 bytes, and by Git LFS's specification under 1,024. */
const MAX_POINTER_BYTES = 1024;

export function modelSource(
  identity: Pick<ModelSource, 'name' | 'revision'>,
  open: (file: string) => Promise<FileStream | undefined>,
): ModelSource {
  async function stream(file: string): Promise<FileStream | undefined> {
    checkFileName(identity.name, file);
    return open(file);
  }
  async function text(file: string): Promise<string | undefined> {
    const found = await stream(file);
    return found && readText(found.chunks);
  }
  return { ...identity, stream, text };
}

/** Shard names come from the model's own index, which anyone may have written. */
export function checkFileName(model: string, file: string): void {
  if (file.split('/').every((part) => part !== '.' && part !== '..' && /^[^\\:\p{Cc}\p{Cs}]+$/u.test(part))) return;
  throw new InputError(
    `${model} names the file ${JSON.stringify(file)}, which is not a path inside its folder. ` +
      'Correct its index, or use another copy of the model.',
  );
}

/** A clone made without Git LFS has a few lines of text in place of each large file. */
export async function refuseLfsPointer(place: string, size: number, text: () => Promise<string>): Promise<void> {
  if (size >= MAX_POINTER_BYTES || !(await text()).startsWith('version https://git-lfs.github.com/spec/')) return;
  throw new InputError(
    `${place} is a Git LFS pointer, not the file itself. Run \`git lfs pull\` in its folder, or download the file.`,
  );
}
