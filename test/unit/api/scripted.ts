/** The server on a tiny random model, whose decoder can be made to draw any text. All above the decoder is real. */
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import OpenAI from 'openai';
import { onTestFinished, vi } from 'vitest';
import { AgentModel } from '../../../src/agent/model';
import { serveAgent } from '../../../src/api/server';
import { learnFormat } from '../../../src/chat/learn';
import { Decoder } from '../../../src/model/decoder';
import { CachedSampler } from '../../../src/model/sampler';
import { specFrom } from '../../../src/run/agent-spec';
import { resolveConfig } from '../../../src/settings/resolve';
import { platform } from '../../support/program';
import { randomModel } from '../../support/random-model';
import { filesOf } from '../chat/fixtures';

export const SYSTEM = 'Look things up.';
export const FIND = {
  name: 'find',
  description: 'Finds a page.',
  parameters: { type: 'object', properties: { query: { type: 'string' } }, required: ['query'] },
};

/** `format` is a folder of test/fixtures/chat. */
export async function scriptedApi(format = 'tagged', { connections = 8, thinking = false } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'rehearse-api-'));
  cpSync(`test/fixtures/chat/${format}`, folder, { recursive: true });
  for (const [name, content] of Object.entries(randomModel({ vocab_size: 496 })))
    writeFileSync(join(folder, name), content);
  const rollout = { maxTokens: 1024, maxTurnTokens: 200, maxReplyTokens: 24 };
  const config = resolveConfig([
    { model: folder, backend: 'simd', engine: { threads: 1 }, chat: { thinking }, rollout },
  ]);
  const model = await AgentModel.load({ config, platform, signal: new AbortController().signal, emit() {} });
  const { chat } = model;
  const job = { system: SYSTEM, tools: [FIND], user: { before: 'Question: ', after: '' }, varies: false };
  const [warnings, faults] = [[], []];
  const agent = {
    name: 'tiny/agent',
    model,
    spec: specFrom(config, job, chat.stopTokens),
    warn: (message) => warnings.push(message),
    report: (fault) => faults.push(fault),
  };
  const server = await serveAgent(agent, { host: '127.0.0.1', port: 0, origins: [], connections });

  const { vocabulary } = learnFormat(filesOf(format), config.chat);
  const script: (number | Promise<number>)[] = [];
  const sample = vi.spyOn(CachedSampler.prototype, 'sample');
  const draw = vi.spyOn(Decoder.prototype, 'decodeShared').mockImplementation(async () => {
    return [[{ token: await (script.shift() ?? chat.stopTokens[0]), logprob: 0, entropy: 0 }]];
  });
  let closing: Promise<void>;
  const close = () => {
    closing ??= server.close();
    return closing;
  };
  onTestFinished(async () => {
    await close();
    await model.close();
    vi.restoreAllMocks();
    rmSync(folder, { recursive: true });
  });

  const client = new OpenAI({ baseURL: server.url, apiKey: 'none', maxRetries: 0 });
  const bodyOf = (fields: object) => ({ model: 'any', messages: [{ role: 'user', content: 'Hello' }], ...fields });
  const tokensOf = (text: string) => vocabulary.encodeMarked(vocabulary.mark(text));
  return {
    url: server.url,
    close,
    client,
    chat,
    warnings,
    faults,
    draw,
    script,
    tokensOf,
    /** The model's next turns. What is left of earlier ones is dropped. */
    say: (...turns: string[]) =>
      script.splice(0, script.length, ...turns.flatMap((turn) => [...tokensOf(turn), chat.stopTokens[0]])),
    /** The tokens that the model read last. */
    prompt: () => [...sample.mock.lastCall[0][0].tokens],
    ask: (fields = {}, options = {}) => client.chat.completions.create(bodyOf(fields), options),
    async stream(fields = {}) {
      const stream = client.chat.completions.stream(bodyOf(fields));
      const chunks = [];
      stream.on('chunk', (chunk) => chunks.push(structuredClone(chunk)));
      const whole = await stream.finalChatCompletion();
      return { ...whole, chunks, pieces: chunks.flatMap(({ choices }) => choices[0]?.delta.content || []) };
    },
  };
}
