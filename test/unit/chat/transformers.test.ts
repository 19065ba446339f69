import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { ChatFiles } from '../../../src/core/chat';
import { appended, EPISODES, filesOf, fixture, formatOf, play } from './fixtures';

describe.each([
  ['chatml', false],
  ['pieces', false],
  ['tagged', false],
  ['bare', false],
  ['roles', false],
  ['thinking', false],
  ['thinking', true],
])('%s (thinking: %s) gives the ids of transformers', (model, thinking) => {
  const format = formatOf(filesOf(model), thinking);
  const expected = fixture(`${model}/expected${thinking ? '-thinking' : ''}.json`);

  test.each(Object.keys(expected))('%s', (title) => {
    const played = play(format, EPISODES[title]);
    expect(format.decode(Int32Array.from(played.whole))).toBe(format.decode(Int32Array.from(expected[title].whole)));
    expect(played).toEqual(expected[title]);
    // Only the thinking template rewrites history.
    if (model !== 'thinking') expect(appended(played)).toEqual(expected[title].whole);
  });
});

const data = process.env.REHEARSE_DATA;

describe.skipIf(!data)('the real templates give the ids of transformers', () => {
  const read = (path: string) => readFileSync(join(data as string, 'models', path), 'utf8');

  /** The data has no `tokenizer.json`. The added tokens come from `tokenizer_config.json`. */
  function qwen(model: string): ChatFiles {
    const tiny = fixture('tagged/tokenizer.json');
    const vocab = JSON.parse(read('Qwen2.5-0.5B-Instruct/vocab.json'));
    const merges = read('Qwen2.5-0.5B-Instruct/merges.txt').trim().split('\n').slice(1);
    return {
      tokenizer: JSON.stringify({ ...tiny, added_tokens: [], model: { ...tiny.model, vocab, merges } }),
      tokenizerConfig: read(`${model}/tokenizer_config.json`),
      modelConfig: read(`${model}/config.json`),
    };
  }

  function llama(): ChatFiles {
    const { chat_template } = JSON.parse(read('Llama-3.2-1B-Instruct/tokenizer_config.json'));
    return filesOf('bare', { chat_template });
  }

  test.each([
    ['SmolLM2', () => ({ ...filesOf('chatml'), chatTemplate: read('SmolLM2-135M-Instruct/chat_template.jinja') })],
    ['Llama 3.2', llama],
    ['Qwen2.5', () => qwen('Qwen2.5-0.5B-Instruct')],
    ['Qwen3', () => qwen('Qwen3-0.6B')],
    ['Qwen3, thinking', () => qwen('Qwen3-0.6B')],
  ])('%s', (name, files) => {
    const format = formatOf(files(), name.endsWith('thinking'));
    for (const [title, digest] of Object.entries(fixture('real-digests.json')[name])) {
      const { tools, turns } = EPISODES[title];
      const played = play(format, EPISODES[title]);
      expect(createHash('sha256').update(JSON.stringify(played)).digest('hex'), title).toBe(digest);
      turns.forEach(({ action }, i) => {
        const parsed = format.parse(Int32Array.from(played.turns[i].action), tools);
        expect(parsed.toolCalls?.map((call) => call.name)).toEqual(action.toolCalls?.map((call) => call.name));
        expect([parsed.content, parsed.reasoning]).toEqual([action.content, action.reasoning]);
      });
    }
  });
});
