/** An adapter's files as the user picked them: loose, in a folder, or in a zip. A file's name is its path. */
import { InputError, isInputError } from '../../core/errors';
import type { ModelSource } from '../../core/model-source';
import { sizeMeter } from '../../core/size-meter';
import { unzip } from '../../data/zip';
import { ADAPTER_CONFIG, ADAPTER_WEIGHTS, BASE_FOLDER } from '../../export/peft';
import { AGENT_FILE, ENVIRONMENT_FILE, PROVENANCE } from '../../export/provenance';
import { chunksOf } from '../../store/browser/blob-chunks';
import { modelSource } from '../../store/model-files';

const MODEL_CONFIG = 'config.json';
const TOKENIZER = ['tokenizer.json', 'tokenizer_config.json', 'chat_template.jinja', 'tool_use.jinja'];
const WANTED = [ADAPTER_CONFIG, ADAPTER_WEIGHTS, PROVENANCE, AGENT_FILE, ENVIRONMENT_FILE, MODEL_CONFIG, ...TOKENIZER];
const MAX_BYTES = 2 ** 30;

export interface PickedAdapter extends ModelSource {
  /** Unpacks the files of the base model, if that came with the adapter. */
  base?(): Promise<File[]>;
}

const lastName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

async function filesIn(archive: File, wanted: (path: string) => boolean): Promise<File[]> {
  const tooLarge = new InputError(`${archive.name} holds more than 1 GiB. Unpack it, and pick the adapter's folder.`);
  if (archive.size > MAX_BYTES) throw tooLarge;
  const spend = sizeMeter(MAX_BYTES, () => tooLarge);
  try {
    const parts = await unzip(new Uint8Array(await archive.arrayBuffer()), wanted, spend);
    return Array.from(parts, ([path, bytes]) => new File([bytes], path));
  } catch (error) {
    throw isInputError(error)
      ? error
      : new InputError(`${archive.name} is damaged, cut off or no zip file. Get it again.`);
  }
}

export async function pickedAdapter(picked: readonly File[]): Promise<PickedAdapter> {
  const archive = picked.length === 1 && /\.zip$/i.test(picked[0].name) ? picked[0] : undefined;
  const name = archive?.name ?? 'The selection';
  const take = async (wanted: (path: string) => boolean): Promise<File[]> =>
    archive ? filesIn(archive, wanted) : picked.filter((file) => wanted(file.name));
  const files = await take((path) => WANTED.includes(lastName(path)));
  const [config, second] = files.filter((file) => lastName(file.name) === ADAPTER_CONFIG);
  if (second) throw new InputError(`${name} holds more than one ${ADAPTER_CONFIG}. Pick the files of one adapter.`);
  const root = config?.name.slice(0, -ADAPTER_CONFIG.length) ?? '';
  const find = (path: string): File | undefined => files.find((file) => file.name === root + path);
  const source = modelSource({ name }, async (path) => {
    // Files that are picked one by one come without their folders.
    const file = find(path) ?? find(lastName(path));
    return file && { size: file.size, chunks: chunksOf(file) };
  });
  if (!find(`${BASE_FOLDER}/${MODEL_CONFIG}`)) return source;
  return { ...source, base: () => take((path) => path.startsWith(`${root}${BASE_FOLDER}/`)) };
}
