/** The short way to write an environment: say what the tasks, the tools and the grade are, and get the rest. */
import type { Check, Environment, Episode, Message, Opening, Outcome, Split, Task } from '../core/environment';
import type { Json } from '../core/json';
import { mistake, type Reply, type Result, type Tool, type Toolbox, toolbox } from './tools';

export type { Reply, Tool, Toolbox } from './tools';

type Awaitable<T> = T | Promise<T>;

/** What an episode needs that is not plain data, such as a shell. */
export interface Resource {
  close(): Awaitable<void>;
}

export interface Definition<Data extends Json, State, Live extends Resource | undefined = undefined> {
  /** In a stable order of which any prefix is a fair sample. */
  tasks(split: Split): Awaitable<{ id: string; scenario?: string; data: Data }[]>;
  /** An episode's state, as plain data. The episode gets a deep copy, so it can share nothing with another. */
  setup(data: Data, carry?: Json): Awaitable<State>;
  opening(state: State): Awaitable<Message[]>;
  /** A function gives each episode tools of its own, and checks their arguments itself. */
  tools?: Record<string, Tool<State>> | ((state: State) => Toolbox<State>);
  /** Opens the resource that `onText` gets, at its first turn. It is closed when the episode finishes or faults. */
  connect?(state: State): Awaitable<Live>;
  /** What a turn without a tool call means. Left out, it ends the episode. */
  onText?(text: string, state: State, live: Live): Result;
  /** Called once, at whichever turn the episode stopped. */
  grade(state: State): Awaitable<Omit<Outcome, 'checks'> & { checks?: Check[] }>;
  /** `Outcome.progress` at any turn, for a reward that is paid turn by turn. */
  progress?(state: State): Awaitable<number>;
  /** A fresh task of the kinds in `train`. */
  generate?(key: number): Awaitable<{ id: string; scenario?: string; data: Data }>;
  /** The assistant's turns of a reference solution. */
  solve?(data: Data, carry?: Json): Awaitable<Message[]>;
}

function asReply(result: string | Reply): Reply {
  if (typeof result === 'string') return { content: result };
  if (typeof result?.content === 'string' || result?.done === true) return result;
  throw new TypeError('A tool or `onText` must return a string, { content } or { done: true }.');
}

function asMessage(role: Message['role'], { content = '', isError }: Reply): Message {
  return isError ? { role, content, isError } : { role, content };
}

function openEpisode<Data extends Json, State, Live extends Resource | undefined>(
  definition: Definition<Data, State, Live>,
  tools: Toolbox<State>,
  state: State,
): Episode {
  let phase: 'new' | 'running' | 'over' = 'new';
  let outcome: Promise<Outcome> | undefined;
  let live: Live | undefined;
  const progress = definition.progress?.bind(definition);

  async function hear(text: string): Promise<Reply> {
    if (!definition.onText) return { done: true };
    live ??= await definition.connect?.(state);
    return asReply(await definition.onText(text, state, live as Live));
  }

  async function release(): Promise<void> {
    const open = live;
    live = undefined;
    await open?.close();
  }

  async function respond(action: Message): Promise<{ reply: Message[]; done: boolean }> {
    if (action.malformed !== undefined) return { reply: [asMessage('tool', mistake(action.malformed))], done: false };
    if (!action.toolCalls?.length) {
      const said = await hear(action.content);
      return { reply: said.content === undefined ? [] : [asMessage('user', said)], done: said.done === true };
    }
    const reply: Message[] = [];
    for (const call of action.toolCalls) {
      const result = asReply(await tools.call(call, state));
      reply.push(asMessage('tool', result));
      if (result.done) return { reply, done: true };
    }
    return { reply, done: false };
  }

  async function grade(): Promise<Outcome> {
    await release();
    const graded = await definition.grade(state);
    return { ...graded, checks: graded.checks ?? [] };
  }

  return {
    async start(): Promise<Opening> {
      if (phase !== 'new') throw new Error('An episode is used once. Open another.');
      phase = 'running';
      const messages = await definition.opening(state);
      return structuredClone(tools.schemas.length > 0 ? { messages, tools: tools.schemas } : { messages });
    },
    async step(action: Message): Promise<{ reply: Message[]; done: boolean }> {
      if (phase !== 'running')
        throw new Error(phase === 'new' ? 'The episode has not started.' : 'The episode is over.');
      try {
        const result = await respond(action);
        if (result.done) phase = 'over';
        return result;
      } catch (fault) {
        // Nobody finishes an episode that faulted.
        await release();
        throw fault;
      }
    },
    ...(progress && { progress: async (): Promise<number> => progress(state) }),
    finish(): Promise<Outcome> {
      phase = 'over';
      outcome ??= grade();
      return outcome;
    },
  };
}

/** A mistake in a tool call becomes an observation. A throw in the definition's own code reaches the caller. */
export function defineEnvironment<Data extends Json, State, Live extends Resource | undefined = undefined>(
  definition: Definition<Data, State, Live>,
): Environment {
  const tools = typeof definition.tools === 'function' ? definition.tools : toolbox(definition.tools ?? {});
  const dataOf = (task: Task): Data => structuredClone(task.data) as Data;
  const [solve, generate] = [definition.solve?.bind(definition), definition.generate?.bind(definition)];
  return {
    async tasks(split: Split): Promise<Task[]> {
      return structuredClone(await definition.tasks(split));
    },
    async open(task: Task, carry?: Json): Promise<Episode> {
      const state = structuredClone(await definition.setup(dataOf(task), structuredClone(carry)));
      return openEpisode(definition, typeof tools === 'function' ? tools(state) : tools, state);
    },
    ...(solve && { solve: async (task: Task, carry?: Json): Promise<Message[]> => solve(dataOf(task), carry) }),
    ...(generate && { generate: async (key: number): Promise<Task> => generate(key) }),
  };
}
