/** The models that can write questions: the endpoint's, or a local one. */
import { createChatFormat } from '../chat';
import { readChatFiles } from '../chat/read-files';
import type { Message } from '../core/environment';
import { isInputError, messageOf } from '../core/errors';
import { EndpointClient } from '../endpoint/client';
import { loadPolicy, readShape } from '../model/policy';
import { type Job, startBackend } from '../run/session';

/** Prompts that are answered side by side. */
export const AT_ONCE = 16;
const TEMPERATURE = 0.7;
const REPLY_TOKENS = 48;
/** For the examples, a piece of a passage and the reply. */
const CONTEXT_TOKENS = 1024;
const PROMPT_TOKENS = 512;

export interface Writer {
  /** A reply to each prompt, or why there is none. `key` decides a local model's draws. */
  write(prompts: readonly { messages: Message[]; key: number }[]): Promise<(string | Error)[]>;
  close(): Promise<void>;
}

function endpointWriter({ config, platform, signal, emit }: Job): Writer {
  const client = new EndpointClient(config.endpoint, platform.endpointKey, {}, emit);
  async function reply(messages: Message[]): Promise<string | Error> {
    try {
      return (await client.complete({ messages, temperature: TEMPERATURE }, signal)).content;
    } catch (error) {
      if (signal.aborted || isInputError(error)) throw error;
      return new Error(messageOf(error));
    }
  }
  return { write: (prompts) => Promise.all(prompts.map(({ messages }) => reply(messages))), async close() {} };
}

async function localWriter({ config, platform, signal, emit }: Job): Promise<Writer> {
  const source = await platform.openModel(config.model, config.revision);
  await readShape(source);
  const chat = createChatFormat(await readChatFiles(source), { ...config.chat, thinking: false });
  const backend = await startBackend(config, platform);
  const rollout = { ...config.rollout, maxTurns: 1, maxTurnTokens: REPLY_TOKENS, maxTokens: CONTEXT_TOKENS };
  // An adapter that is never trained changes nothing, so it may as well be the smallest.
  const settings = { ...config, rollout, tuning: 'lora', lora: { rank: 1, alpha: 1 }, critic: false } as const;
  const onProgress = (detail: string, done: number, total: number): void =>
    emit({ event: 'progress', phase: 'load', detail, done, total });
  const policy = await loadPolicy(source, settings, backend, { episodes: AT_ONCE, onProgress, signal }).catch(
    async (error) => {
      await backend.dispose();
      throw error;
    },
  );
  return {
    async write(prompts): Promise<string[]> {
      const requests = prompts.map(({ messages, key }) => ({
        tokens: chat.begin(messages.map((each) => ({ ...each, content: chat.clip(each.content, PROMPT_TOKENS) }))),
        maxTokens: REPLY_TOKENS,
        temperature: TEMPERATURE,
        key,
        stopTokens: chat.stopTokens,
      }));
      return (await policy.sampler.sample(requests, signal)).map(({ tokens, stop }) => {
        const { content } = chat.parse(tokens);
        // A line that was cut off could end in half an answer.
        return stop === 'length' ? content.slice(0, content.lastIndexOf('\n') + 1) : content;
      });
    },
    async close(): Promise<void> {
      policy.dispose();
      await backend.dispose();
    },
  };
}

export async function openWriter(job: Job): Promise<Writer> {
  return job.config.endpoint.url === undefined ? localWriter(job) : endpointWriter(job);
}
