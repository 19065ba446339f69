/** An adapter's files as the user picked them: loose, or in a zip. */
import { InputError, isInputError } from '../../core/errors';
import type { ModelSource } from '../../core/model-source';
import { sizeMeter } from '../../core/size-meter';
import { unzip } from '../../data/zip';
import { ADAPTER_CONFIG, ADAPTER_WEIGHTS, BASE_FOLDER } from '../../export/peft';
import { PROVENANCE } from '../../export/provenance';
import { chunksOf } from '../../store/browser/blob-chunks';
import { modelSource } from '../../store/model-files';

const TOKENIZER = ['tokenizer.json', 'tokenizer_config.json', 'chat_template.jinja', 'tool_use.jinja'];
const WANTED = [ADAPTER_CONFIG, ADAPTER_WEIGHTS, PROVENANCE, ...TOKENIZER];
const MAX_BYTES = 2 ** 30;

const lastName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

async function filesIn(archive: File): Promise<File[]> {
  const tooLarge = new InputError(`${archive.name} holds more than 1 GiB. Unpack it, and pick the adapter's files.`);
  if (archive.size > MAX_BYTES) throw tooLarge;
  const spend = sizeMeter(MAX_BYTES, () => tooLarge);
  try {
    const parts = await unzip(
      new Uint8Array(await archive.arrayBuffer()),
      (path) =>
        WANTED.includes(lastName(path)) &&
        !(TOKENIZER.includes(lastName(path)) && path.split('/').at(-2) === BASE_FOLDER),
      spend,
    );
    return Array.from(parts, ([path, bytes]) => new File([bytes], lastName(path)));
  } catch (error) {
    throw isInputError(error)
      ? error
      : new InputError(`${archive.name} is damaged, cut off or no zip file. Get it again.`);
  }
}

export async function pickedAdapter(picked: readonly File[]): Promise<ModelSource> {
  const archive = picked.length === 1 && /\.zip$/i.test(picked[0].name) ? picked[0] : undefined;
  const name = archive?.name ?? 'The selection';
  const files = archive ? await filesIn(archive) : picked;
  return modelSource({ name }, async (wanted) => {
    const [file, second] = files.filter((each) => each.name === lastName(wanted));
    if (second) throw new InputError(`${name} holds more than one ${wanted}. Pick the files of one adapter.`);
    return file && { size: file.size, chunks: chunksOf(file) };
  });
}
