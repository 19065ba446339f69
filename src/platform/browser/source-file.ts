import { MAX_SOURCE_LENGTH } from '../../core/config';
import { InputError } from '../../core/errors';
import { readText } from '../../data/text';

/** The text of an environment's file, in whichever encoding an editor saved it. */
export async function readSourceFile(file: File): Promise<string> {
  if (file.size > MAX_SOURCE_LENGTH) throw new InputError(`${file.name} is larger than 1 MB. Shorten it.`);
  const text = readText({ name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) });
  if (text.trim() === '') throw new InputError(`${file.name} is empty.`);
  return text.replace(/\r\n?/g, '\n');
}
