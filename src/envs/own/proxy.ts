/** A user's definition as seen from outside: each of its functions asks the guest, and checks the answer. */
import type { Split } from '../../core/environment';
import type { Json } from '../../core/json';
import { derive } from '../../core/seed';
import type { Action, AnyDefinition, Context, Reply, Tool } from '../author';
import { named, reply } from '../author';
import { shareOf } from '../from-definition';
import * as read from '../results';
import type { ServedTool } from '../tools';
import type { Guest } from './guest';
import type { Lease, Servers } from './mcp/servers';
import { callForModel } from './mcp/tools';
import type { Outline } from './outline';
import type { Rows } from './rows';

/** The user's state stays in a copy of the guest, so it may be any value, and no other episode sees it. */
type State = { guest: Guest; lease?: Lease };
type Episode = Context<unknown, State>;
type Definition = AnyDefinition<unknown, State>;
type Reader<Answer> = (value: unknown) => Answer;

const asReply = (value: unknown): Reply => reply({ ...read.readReply(value), content: read.contentOf(value) });
const ignored = (): void => {};

function asActions(value: unknown): Action[] {
  read.readSolution(value);
  return value as Action[];
}

/** Both are only ever forked. */
interface Guests {
  /** As it is once the file's top level has run. */
  original: Guest;
  /** The same without its tasks. */
  lean: Guest;
}

export function proxyOf({ original, lean }: Guests, outline: Outline, rows?: Rows, servers?: Servers): Definition {
  const has = (part: string): boolean => outline.functions.includes(part);
  const fresh = <Answer>(key: number, part: string, args: Json[], reader: Reader<Answer>): Promise<Answer> =>
    lean.fork(key).ask({ method: part, args, part, read: reader });
  const inEpisode =
    <Answer>(part: string, reader: Reader<Answer>) =>
    ({ state }: Episode): Promise<Answer> =>
      state.guest.ask({ method: 'part', args: [part], part, read: reader });
  const optional = <Answer>(
    part: string,
    reader: Reader<Answer>,
  ): ((episode: Episode) => Promise<Answer>) | undefined => (has(part) ? inEpisode(part, reader) : undefined);
  const listOf = (part: 'tasks' | 'challenge', split: Split): Promise<unknown[]> =>
    original
      .fork(derive(0, 'tasks', split))
      .ask({ method: part, args: [split], rows: rows?.of(split).map(({ data }) => data), part, read: read.readTasks });
  // Only one worker is asked for tasks, so the others never fetch them.
  let all: Promise<unknown[]> | undefined;

  const tools = outline.tools.map(({ name, description, parameters }): [string, Tool<unknown, State>] => [
    name,
    {
      description,
      parameters: { ...parameters, type: 'object' },
      run: (args, { state }) =>
        state.guest.ask({ method: 'tool', args: [name, args], part: `tools.${name}`, read: asReply }),
    },
  ]);
  for (const tool of servers?.tools ?? []) {
    const { name, description, parameters } = tool;
    read.expect(
      !tools.some(([taken]) => taken === name),
      `two tools would be called "${name}". Leave one out of mcp.tools.`,
    );
    const served: ServedTool<unknown, State> = {
      isServed: true,
      description,
      parameters: { ...parameters, type: 'object' },
      run: (args, { state }) => callForModel((state.lease as Lease).connection, tool, args),
    };
    tools.push([name, served]);
  }
  const toolsOfEpisode: Definition['tools'] = async ({ state: { guest } }) => ({
    schemas: await guest.ask({ method: 'toolbox', part: 'tools', read: read.readSchemas }),
    call: ({ name, arguments: given }) =>
      guest.ask({ method: 'toolCall', args: [{ name, arguments: given }], part: 'tools', read: asReply }),
  });
  const rewards = outline.rewards.map((name) => [
    name,
    ({ state }: Episode) =>
      state.guest.ask({ method: 'reward', args: [name], part: `rewards.${name}`, read: read.readReward }),
  ]);

  return {
    async tasks(split): Promise<unknown[]> {
      if (has('tasks')) return listOf('tasks', split);
      if (rows) return rows.of(split).map(named);
      all ??= listOf('tasks', 'train');
      return shareOf(await all, split);
    },
    challenge: has('challenge') ? () => listOf('challenge', 'challenge') : undefined,
    generate: has('generate') ? (key) => fresh(key, 'generate', [key], read.readTask) : undefined,
    async setup({ id = '', carry, task, state }): Promise<void> {
      const guest = lean.fork(derive(0, 'episode', id));
      state.lease = await servers?.lease();
      state.guest = guest;
      guest.services.server = state.lease?.connection;
      const args = [task, { id, carry }, state.lease?.connection.folder ?? null] as Json[];
      await guest.ask({ method: 'state', args, part: 'state', read: ignored });
      if (outline.mcp?.reset) await guest.ask({ method: 'reset', part: 'mcp.reset', read: ignored });
      if (has('setup')) await guest.ask({ method: 'effect', args: ['setup'], part: 'setup', read: ignored });
    },
    // There is no guest if no server started.
    async teardown({ state: { guest, lease } }): Promise<void> {
      try {
        if (has('teardown'))
          await guest?.ask({ method: 'effect', args: ['teardown'], part: 'teardown', read: ignored });
      } finally {
        await lease?.release();
      }
    },
    system: optional('system', read.readSystem) ?? outline.system,
    prompt: inEpisode('prompt', read.readPrompt),
    actions: outline.actions,
    tools: has('tools') ? toolsOfEpisode : Object.fromEntries(tools),
    onText: (text, { state }) => state.guest.ask({ method: 'onText', args: [text], part: 'onText', read: asReply }),
    rewards: Object.fromEntries(rewards),
    success: optional('success', read.readSuccess),
    grade: optional('grade', read.readGrade),
    progress: optional('progress', read.readReward),
    solve: (task, { id = '', carry }) =>
      has('solve') ? fresh(derive(0, 'solve', id), 'solve', [task as Json, { id, carry } as Json], asActions) : [],
  };
}
