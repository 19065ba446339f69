/** A model behind an API, as a policy of the agent loop. It reads and writes messages, so its episodes have no tokens. */
import type { RunConfig } from '../core/config';
import type { Environment, Message, Task } from '../core/environment';
import { isInputError } from '../core/errors';
import type { Seating } from '../core/outside';
import { semaphore } from '../core/semaphore';
import type { Rollout } from '../core/trajectory';
import type { EndpointClient } from '../endpoint/client';
import type { EndpointMessage } from '../endpoint/wire';
import { FileError } from '../envs/own/source';
import { type Actor, attempt, NO_TOKENS, type TokenFormat, WITHOUT_TOKENS } from '../rollout/episode';
import { asCompletion } from '../rollout/scripted';

export interface EndpointPolicy {
  client: EndpointClient;
  temperature: number;
  /** Left out, all episodes are open at once. */
  seating?: Seating;
  /** Cuts the environment's replies as another model's tokenizer would. Left out, they are sent whole. */
  clip?: TokenFormat['clip'];
  /** Leaves the episode rather than take this turn. */
  stopsAt?(turn: Message): boolean;
}

/** Some servers refuse a history with arguments that are not JSON. The environment's reply still names the mistake. */
function repeatable(turn: Message): Message {
  const toolCalls = turn.toolCalls?.map((call) =>
    typeof call.arguments === 'string' ? { ...call, arguments: {} } : call,
  );
  return { ...turn, toolCalls };
}

/** For a transcript, which shows only text. */
function asText({ content, toolCalls = [] }: Message): string {
  return [content, ...toolCalls.map((call) => JSON.stringify(call))].filter(Boolean).join('\n');
}

/** For one episode. It keeps the model's turns as the provider wants them back. */
function actorOf({ client, temperature, stopsAt }: EndpointPolicy, signal: AbortSignal): Actor {
  const history: EndpointMessage[] = [];
  return async (_context, _maxTokens, tools, messages) => {
    history.push(...messages.slice(history.length));
    const { echo, ...action } = await client.complete({ messages: history, tools, temperature }, signal);
    if (stopsAt?.(action)) return undefined;
    history.push({ ...repeatable(action), echo });
    return { ...asCompletion(NO_TOKENS), action, text: asText(action) };
  };
}

/** A failed request is a fault of its episode. One that no episode could get past, such as a refused key, stops them all. */
export async function playWithEndpoint(
  tasks: readonly Task[],
  environment: Environment,
  limits: RunConfig['rollout'],
  policy: EndpointPolicy,
  signal: AbortSignal,
): Promise<Rollout[]> {
  const chat = { ...WITHOUT_TOKENS, clip: policy.clip ?? WITHOUT_TOKENS.clip };
  const isFatal = (error: unknown): boolean => signal.aborted || (isInputError(error) && !(error instanceof FileError));
  const seats = semaphore(policy.seating?.count ?? Infinity);
  let failure: { error: unknown } | undefined;
  async function play(task: Task): Promise<Rollout> {
    const leave = await seats();
    try {
      if (failure) throw failure.error;
      return await attempt(task, { environment, chat, limits, isFatal }, actorOf(policy, signal));
    } catch (error) {
      failure ??= { error };
      throw failure.error;
    } finally {
      leave();
    }
  }
  const playing = tasks.map(play);
  // An episode with a seat holds something outside, and must let go of it before the process ends.
  if (policy.seating) await Promise.allSettled(playing);
  return Promise.all(playing);
}
