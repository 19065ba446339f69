/** The real Granite 4.0 350M, from the hub, against transformers: its tokens, and its log-probabilities in f32. */
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { readChatFiles } from '../../src/chat/read-files';
import type { ChatFiles, ChatFormat } from '../../src/core/chat';
import type { ModelSource } from '../../src/core/model-source';
import { loadPolicy } from '../../src/model/policy';
import { resolveConfig } from '../../src/settings/resolve';
import { openBackend } from '../../src/tensor/backend';
import { largestGap } from '../support/model-checks';
import { platform } from '../support/program';
import {
  appended,
  assistant,
  calling,
  EPISODES,
  fixture,
  formatOf,
  play,
  toolReply,
  user,
} from '../unit/chat/fixtures';

const { model, revision, tool, question, call, reply, answer, tokens, logprobs } = JSON.parse(
  readFileSync('test/fixtures/hub/granite.json', 'utf8'),
);
const episode = (userText: string, toolText: string) => ({
  messages: [user(userText)],
  tools: [tool],
  turns: [{ action: calling(call.name, call.arguments), reply: [toolReply(toolText)] }],
});

let source: ModelSource;
let files: ChatFiles;
let format: ChatFormat;
beforeAll(async () => {
  source = await platform.openModel(model, revision);
  files = await readChatFiles(source);
  format = formatOf(files);
});

test.each(Object.entries(fixture('granite-digests.json')))('it has the ids of transformers for %s', (title, digest) => {
  const played = play(format, EPISODES[title]);
  expect(createHash('sha256').update(JSON.stringify(played)).digest('hex')).toBe(digest);
  expect(appended(played)).toEqual(played.whole);
});

test('the episode that is scored has the ids of transformers', () => {
  const ours = [...appended(play(format, episode(question, reply))), ...format.write(assistant(answer), [tool])];
  expect(ours).toEqual(tokens);
});

test('neither a question nor a tool’s reply adds a control token', () => {
  const added: { id: number; content: string }[] = JSON.parse(files.tokenizer).added_tokens;
  const text = added.map(({ content }) => content).join('');
  const controlsIn = (ids: number[]) => ids.flatMap((id) => added.find((token) => token.id === id)?.content ?? []);
  const [marked, harmless] = [text, 'x'].map((each) => appended(play(format, episode(each, each))));
  expect(text).toContain('<tool_call></tool_call><tool_response></tool_response>');
  expect(controlsIn(harmless)).toEqual(expect.arrayContaining(['<tool_call>', '<tool_response>']));
  expect(controlsIn(marked)).toEqual(controlsIn(harmless));
  expect(format.decode(Int32Array.from(marked)).split(text)).toHaveLength(3);
});

test('its log-probabilities match transformers, and it samples a call that the learner scores alike', async ({
  annotate,
}) => {
  const backend = await openBackend('simd', { threads: platform.cores, spawn: platform.spawnThread });
  const policy = await loadPolicy(source, resolveConfig([{ model }]), backend, { episodes: 1 });
  try {
    const prompt = format.begin([user(question)], [tool]);
    const request = { tokens: prompt, maxTokens: 48, temperature: 0, key: 1, stopTokens: format.stopTokens };
    const [drawn] = await policy.sampler.sample([request], new AbortController().signal);
    const scored = (all: Int32Array, from: number) => ({
      tokens: all,
      targets: Int32Array.from(all.keys()).slice(from),
    });
    const [given, own] = await policy.learner.score(
      [scored(Int32Array.from(tokens), 1), scored(Int32Array.of(...prompt, ...drawn.tokens), prompt.length)],
      1,
    );
    const [error, gap] = [largestGap(given.logprobs, logprobs), largestGap(own.logprobs, drawn.logprobs)];
    await annotate(`Largest error against transformers: ${error}. Largest gap between sampler and learner: ${gap}.`);
    expect(error).toBeLessThan(2e-3);
    expect(gap).toBeLessThan(0.02);
    expect(format.parse(drawn.tokens, [tool]).toolCalls).toEqual([
      { name: 'sql', arguments: { query: expect.stringMatching(/^SELECT .* FROM bread/) } },
    ]);
  } finally {
    policy.dispose();
    await backend.dispose();
  }
});
