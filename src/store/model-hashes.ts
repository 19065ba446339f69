/** Identifies a model folder by its content, with the same result under Node and in a browser. */
import { utf8ToBytes } from '@noble/hashes/utils.js';
import { type Bytes, sha256Hex } from '../core/bytes';
import { isJsonObject, parseJson } from '../core/json';
import { INDEX_FILE, type ModelHashes, type ModelSource, TOOL_TEMPLATE_FILE, WEIGHTS_FILE } from '../core/model-source';

const SMALL_FILES = [
  'config.json',
  'generation_config.json',
  'tokenizer.json',
  'tokenizer_config.json',
  'chat_template.jinja',
  TOOL_TEMPLATE_FILE,
];
/** Stored runs hold hashes that were made with this size. */
const BLOCK_BYTES = 2 ** 22;

/** Every block is the same buffer, so each must be used before the next is asked for. */
async function* blocksOf(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Bytes> {
  const block = new Uint8Array(BLOCK_BYTES);
  let filled = 0;
  for await (const chunk of chunks) {
    for (let used = 0; used < chunk.length; ) {
      const part = chunk.subarray(used, used + BLOCK_BYTES - filled);
      block.set(part, filled);
      used += part.length;
      filled = (filled + part.length) % BLOCK_BYTES;
      if (filled === 0) yield block;
    }
  }
  if (filled > 0) yield block.subarray(0, filled);
}

/** The native digest takes no stream, so we hash the hashes of the blocks. An empty file counts as absent. */
async function hashOf(source: ModelSource, file: string): Promise<string | undefined> {
  const stream = await source.stream(file);
  let hashes = '';
  if (stream) for await (const block of blocksOf(stream.chunks)) hashes += await sha256Hex(block);
  return hashes === '' ? undefined : sha256Hex(utf8ToBytes(hashes));
}

/** The files that the loader reads. It is left to the loader to explain a missing or damaged one. */
async function weightFiles(source: ModelSource): Promise<string[]> {
  if (await source.stream(WEIGHTS_FILE)) return [WEIGHTS_FILE];
  const index = parseJson((await source.text(INDEX_FILE)) ?? '');
  const shards = isJsonObject(index) && isJsonObject(index.weight_map) ? Object.values(index.weight_map) : [];
  return [...new Set(shards.filter((shard) => typeof shard === 'string'))].sort();
}

async function hashModel(source: ModelSource): Promise<ModelHashes> {
  const hashes: [string, string][] = [];
  for (const file of [...SMALL_FILES, ...(await weightFiles(source))]) {
    const hash = await hashOf(source, file);
    if (hash) hashes.push([file, hash]);
  }
  return Object.fromEntries(hashes);
}

/** The files are hashed once, when that is first asked for. */
export function withHashes(source: ModelSource): ModelSource {
  let hashes: Promise<ModelHashes> | undefined;
  return { ...source, hashes: () => (hashes ??= hashModel(source)) };
}
