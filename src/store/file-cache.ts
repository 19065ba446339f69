/** Where downloaded and imported model files are kept. */

import { readText } from '../core/bytes';
import { parseJson } from '../core/json';
import type { FileStream } from '../core/model-source';

/** The folders and the name of an entry. Any text will do for each part. */
export type CacheKey = readonly string[];

export interface FileCache {
  /** `undefined` if there is no such entry, or it cannot be read. */
  read(key: CacheKey): Promise<Required<FileStream> | undefined>;
  /** Throws, as the writer's methods do, if the cache is full or unavailable. */
  write(key: CacheKey): Promise<CacheWriter>;
}

/** The entry appears whole at `finish`, or never. */
export interface CacheWriter {
  write(chunk: Uint8Array): Promise<void>;
  finish(): Promise<void>;
  /** Frees what was written. It never throws, and does nothing after `finish`. */
  discard(): Promise<void>;
}

/** The key as file names that are valid on every system and cannot leave the cache, under the layout's version. */
export function cachePath(key: CacheKey): string[] {
  const escaped = (part: string): string => encodeURIComponent(part).replace(/\*/g, '%2A').replace(/\.$/, '%2E');
  return ['v1', ...key.map(escaped)];
}

export async function writeEntry(
  cache: FileCache,
  key: CacheKey,
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): Promise<void> {
  const writer = await cache.write(key);
  try {
    for await (const chunk of chunks) await writer.write(chunk);
    await writer.finish();
  } finally {
    await writer.discard();
  }
}

export function jsonEntries(cache: FileCache): {
  read(key: CacheKey): Promise<unknown>;
  write(key: CacheKey, value: unknown): Promise<void>;
} {
  return { read: (key) => readJsonEntry(cache, key), write: (key, value) => writeJsonEntry(cache, key, value) };
}

export function writeJsonEntry(cache: FileCache, key: CacheKey, value: unknown): Promise<void> {
  return writeEntry(cache, key, [new TextEncoder().encode(JSON.stringify(value))]);
}

/** `undefined` if the entry is absent or damaged. */
export async function readJsonEntry(cache: FileCache, key: CacheKey): Promise<unknown> {
  const entry = await cache.read(key);
  return entry && readText(entry.chunks).then(parseJson, () => undefined);
}
