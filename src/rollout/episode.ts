/** The agent loop: one task in, one graded trajectory out. Tokens are encoded or sampled once, then only appended. */
import type { ChatFormat } from '../core/chat';
import type { RunConfig } from '../core/config';
import type { Environment, Episode, Message, Outcome, Task, ToolSchema } from '../core/environment';
import { messageOf } from '../core/errors';
import type { Json } from '../core/json';
import type { Completion, SampleRequest } from '../core/policy';
import {
  type EpisodeJob,
  NO_ROOM,
  type Rollout,
  type StopReason,
  type Trajectory,
  type Turn,
} from '../core/trajectory';

/** What the loop needs of a chat format. */
export type TokenFormat = Pick<ChatFormat, 'begin' | 'extend' | 'parse' | 'clip' | 'decode'>;

export const NO_TOKENS = new Int32Array();

/** For a model whose tokens are not ours to count. Under this format nothing has any, so only turns are limited. */
export const WITHOUT_TOKENS: TokenFormat = {
  begin: () => NO_TOKENS,
  extend: () => NO_TOKENS,
  parse: () => ({ role: 'assistant', content: '' }),
  clip: (text) => text,
  decode: () => '',
};

export interface World<Format extends TokenFormat = ChatFormat> {
  environment: Environment;
  chat: Format;
  limits: RunConfig['rollout'];
  /** Each turn earns the progress that it made. */
  payTurns?: boolean;
  /** The episode's place on an outside server. */
  seat?: number;
  /** Such an error is thrown on, and is no fault of one episode. */
  isFatal?(error: unknown): boolean;
}

/**
 * The policy. It writes the next turn, of at most `maxTokens`; or nothing, to leave the episode. A turn that comes with its
 * `action` is not parsed, and one that comes with its `text` is not decoded.
 */
export type Actor = (
  context: Int32Array,
  maxTokens: number,
  tools: ToolSchema[] | undefined,
  messages: readonly Message[],
) => Promise<(Completion & { action?: Message; text?: string }) | undefined>;

/** What a chat format adds around a reply, about. */
const FRAME_TOKENS = 16;
const LEAST_REPLY_TOKENS = 8;

export function joined(first: Int32Array, second: Int32Array): Int32Array {
  const both = new Int32Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}

/** Cuts a reply to its limit, and is `cramped` if it must cut further to leave the model room to answer. */
function fitted(
  given: readonly Message[],
  used: number,
  { chat, limits }: World<TokenFormat>,
): { reply: Message[]; cramped: boolean } {
  const share = Math.floor((limits.maxTokens - used - limits.maxTurnTokens) / given.length) - FRAME_TOKENS;
  const most = Math.min(limits.maxReplyTokens, Math.max(LEAST_REPLY_TOKENS, share));
  const reply = given.map((message) => ({ ...message, content: chat.clip(message.content, most) }));
  return {
    reply,
    cramped: most < limits.maxReplyTokens && reply.some(({ content }, i) => content !== given[i].content),
  };
}

function checked(outcome: Outcome): Outcome {
  if (!Number.isFinite(outcome?.reward)) throw new Error(`The reward is ${outcome?.reward}, not a finite number`);
  return outcome;
}

async function play(task: Task, episode: Episode, world: World<TokenFormat>, act: Actor): Promise<Trajectory> {
  const { chat, limits } = world;
  const { messages: opening, tools } = await episode.start();
  const messages = [...opening];
  const turns: Turn[] = [];
  let tokens: Int32Array = new Int32Array();
  let context = chat.begin(opening, tools);
  if (context.length >= limits.maxTokens) {
    throw new Error(
      `The prompt has ${context.length} tokens, ${NO_ROOM} in rollout.maxTokens=${limits.maxTokens}. Shorten the prompt, or raise that setting`,
    );
  }
  let version = 0;
  const progress = async (): Promise<number> => {
    if (!world.payTurns) return 0;
    if (!episode.progress) throw new Error('The environment cannot grade a turn. Set reward.mode to outcome or checks');
    return episode.progress();
  };
  let reached = await progress();
  let stop: StopReason = 'context';
  while (context.length < limits.maxTokens) {
    const turn = await act(context, Math.min(limits.maxTurnTokens, limits.maxTokens - context.length), tools, messages);
    if (!turn) {
      stop = 'done';
      break;
    }
    const cut = turn.stop === 'length';
    const action = turn.action ?? chat.parse(turn.tokens, tools);
    const result = await episode.step(action);
    const failed = result.reply.some((message) => message.isError);
    tokens = joined(context, turn.tokens);
    version = turn.version;
    const { reply, cramped } = fitted(result.reply, tokens.length, world);
    const observation = reply.map(({ content }) => content).join('\n');
    const before = reached;
    reached = await progress();
    const { logprobs, entropies } = turn;
    const paid = world.payTurns && { reward: reached - before };
    turns.push({
      start: context.length,
      logprobs,
      entropies,
      cut,
      failed,
      action,
      observation,
      ...paid,
      ...(cramped && { cramped }),
    });
    messages.push(
      { role: 'assistant', content: turn.text ?? chat.decode(cut ? turn.tokens : turn.tokens.subarray(0, -1)) },
      ...reply,
    );
    if (result.done || turns.length === limits.maxTurns) {
      stop = result.done ? 'done' : 'turns';
      break;
    }
    context = joined(tokens, chat.extend(turn.tokens, reply));
  }
  return { task, tokens, turns, messages, stop, outcome: checked(await episode.finish()), version };
}

/** A mistake by the model is an observation, but anything thrown is a fault: it must not look like a reward of zero. */
export async function attempt(task: Task, world: World<TokenFormat>, act: Actor, carry?: Json): Promise<Rollout> {
  let episode: Episode | undefined;
  try {
    episode = await world.environment.open(task, carry, world.seat);
    return await play(task, episode, world, act);
  } catch (error) {
    await episode?.finish().catch(() => {}); // so that it lets go of what it holds, such as a shell
    if (world.isFatal?.(error)) throw error;
    return { task, fault: messageOf(error) };
  }
}

export function rollOut(
  job: EpisodeJob,
  world: World,
  sample: (request: SampleRequest) => Promise<Completion>,
): Promise<Rollout> {
  const { task, key, temperature, carry } = job;
  const { stopTokens } = world.chat;
  return attempt(
    task,
    world,
    (tokens, maxTokens) => sample({ tokens, maxTokens, temperature, key, stopTokens }),
    carry,
  );
}
