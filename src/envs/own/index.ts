/** A user's own environment: one file, which runs in QuickJS only. See docs/guides/environments.md. */
import { ownSource } from '../../core/config';
import type { Environment, Task } from '../../core/environment';
import { messageOf } from '../../core/errors';
import { sleep } from '../../core/sleep';
import type { Builder } from '../descriptor';
import { fromDefinition } from '../from-definition';
import type { own } from './descriptor';
import { Guest } from './guest';
import { readOutline } from './outline';
import { proxyOf } from './proxy';
import { errorAt, type Source } from './source';

/** `needed` names each optional part that the run cannot do without, with the setting that asks for it. */
async function load(source: Source, needed: Record<string, string>): Promise<Environment> {
  const guest = await Guest.load(source);
  const outline = await guest.ask({ method: 'load', part: 'the file', read: readOutline });
  for (const [part, setting] of Object.entries(needed))
    if (!outline.functions.includes(part)) throw errorAt(source, undefined, `${setting} needs a function ${part}.`);
  const definition = await proxyOf(guest, outline);
  try {
    return fromDefinition(definition);
  } catch (error) {
    throw errorAt(source, undefined, messageOf(error));
  }
}

/** Runs nothing until it is first used. Without a solution in the file, `solve` gives no turns. */
export function ownEnvironment(source: Source, needed: Record<string, string> = {}): Environment {
  let loading: Promise<Required<Environment>> | undefined;
  let ready: Required<Environment> | undefined;
  async function loaded(): Promise<Required<Environment>> {
    if (ready) return ready;
    loading ??= load(source, needed) as Promise<Required<Environment>>;
    const environment = await loading;
    // Episodes that waited together would otherwise advance in lockstep, and none could report before all were done.
    await sleep(0);
    ready = environment;
    return environment;
  }
  return {
    async tasks(split): Promise<Task[]> {
      const tasks = await (await loaded()).tasks(split);
      if (split === 'train' && tasks.length === 0) throw errorAt(source, undefined, 'there are no tasks to train on.');
      return tasks;
    },
    open: async (task, carry) => (await loaded()).open(task, carry),
    solve: async (task, carry) => (await loaded()).solve(task, carry),
    ...(needed.generate && { generate: async (key: number): Promise<Task> => (await loaded()).generate(key) }),
  };
}

export const build: Builder<typeof own> = (_options, { config }) =>
  ownEnvironment(ownSource(config.env), {
    ...(config.reward.mode === 'turns' && { progress: 'reward.mode=turns' }),
    ...(config.syntheticTasks > 0 && { generate: 'syntheticTasks', solve: 'syntheticTasks' }),
  });
