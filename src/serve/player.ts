/** One client's episodes, one after another. All that a client learns of an episode is picked out here. */
import { randomInt, randomUUID } from 'node:crypto';
import type { z } from 'zod';
import type { ToolSchema } from '../core/environment';
import { messageOf } from '../core/errors';
import type { Move, View } from '../rollout/stepped';
import type { HeldEpisode } from './episodes';
import type { Served } from './served';
import {
  actionSchema,
  messageFrom,
  type Observation,
  Refusal,
  type Result,
  read,
  resetSchema,
  type stateSchema,
  wireMessage,
  wireTool,
} from './wire';

type Turn = Exclude<z.output<typeof actionSchema>, { type: 'list_tools' | 'finish' }>;

const invalid = (message: string): Refusal => new Refusal('VALIDATION_ERROR', message);

function checkedTokens(tokens: number[], next: View['next']): Move {
  if (!next) throw invalid('This episode takes messages. To send tokens, reset with {"tokens": true}.');
  if (tokens.length > next.maxTokens)
    throw invalid(`The turn has ${tokens.length} tokens, and max_tokens is ${next.maxTokens}.`);
  if (tokens.slice(0, -1).some((token) => next.stopTokens.includes(token)))
    throw invalid('The turn goes on after a stop token.');
  return { tokens };
}

function moveOf(turn: Turn, { next, tools = [] }: View): Move {
  if ('tokens' in turn) return checkedTokens(turn.tokens, next);
  if (next) throw invalid('This episode was reset with tokens, so a turn is {"tokens": [ID, …]}.');
  if ('message' in turn)
    return typeof turn.message === 'string' ? { text: turn.message } : { action: messageFrom(turn.message) };
  if (tools.length === 0) throw invalid('This environment has no tools. Send a turn as {"message": TEXT}.');
  return { action: messageFrom({ tool_calls: [{ name: turn.tool_name, arguments: turn.arguments }] }) };
}

/** Each call must be answered before the next. A refused action leaves the episode as it was. */
export class Player {
  private playing?: HeldEpisode;
  private tools: ToolSchema[];
  private episodeId: string | null = null;
  private steps = 0;

  constructor(private readonly served: Served) {
    this.tools = served.tools;
  }

  async reset(data: unknown): Promise<Result> {
    const { split, seed, tokens, episode_id: id, ...wanted } = read(resetSchema, data ?? {});
    const tasks = this.served.tasks[split];
    if (tasks.length === 0) throw invalid(`The ${split} split has no tasks.`);
    const index = wanted.index ?? (seed ?? randomInt(tasks.length)) % tasks.length;
    if (index >= tasks.length)
      throw invalid(`There is no task ${index}: the ${split} split has ${tasks.length}, counted from 0.`);
    await this.leave();
    this.playing = this.served.episodes.hold(tasks[index], tokens);
    [this.episodeId, this.steps] = [id ?? randomUUID(), 0];
    const { observation, reward, done } = await this.advance(this.playing);
    return {
      observation: { ...observation, tools: this.listTools(), split, index },
      reward: done ? reward : null,
      done,
    };
  }

  async step(data: unknown): Promise<Result> {
    const action = read(actionSchema, data);
    const type = 'type' in action ? action.type : undefined;
    if (type === 'list_tools') return { observation: { tools: this.listTools() }, reward: null, done: false };
    const episode = this.playing;
    if (!episode) throw new Refusal('SESSION_ERROR', 'No episode is under way. Reset first.');
    const last = episode.history[episode.history.length - 1].view;
    const result = await this.advance(episode, type === 'finish' ? type : moveOf(action as Turn, last));
    this.steps++;
    if (!('tool_name' in action)) return result;
    const text = result.observation.messages?.map(({ content }) => content).join('\n');
    return { ...result, observation: { ...result.observation, tool_name: action.tool_name, result: text } };
  }

  state(): z.output<typeof stateSchema> {
    return { episode_id: this.episodeId, step_count: this.steps, ...this.served.fingerprints };
  }

  listTools(): NonNullable<Observation['tools']> {
    return this.tools.map(wireTool);
  }

  async leave(): Promise<void> {
    const episode = this.playing;
    this.playing = undefined;
    if (episode) await this.served.episodes.drop(episode);
  }

  private async advance(episode: HeldEpisode, move?: Move): Promise<Result> {
    try {
      const { messages, tools, next, ended } = await this.served.episodes.advance(episode, move);
      const observation: Observation = {
        messages: messages.map(wireMessage),
        ...(next && { tokens: next.tokens, max_tokens: next.maxTokens, stop_tokens: [...next.stopTokens] }),
      };
      if (!ended) {
        this.tools = tools ?? [];
        return { observation, reward: 0, done: false };
      }
      this.playing = undefined;
      const { outcome, stop } = await this.served.grade(ended);
      return { observation: { ...observation, success: outcome.success, stop }, reward: outcome.reward, done: true };
    } catch (error) {
      await this.leave();
      this.served.report(`Task ${episode.task.id}: ${messageOf(error)}`);
      throw new Refusal(
        'EXECUTION_ERROR',
        'The environment failed, so this episode has no reward. See the server’s log.',
      );
    }
  }
}
