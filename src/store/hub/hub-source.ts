/** A model on the Hugging Face Hub, read at one commit through the cache. */
import { InputError } from '../../core/errors';
import type { FileStream, ModelSource } from '../../core/model-source';
import type { CacheKey, FileCache } from '../file-cache';
import { modelSource } from '../model-files';
import { type HubAccess, HubClient } from './client';
import { askSize, download } from './download';
import { findListing, remember } from './listing';

export interface HubOptions extends HubAccess {
  /** A branch, a tag or a commit; `main` if unset. */
  revision?: string;
  cache: FileCache;
}

export async function hubSource(id: string, options: HubOptions): Promise<ModelSource> {
  const { cache, revision = 'main' } = options;
  checkNames(id, revision);
  const hub = new HubClient(id, options);
  const listing = await findListing(hub, cache, revision);

  async function open(name: string): Promise<FileStream | undefined> {
    const listed = listing.siblings.find(({ rfilename }) => rfilename === name);
    if (!listed) return undefined;
    const key = ['hub', ...id.split('/'), listing.sha, name];
    const cached = await cache.read(key);
    if (cached && cached.size === (listed.size ?? cached.size)) return cached;

    const path = `${id}/resolve/${listing.sha}/${name.split('/').map(encodeURIComponent).join('/')}`;
    const file = { path, what: `${name} of ${id}` };
    const size = listed.size ?? (await askSize(hub, file));
    const chunks = download(hub, { ...file, size });
    // With no size to check it against, we cannot know that the file is whole.
    if (size === undefined) return { chunks };
    const noteSize = async (): Promise<void> => {
      if (listed.size === size) return;
      listed.size = size;
      await remember(cache, id, listing.sha, listing);
    };
    return { size, chunks: caching(chunks, size, cache, key, noteSize) };
  }
  return modelSource({ name: id, revision: listing.sha }, open);
}

/** Passes `chunks` on while writing them to the cache. If the cache fails, the reader does not notice. */
async function* caching(
  chunks: AsyncIterable<Uint8Array>,
  size: number,
  cache: FileCache,
  key: CacheKey,
  whenCached: () => Promise<void>,
): AsyncGenerator<Uint8Array> {
  let writer = await cache.write(key).catch(() => undefined);
  let written = 0;
  try {
    for await (const chunk of chunks) {
      written += chunk.length;
      try {
        await writer?.write(chunk);
        // Before the last chunk is handed on: a reader that has every byte need not ask for more.
        if (written === size) await writer?.finish().then(whenCached);
      } catch {
        await writer?.discard();
        writer = undefined;
      }
      yield chunk;
    }
  } finally {
    await writer?.discard();
  }
}

/** The hub's own rules for an id. They also keep it from changing the meaning of a URL. */
function checkNames(id: string, revision: string): void {
  const parts = id.split('/');
  if (parts.length > 2 || !parts.every((part) => /^\w([\w.-]{0,94}\w)?$/.test(part)) || /--|\.\.|\.git$/.test(id)) {
    throw new InputError(
      `${JSON.stringify(id)} is not a Hugging Face model id. ` +
        'Give the owner and the name alone, as in HuggingFaceTB/SmolLM2-135M-Instruct.',
    );
  }
  if (!/^[^.\s\p{Cs}][^\s\p{Cs}]*$/u.test(revision)) {
    throw new InputError(`${JSON.stringify(revision)} is not a revision of ${id}. Give a branch, a tag or a commit.`);
  }
}
