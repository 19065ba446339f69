/** A teacher behind an API. It plays in messages, so its tokenizer does not matter. */
import type { RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import type { Episode, Message, Task } from '../core/environment';
import { isInputError, messageOf } from '../core/errors';
import type { Fault, Teacher } from '../core/trajectory';
import type { EndpointClient } from '../endpoint/client';
import { buildEnvironment } from '../envs';

export function endpointTeacher(config: RunConfig, dataset: Dataset, client: EndpointClient): Teacher {
  // A student may know the assistant's world from pretraining. A stranger has to be told.
  const environment = buildEnvironment({ ...config, env: { ...config.env, briefing: true } }, dataset);

  async function play(episode: Episode, signal: AbortSignal): Promise<Message[]> {
    const { messages, tools } = await episode.start();
    const [history, turns]: Message[][] = [[...messages], []];
    while (turns.length < config.rollout.maxTurns) {
      const turn = await client.complete({ messages: history, tools, temperature: 0 }, signal);
      // The student cannot write a call whose arguments are no object, so nothing after it could be imitated.
      if (turn.toolCalls?.some((call) => typeof call.arguments === 'string')) break;
      turns.push(turn);
      const { reply, done } = await episode.step(turn);
      if (done) break;
      history.push(turn, ...reply);
    }
    return turns;
  }

  async function attempt(task: Task, signal: AbortSignal): Promise<Message[] | Fault> {
    let episode: Episode | undefined;
    try {
      episode = await environment.open(task);
      return await play(episode, signal);
    } catch (error) {
      if (signal.aborted || isInputError(error)) throw error;
      return { task, fault: messageOf(error) };
    } finally {
      await episode?.finish().catch(() => {}); // it lets go of its shell; the grade that counts is the student's replay
    }
  }

  return {
    attempt: (tasks, signal) => Promise.all(tasks.map((task) => attempt(task, signal))),
    release(): void {},
  };
}
