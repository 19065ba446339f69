import { MAX_BUNDLE_LENGTH, MAX_SOURCE_LENGTH } from '../../core/config';
import { InputError } from '../../core/errors';
import { readText } from '../../data/text';
import { readBundle } from '../../envs/own/bundle/stored';

/** At most, in UTF-8. */
const BYTES_A_CHARACTER = 3;

/** The text of an environment's file or bundle, in whichever encoding an editor saved it. */
export async function readSourceFile(file: File): Promise<string> {
  const tooLarge = new InputError(`${file.name} is larger than 1 MB. Shorten it.`);
  if (file.size > BYTES_A_CHARACTER * MAX_BUNDLE_LENGTH) throw tooLarge;
  const text = readText({ name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) });
  if (file.size > MAX_SOURCE_LENGTH && !readBundle(text)) throw tooLarge;
  if (text.trim() === '') throw new InputError(`${file.name} is empty.`);
  return text.replace(/\r\n?/g, '\n');
}
