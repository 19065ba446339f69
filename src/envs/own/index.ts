/** A user's own environment: a file that runs in QuickJS or, with `--trust`, as a module. See docs/guides/environments.md. */
import { ownSource } from '../../core/config';
import type { Environment, Note, Task } from '../../core/environment';
import { messageOf } from '../../core/errors';
import type { JsonObject } from '../../core/json';
import { sleep } from '../../core/sleep';
import type { Builder, BuildInputs } from '../descriptor';
import { fromDefinition } from '../from-definition';
import { checkColumnsNamed, checkColumnsPlayed, missingColumnText } from './columns';
import type { own } from './descriptor';
import { Guest } from './guest';
import { NO_ROWS } from './harness';
import type { Servers } from './mcp/servers';
import { type Outline, readOutline } from './outline';
import { proxyOf } from './proxy';
import { Rows } from './rows';
import { errorAt, type Source } from './source';

/** Refuses a file and rows that do not go together, and tells the guest which columns there are. */
async function joinRows(source: Source, guest: Guest, { hasTasks, functions }: Outline, rows?: Rows): Promise<void> {
  if (!rows) {
    if (!hasTasks)
      throw errorAt(source, undefined, `it has no part "tasks", so its tasks are rows of data. ${NO_ROWS}`);
    return;
  }
  if (hasTasks && !functions.includes('tasks')) {
    throw errorAt(
      source,
      undefined,
      'it lists its own tasks, and would ignore the rows of the data. Remove tasks to make each row one, or set warmStart.source=chats if they are chats.',
    );
  }
  const { columns } = rows;
  if (!hasTasks) await checkColumnsNamed(source, columns);
  await guest.ask({ method: 'columns', args: [columns, missingColumnText(columns)], part: 'the file', read: () => {} });
}

/** What the file may reach beyond itself, and the settings that say where. */
type Outside = Omit<BuildInputs, 'dataset'>;

async function serversFor({ file }: Source, { mcp }: Outline, outside?: Outside): Promise<Servers | undefined> {
  if (!mcp && outside?.config.env.url !== undefined)
    throw new Error('it has no part "mcp", and would ignore env.url. Add mcp: {}, or leave that setting out.');
  if (!mcp || !outside || outside.unconnected) return undefined;
  const { Servers } = await import('./mcp/servers'); // the SDK is large
  return Servers.open(mcp, file, outside.config, outside.access);
}

/** `needed` names each optional part that the run cannot do without, with the setting that asks for it. */
async function load(
  source: Source,
  needed: Record<string, string>,
  rows?: Rows,
  outside?: Outside,
): Promise<Environment> {
  const guest = await Guest.load(source, outside?.access, outside?.config.rollout.timeoutSeconds);
  const outline = await guest.ask({ method: 'load', part: 'the file', read: readOutline });
  for (const [part, setting] of Object.entries(needed))
    if (!outline.functions.includes(part)) throw errorAt(source, undefined, `${setting} needs a function ${part}.`);
  await joinRows(source, guest, outline, rows);
  const lean = await guest.withoutTasks();
  try {
    const servers = await serversFor(source, outline, outside);
    const environment = fromDefinition(proxyOf({ original: guest, lean }, outline, rows, servers));
    return { ...environment, notes: async () => servers?.notes() ?? [] };
  } catch (error) {
    throw errorAt(source, undefined, messageOf(error));
  }
}

/** Runs nothing until it is first used. Without a solution in the file, `solve` gives no turns. */
export function ownEnvironment(
  source: Source,
  needed: Record<string, string> = {},
  given?: readonly JsonObject[],
  outside?: Outside,
): Environment {
  const rows = given && new Rows(given);
  let loading: Promise<Required<Environment>> | undefined;
  let ready: Required<Environment> | undefined;
  async function loaded(): Promise<Required<Environment>> {
    if (ready) return ready;
    loading ??= load(source, needed, rows, outside) as Promise<Required<Environment>>;
    const environment = await loading.catch((error) => {
      // A server that did not start must not spoil all later episodes of this worker.
      loading = undefined;
      throw error;
    });
    // Episodes that waited together would otherwise advance in lockstep, and none could report before all were done.
    await sleep(0);
    ready = environment;
    return environment;
  }
  return {
    async tasks(split): Promise<Task[]> {
      const tasks = await (await loaded()).tasks(split);
      if (split !== 'train' || tasks.length > 0) return tasks;
      const cause = rows?.of('train').length === 0 ? ' No row of the data is in the split train.' : '';
      throw errorAt(source, undefined, `there are no tasks to train on.${cause}`);
    },
    open: async (task, carry) => (await loaded()).open(task, carry),
    solve: async (task, carry) => (await loaded()).solve(task, carry),
    async notes(): Promise<Note[]> {
      const environment = await loaded();
      if (rows) await checkColumnsPlayed(environment);
      return [...(rows?.notes() ?? []), ...(await environment.notes())];
    },
    ...(needed.generate && { generate: async (key: number): Promise<Task> => (await loaded()).generate(key) }),
  };
}

export const build: Builder<typeof own> = (_options, { config, dataset, access, unconnected }) =>
  ownEnvironment(
    ownSource(config.env),
    {
      ...(config.reward.mode === 'turns' && { progress: 'reward.mode=turns' }),
      ...(config.syntheticTasks > 0 && { generate: 'syntheticTasks' }),
      ...(config.reward.judge && { grade: 'reward.judge' }),
    },
    dataset.rows,
    { config, access, unconnected },
  );
