/** Keeps what timing chose for a GPU, so that the next new run on it need not wait for the contests. */
import { z } from 'zod';
import type { JsonCache } from '../device';
import { type FoundAdapter, largestTensorMiB, SUBGROUPS } from './adapter';
import { choiceSchema, type KernelChoice } from './choice';
import { CONTESTS } from './contests';

/** Browsers do not name the driver's version, and a GPU may have been busy when it was timed. */
const KEPT_MS = 30 * 24 * 3_600_000;

const entrySchema = z.object({ conditions: z.string(), timedAt: z.number(), choice: choiceSchema });

/** All that a choice depends on, as far as can be told. */
function conditionsOf({ adapter }: FoundAdapter): string {
  const { vendor, architecture, device, description } = adapter.info;
  const abilities = [adapter.features.has(SUBGROUPS), largestTensorMiB(adapter)];
  const entrants = Object.values(CONTESTS.hardware).map((contest) => contest.entrants);
  return JSON.stringify([vendor, architecture, device, description, abilities, entrants]);
}

const keyOf = ({ description }: FoundAdapter): string[] => ['kernel-choice', description.slice(0, 64)];

/** A software adapter is timed anew, since that is quick and depends on what else the processor is doing. */
export async function recallChoice(found: FoundAdapter, cache?: JsonCache): Promise<KernelChoice | undefined> {
  if (found.software) return undefined;
  const { data } = entrySchema.safeParse(await cache?.read(keyOf(found)));
  const holds = data?.conditions === conditionsOf(found) && Math.abs(Date.now() - data.timedAt) < KEPT_MS;
  return holds ? data.choice : undefined;
}

/** A cache that is full or unavailable costs only the time of the next contests. */
export async function rememberChoice(found: FoundAdapter, choice: KernelChoice, cache?: JsonCache): Promise<void> {
  if (found.software) return;
  await cache?.write(keyOf(found), { conditions: conditionsOf(found), timedAt: Date.now(), choice }).catch(() => {});
}
