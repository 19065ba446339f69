/** A model behind an API, playing an environment. It plays in messages, so its tokenizer does not matter. */
import type { RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import type { Episode, Message, Task } from '../core/environment';
import { isInputError, messageOf } from '../core/errors';
import type { ServerAccess } from '../core/outside';
import type { Rollout, StopReason, Trajectory, Turn } from '../core/trajectory';
import type { EndpointClient } from '../endpoint/client';
import type { EndpointMessage } from '../endpoint/wire';
import { buildEnvironment } from '../envs';

export interface Manner {
  temperature: number;
  /** Leaves the episode rather than take this turn. */
  balks?(turn: Message): boolean;
}

export interface EndpointPlayer {
  tasks: ReturnType<typeof buildEnvironment>['tasks'];
  /** The trajectories have no tokens. */
  play(tasks: readonly Task[], manner: Manner, signal: AbortSignal): Promise<Rollout[]>;
}

const NONE = new Float32Array();

/** Some servers refuse a history with arguments that are not JSON. The environment's reply still names the mistake. */
function repeatable(turn: Message): Message {
  const toolCalls = turn.toolCalls?.map((call) =>
    typeof call.arguments === 'string' ? { ...call, arguments: {} } : call,
  );
  return { ...turn, toolCalls };
}

/** For a transcript, which shows only `content`. */
function spelt({ role, content, toolCalls = [] }: Message): Message {
  return { role, content: [content, ...toolCalls.map((call) => JSON.stringify(call))].filter(Boolean).join('\n') };
}

export function endpointPlayer(
  config: RunConfig,
  dataset: Dataset,
  client: EndpointClient,
  access?: ServerAccess,
): EndpointPlayer {
  // A student may know the assistant's world from pretraining. A stranger has to be told.
  const environment = buildEnvironment({ ...config, env: { ...config.env, briefing: true } }, dataset, access);

  async function play(task: Task, episode: Episode, manner: Manner, signal: AbortSignal): Promise<Trajectory> {
    const { messages: opening, tools } = await episode.start();
    const history: EndpointMessage[] = [...opening];
    const messages = [...opening];
    const turns: Turn[] = [];
    let stop: StopReason = 'turns';
    while (stop !== 'done' && turns.length < config.rollout.maxTurns) {
      const request = { messages: history, tools, temperature: manner.temperature };
      const { echo, ...action } = await client.complete(request, signal);
      if (manner.balks?.(action)) break;
      const { reply, done } = await episode.step(action);
      const observation = reply.map(({ content }) => content).join('\n');
      const failed = reply.some(({ isError }) => isError);
      turns.push({ start: 0, logprobs: NONE, entropies: NONE, cut: false, failed, action, observation });
      history.push({ ...repeatable(action), echo }, ...reply);
      messages.push(spelt(action), ...reply);
      if (done) stop = 'done';
    }
    const outcome = await episode.finish();
    if (!Number.isFinite(outcome.reward)) throw new Error(`The reward is ${outcome.reward}, not a finite number`);
    return { task, tokens: new Int32Array(), turns, messages, stop, outcome, version: 0 };
  }

  async function attempt(task: Task, manner: Manner, signal: AbortSignal): Promise<Rollout> {
    let episode: Episode | undefined;
    try {
      episode = await environment.open(task);
      return await play(task, episode, manner, signal);
    } catch (error) {
      await episode?.finish().catch(() => {}); // so that it lets go of its shell or its seat
      if (signal.aborted || isInputError(error)) throw error;
      return { task, fault: messageOf(error) };
    }
  }

  return {
    tasks: (split) => environment.tasks(split),
    play: (tasks, manner, signal) => Promise.all(tasks.map((task) => attempt(task, manner, signal))),
  };
}
