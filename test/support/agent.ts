/** Models for the tests of agents: the bundled ones, and one that writes what it is told to. */
import { readFile } from 'node:fs/promises';
import { createChatFormat } from '../../src/chat';
import { bundledSource } from '../../src/store/bundled';
import { tinyChatFiles } from './tiny-chat';

export const bundledPlatform = {
  cores: 1,
  gpu: async () => undefined,
  openModel: async (name) => bundledSource(name, async (path) => new Uint8Array(await readFile(`public/${path}`))),
};

export const jobOf = (config, platform = bundledPlatform) => ({
  config,
  platform,
  signal: new AbortController().signal,
  emit() {},
});

export const calling = (name, args) => ({ role: 'assistant', content: '', toolCalls: [{ name, arguments: args }] });

/** It takes the turns in order, and then says "Done.". `read` has the text of each context that it was given. */
export function scriptedModel(config, turns = []) {
  const chat = createChatFormat(tinyChatFiles(), config.chat);
  const [read, left] = [[], [...turns]];
  async function write(context, tools, { signal }) {
    signal?.throwIfAborted();
    read.push(chat.decode(context));
    const turn = left.shift() ?? 'Done.';
    const tokens = chat.write(typeof turn === 'string' ? { role: 'assistant', content: turn } : turn, tools);
    const zeros = new Float32Array(tokens.length);
    const [message, text] = [chat.parse(tokens, tools), chat.decode(tokens.subarray(0, -1))];
    return { tokens, logprobs: zeros, entropies: zeros, stop: 'stop', version: 0, message, text };
  }
  return { config, chat, read, write };
}
