/** An OpenEnv server's tasks: those that it lists or, if it lists none, seeds. A task's data is its reset message. */
import { z } from 'zod';
import type { RunConfig } from '../../core/config';
import { SPLITS, type Split, type Task } from '../../core/environment';
import { derive, shuffled } from '../../core/seed';
import { Refusal, type Server } from '../outside/server';

/** Of a split that the server lists. */
const MAX_TASKS = 100_000;
const TRAIN_SEEDS = 1000;
/** No setting allows more tasks in a split, so no two splits share a seed. */
const SEEDS_APART = 10_000_000;
const TYPES: Partial<Record<Split, string>> = { train: 'train', dev: 'validation', test: 'test' };

const splitsShape = z.array(z.object({ name: z.string(), type: z.string().optional() }));

/** Where a server lists its tasks. */
export interface Catalogue {
  path: string;
  splits: z.output<typeof splitsShape>;
}

export async function catalogueOf(server: Server): Promise<Catalogue | undefined> {
  try {
    const [name] = await server.request('/list_environments', z.array(z.string()).min(1));
    const path = `/${encodeURIComponent(name)}`;
    const splits = await server.request(`${path}/splits`, splitsShape);
    return splits.length > 0 ? { path, splits } : undefined;
  } catch (error) {
    if (error instanceof Refusal && [404, 405, 501].includes(error.status)) return undefined;
    throw error;
  }
}

/** The server calls any split that it does not know a validation split, so names count before types. */
function nameOf(split: Split, { splits }: Catalogue): string | undefined {
  const named = splits.find(({ name }) => name === split) ?? splits.find(({ name }) => name === TYPES[split]);
  const others = splits.filter(({ name }) => !SPLITS.some((ours) => ours === name));
  const typed = others.find(
    ({ name, type }) => type !== undefined && type === TYPES[split] && (split !== 'dev' || !/train|test/i.test(name)),
  );
  return (named ?? typed)?.name;
}

export async function listedTasks(server: Server, catalogue: Catalogue, split: Split): Promise<Task[]> {
  const name = nameOf(split, catalogue);
  if (name === undefined) return [];
  const counted = z.object({ num_tasks: z.int().min(0) });
  const { num_tasks: count } = await server.request(`${catalogue.path}/num_tasks`, counted, { split: name });
  const length = Math.min(count, MAX_TASKS);
  const indices = Array.from({ length }, (_, i) => Math.floor((i * count) / length));
  // The seed gives a group one world, where the server draws more than the task.
  return shuffled(indices, derive(0, 'openenv', split)).map((index) => ({
    id: `${name}-${index}`,
    data: { split: name, index, seed: SPLITS.indexOf(split) * SEEDS_APART + index },
  }));
}

export function seededTasks(
  { trainTasks = TRAIN_SEEDS, eval: { devTasks, testTasks } }: RunConfig,
  split: Split,
): Task[] {
  const length = { train: trainTasks, dev: devTasks, test: testTasks, challenge: 0 }[split];
  const first = SPLITS.indexOf(split) * SEEDS_APART;
  return Array.from({ length }, (_, i) => ({ id: `seed-${first + i}`, data: { seed: first + i } }));
}
