/** Runs what `defineEnvironment` was given, for a built-in environment and a user's own alike. */
import type { Environment, Episode, Message, Opening, Outcome, Split, Task } from '../core/environment';
import { InputError } from '../core/errors';
import { isJsonObject, type Json } from '../core/json';
import { derive, shuffled } from '../core/seed';
import { type AnyDefinition, type Context, done, type Named, type Toolbox } from './author';
import { inCode } from './code-actions';
import { readReply, readSolution } from './results';
import { shortError, toolbox } from './tools';

/** Of one list of tasks, the share for `dev`, and again for `test`. */
const HELD_OUT = 0.15;

/** Equal tasks go to the same split. */
export function shareOf<Item>(all: readonly Item[], split: Split): Item[] {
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

/** A task that was not `named` gets the id of its place. */
function asTask(given: unknown, id: string): Task {
  const own = isJsonObject(given) && '$task' in given && (given as unknown as Named<Json>).$task;
  return own || { id, data: given as Json };
}

async function tasksOf<Data, State>(
  { tasks = [], challenge }: AnyDefinition<Data, State>,
  split: Split,
): Promise<Task[]> {
  let given: readonly unknown[];
  if (split === 'challenge') given = (await challenge?.()) ?? [];
  else given = typeof tasks === 'function' ? await tasks(split, []) : shareOf(tasks, split);
  const all = given.map((task, index) => asTask(task, `${split}-${index}`));
  const ids = new Set<string>();
  for (const { id } of all) {
    if (ids.has(id)) throw new InputError(`Two tasks of ${split} have the id "${id}". Give each its own.`);
    ids.add(id);
  }
  return all;
}

async function outcomeOf<Data, State>(
  { grade, rewards = {}, success }: AnyDefinition<Data, State>,
  context: Context<Data, State>,
): Promise<Outcome> {
  if (grade) {
    const graded = await grade(context);
    return { ...graded, checks: graded.checks ?? [] };
  }
  const values: [string, number][] = [];
  for (const [name, reward] of Object.entries(rewards)) values.push([name, Number(await reward(context))]);
  const checks = success
    ? [{ name: 'success', passed: await success(context) }]
    : values.map(([name, value]) => ({ name, passed: value >= 1 }));
  return {
    reward: values.reduce((sum, [, value]) => sum + value, 0) / values.length,
    success: checks.every(({ passed }) => passed),
    checks,
    metrics: Object.fromEntries(values),
  };
}

function asMessage(role: Message['role'], { content = '', isError }: { content?: string; isError: boolean }): Message {
  return isError ? { role, content, isError } : { role, content };
}

function episodeOf<Data, State>(
  definition: AnyDefinition<Data, State>,
  tools: Toolbox<Data, State>,
  context: Context<Data, State>,
): Episode {
  const { system, prompt, onText, progress, teardown } = definition;
  let phase: 'new' | 'running' | 'over' = 'new';
  let outcome: Promise<Outcome> | undefined;
  let tornDown: Promise<unknown> | undefined;
  const tearDown = (): Promise<unknown> => (tornDown ??= (async (): Promise<unknown> => teardown?.(context))());

  async function respond(action: Message): Promise<{ reply: Message[]; done: boolean }> {
    if (action.malformed !== undefined)
      return { reply: [asMessage('tool', shortError(action.malformed))], done: false };
    if (!action.toolCalls?.length) {
      context.answer = action.content;
      const said = readReply(onText ? await onText(action.content, context) : done());
      return { reply: said.content === undefined ? [] : [asMessage('user', said)], done: said.done };
    }
    const reply: Message[] = [];
    for (const call of action.toolCalls) {
      const result = readReply(await tools.call(call, context));
      reply.push(asMessage('tool', result));
      if (result.done) return { reply, done: true };
    }
    return { reply, done: false };
  }

  /** Not every caller finishes an episode that faulted. The first fault is the one to report. */
  async function orTearDown<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (fault) {
      await tearDown().catch(() => {});
      throw fault;
    }
  }

  async function opening(): Promise<Opening> {
    const content = typeof system === 'function' ? await system(context) : system;
    const messages: Message[] = content ? [{ role: 'system', content }] : [];
    messages.push({ role: 'user', content: await prompt(context) });
    return tools.schemas.length > 0 ? { messages, tools: structuredClone(tools.schemas) } : { messages };
  }

  return {
    async start(): Promise<Opening> {
      if (phase !== 'new') throw new Error('An episode is used once. Open another.');
      phase = 'running';
      return orTearDown(opening);
    },
    async step(action: Message): Promise<{ reply: Message[]; done: boolean }> {
      if (phase !== 'running')
        throw new Error(phase === 'new' ? 'The episode has not started.' : 'The episode is over.');
      const result = await orTearDown(() => respond(action));
      if (result.done) phase = 'over';
      return result;
    },
    ...(progress && { progress: async (): Promise<number> => progress(context) }),
    finish(): Promise<Outcome> {
      phase = 'over';
      outcome ??= outcomeOf(definition, context).finally(tearDown);
      return outcome;
    },
  };
}

/** A mistake in a tool call becomes an observation. A throw in the definition's own code reaches the caller. */
export function fromDefinition<Data, State>(definition: AnyDefinition<Data, State>): Environment {
  const { state, setup, solve, generate } = definition;
  const tools = typeof definition.tools === 'function' ? definition.tools : toolbox(definition.tools ?? {});
  const splits = new Map<Split, Task[]>();
  const dataOf = (task: Task): Data => structuredClone(task.data) as Data;
  return {
    async tasks(split: Split): Promise<Task[]> {
      if (!splits.has(split)) splits.set(split, await tasksOf(definition, split));
      return structuredClone(splits.get(split) as Task[]);
    },
    async open(given: Task, carry?: Json): Promise<Episode> {
      const task = dataOf(given);
      const own = structuredClone(state ? await state(task) : ({} as State));
      const context = { id: given.id, carry: structuredClone(carry), task, state: own, answer: '' };
      try {
        await setup?.(context);
        const offered = typeof tools === 'function' ? await tools(context) : tools;
        const episode = episodeOf(definition, offered, context);
        return definition.actions === 'code' ? inCode(episode, offered, context) : episode;
      } catch (fault) {
        // Nobody gets an episode to finish. The first fault is the one to report.
        await (async (): Promise<unknown> => definition.teardown?.(context))().catch(() => {});
        throw fault;
      }
    },
    ...(solve && {
      solve: async (task: Task, carry?: Json): Promise<Message[]> =>
        readSolution(await solve(dataOf(task), { id: task.id, carry })),
    }),
    ...(generate && {
      generate: async (key: number): Promise<Task> => asTask(await generate(key), `synthetic-${key}`),
    }),
  };
}
