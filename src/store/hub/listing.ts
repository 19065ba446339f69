/** A revision's commit and files. With this cached, we know without asking which files a model lacks. */
import { z } from 'zod';
import { joinBytes } from '../../core/bytes';
import { parseJson } from '../../core/json';
import { TransientError } from '../../core/retry';
import { type FileCache, readJsonEntry, writeJsonEntry } from '../file-cache';
import type { HubClient } from './client';

const COMMIT = /^[0-9a-f]{40}$/;

/** The part of the hub's answer that we use. Mirrors may leave the sizes out. */
const listingSchema = z.object({
  sha: z.string().regex(COMMIT),
  siblings: z.array(z.object({ rfilename: z.string(), size: z.number().int().min(0).optional() })),
});
export type Listing = z.output<typeof listingSchema>;

/** A commit never changes, so its cached listing is final. A branch is looked up again whenever the hub answers. */
export async function findListing(hub: HubClient, cache: FileCache, revision: string): Promise<Listing> {
  const remembered = await recall(cache, hub.id, revision);
  if (remembered?.sha === revision) return remembered;

  const what = `${hub.id} at ${revision}`;
  const ask = (): Promise<Listing> => requestListing(hub, revision, what);
  const fresh = remembered
    ? await ask().catch((error) => (error instanceof TransientError ? remembered : Promise.reject(error)))
    : await hub.retrying(what, ask);
  // The commit's own entry comes first, because it also has the sizes that downloads have learnt.
  const known = await recall(cache, hub.id, fresh.sha);
  if (!known) await remember(cache, hub.id, fresh.sha, fresh);
  if (revision !== fresh.sha && remembered?.sha !== fresh.sha) await remember(cache, hub.id, revision, fresh);
  return known ?? fresh;
}

/** A cache that cannot be written costs only a request next time. */
export function remember(cache: FileCache, id: string, revision: string, listing: Listing): Promise<void> {
  return writeJsonEntry(cache, keyOf(id, revision), listing).catch(() => {});
}

async function recall(cache: FileCache, id: string, revision: string): Promise<Listing | undefined> {
  return listingSchema.safeParse(await readJsonEntry(cache, keyOf(id, revision))).data;
}

function keyOf(id: string, revision: string): string[] {
  return ['hub', ...id.split('/'), 'revisions', `${revision}.json`];
}

async function requestListing(hub: HubClient, revision: string, what: string): Promise<Listing> {
  const reply = await hub.get(`api/models/${hub.id}/revision/${encodeURIComponent(revision)}?blobs=true`, what);
  const chunks: Uint8Array[] = [];
  for (let chunk = await reply.read(); chunk; chunk = await reply.read()) chunks.push(chunk);
  const { data } = listingSchema.safeParse(parseJson(new TextDecoder().decode(joinBytes(chunks))));
  if (!data) throw new TransientError('the reply was not a list of files, and may be the sign-in page of this network');
  if (COMMIT.test(revision) && data.sha !== revision)
    throw new TransientError(`the reply was for the commit ${data.sha}`);
  return data;
}
