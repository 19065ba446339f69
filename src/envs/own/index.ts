/** A user's own environment: one file, which runs in QuickJS only. See docs/environments.md. */
import type { Environment, Episode, Message, Outcome, Split, Task } from '../../core/environment';
import { messageOf } from '../../core/errors';
import type { Json, JsonObject } from '../../core/json';
import { derive, shuffled } from '../../core/seed';
import { defineEnvironment } from '../from-definition';
import { type Reply, type Toolbox, toolbox } from '../tools';
import { Guest } from './guest';
import {
  type Outline,
  readOutline,
  readPrompt,
  readReply,
  readReward,
  readSolution,
  readSuccess,
  readTasks,
} from './readings';
import { errorAt, type Source } from './source';

interface Loaded {
  /** As it is once the file's top level has run. It is only ever forked. */
  guest: Guest;
  outline: Outline;
  tools: Toolbox<Guest>;
}

/** Of one list of tasks, the share for `dev`, and again for `test`. */
const HELD_OUT = 0.15;

async function load(source: Source): Promise<Loaded> {
  const guest = await Guest.load(source);
  const outline = await guest.ask({ method: 'load', part: 'the file', read: readOutline });
  const tools = outline.tools.map(({ name, ...schema }) => {
    const run = (args: JsonObject, episode: Guest): Promise<Reply> =>
      episode.ask({ method: 'tool', args: [name, args], part: `tools.${name}`, read: readReply });
    return [name, { ...schema, run }];
  });
  try {
    return { guest, outline, tools: toolbox(Object.fromEntries(tools)) };
  } catch (error) {
    throw errorAt(source, undefined, messageOf(error));
  }
}

/** Equal tasks go to the same split. */
function shareOf(all: Json[], split: Split): Json[] {
  const texts = all.map((task) => JSON.stringify(task));
  const kinds = shuffled([...new Set(texts)], derive(0, 'splits'));
  const held = kinds.length < 3 ? 0 : Math.max(1, Math.round(HELD_OUT * kinds.length));
  const [from, to] = split === 'dev' ? [0, held] : split === 'test' ? [held, 2 * held] : [2 * held, kinds.length];
  const wanted = new Set(kinds.slice(from, to));
  return shuffled(
    all.filter((_, i) => wanted.has(texts[i])),
    derive(0, 'order'),
  );
}

async function tasksOf(source: Source, { guest, outline }: Loaded, split: Split): Promise<Task[]> {
  if (split === 'challenge') return [];
  const question = { method: 'tasks', args: [split], part: 'tasks', read: readTasks };
  const given = await guest.fork(derive(0, 'tasks', split)).ask(question);
  const tasks = outline.listed ? shareOf(given, split) : given;
  if (split === 'train' && tasks.length === 0) throw errorAt(source, undefined, 'there are no tasks to train on.');
  return tasks.map((data, index) => ({ id: `${split}-${index}`, data }));
}

async function grade(guest: Guest, { rewards, hasSuccess }: Outline): Promise<Outcome> {
  const values: [string, number][] = [];
  for (const name of rewards)
    values.push([name, await guest.ask({ method: 'reward', args: [name], part: `rewards.${name}`, read: readReward })]);
  const checks = hasSuccess
    ? [{ name: 'success', passed: await guest.ask({ method: 'success', part: 'success', read: readSuccess }) }]
    : values.map(([name, value]) => ({ name, passed: value >= 1 }));
  return {
    reward: values.reduce((sum, [, value]) => sum + value, 0) / values.length,
    success: checks.every(({ passed }) => passed),
    checks,
    metrics: Object.fromEntries(values),
  };
}

/** The state stays in a copy of the guest, so it may be any value, and no other episode sees it. */
function openEpisode({ guest: original, outline, tools }: Loaded, task: Task): Promise<Episode> {
  const guest = original.fork(derive(0, 'episode', task.id));
  const system: Message[] = outline.system ? [{ role: 'system', content: outline.system }] : [];
  return defineEnvironment<Json, null>({
    tasks: () => [task],
    setup: (data) => guest.ask({ method: 'state', args: [data], part: 'state', read: () => null }),
    opening: async () => [
      ...system,
      { role: 'user', content: await guest.ask({ method: 'prompt', part: 'prompt', read: readPrompt }) },
    ],
    tools: () => ({ schemas: tools.schemas, call: (call) => tools.call(call, guest) }),
    onText: (text) => guest.ask({ method: 'onText', args: [text], part: 'onText', read: readReply }),
    grade: () => grade(guest, outline),
  }).open(task);
}

/** Runs nothing until it is first used. Without a solution in the file, `solve` gives no turns. */
export function ownEnvironment(source: Source): Environment {
  let loading: Promise<Loaded> | undefined;
  const loaded = (): Promise<Loaded> => (loading ??= load(source));
  const splits = new Map<Split, Task[]>();
  return {
    async tasks(split: Split): Promise<Task[]> {
      if (!splits.has(split)) splits.set(split, await tasksOf(source, await loaded(), split));
      return structuredClone(splits.get(split) as Task[]);
    },
    open: async (task: Task): Promise<Episode> => openEpisode(await loaded(), task),
    async solve({ id, data }: Task): Promise<Message[]> {
      const { guest, outline } = await loaded();
      if (!outline.hasSolution) return [];
      return guest
        .fork(derive(0, 'solve', id))
        .ask({ method: 'solve', args: [data], part: 'solve', read: readSolution });
    },
  };
}
