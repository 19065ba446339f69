/** Which of the files in a folder that the user picked make up the model. */
import { InputError } from '../../core/errors';
import { isJsonObject, parseJson } from '../../core/json';
import { INDEX_FILE, TOOL_TEMPLATE_FILE, WEIGHTS_FILE } from '../../core/model-source';
import { checkFileName, refuseLfsPointer } from '../model-files';

const CONFIG = 'config.json';
const REQUIRED = [CONFIG, 'tokenizer.json'];
const OPTIONAL = [
  'generation_config.json',
  'tokenizer_config.json',
  'special_tokens_map.json',
  'chat_template.jinja',
  TOOL_TEMPLATE_FILE,
];

export interface PickedModel {
  folder: string;
  /** By their paths in the folder, in a fixed order. */
  files: Map<string, File>;
}

/** The files are named by their paths. */
export async function pickModel(picked: readonly File[]): Promise<PickedModel> {
  const byPath = new Map(picked.map((file) => [file.name, file]));
  const root = findRoot([...byPath.keys()]);
  const folder = root.split('/').at(-2) ?? 'model';
  const has = (name: string): boolean => byPath.has(root + name);

  const files = new Map<string, File>();
  async function take(name: string): Promise<File> {
    checkFileName(folder, name);
    const file = byPath.get(root + name);
    if (!file?.size) {
      const cause = file ? `${folder}/${name} is empty` : `${folder} has no ${name}`;
      throw new InputError(`${cause}. Download that file of the model, then pick the folder again.`);
    }
    await refuseLfsPointer(`${folder}/${name}`, file.size, () => file.text());
    files.set(name, file);
    return file;
  }
  for (const name of [...REQUIRED, ...OPTIONAL.filter((optional) => byPath.get(root + optional)?.size)])
    await take(name);
  const weights =
    has(INDEX_FILE) && !has(WEIGHTS_FILE) ? shardsOf(await (await take(INDEX_FILE)).text(), folder) : [WEIGHTS_FILE];
  for (const name of weights) await take(name);
  return { folder, files };
}

/** The path, with its last slash, of the outermost folder that has a `config.json`. */
function findRoot(paths: readonly string[]): string {
  const depth = (path: string): number => path.split('/').length;
  const roots = paths.filter((path) => path.split('/').at(-1) === CONFIG).map((path) => path.slice(0, -CONFIG.length));
  const outermost = roots.filter((root) => roots.every((other) => depth(other) >= depth(root)));
  if (outermost.length === 1) return outermost[0];
  throw new InputError(
    roots.length === 0
      ? `That folder has no ${CONFIG}. Pick the one with the model's ${CONFIG}, tokenizer and safetensors files.`
      : `That folder holds several models (${outermost.join(', ')}). Pick one of them.`,
  );
}

function shardsOf(text: string, folder: string): string[] {
  const index = parseJson(text);
  const shards = isJsonObject(index) && isJsonObject(index.weight_map) ? Object.values(index.weight_map) : [];
  if (shards.length > 0 && shards.every((shard) => typeof shard === 'string')) return [...new Set(shards)].sort();
  throw new InputError(`${folder}/${INDEX_FILE} does not list the model's shards. Download it again.`);
}
