import { beforeAll, expect, test } from 'vitest';
import type { ChatFormat } from '../../src/core/chat';
import { hubSource } from '../../src/store/hub/hub-source';
import { folderCache } from '../../src/store/node/folder-cache';
import { appended, EPISODES, fixture, formatOf, play, toolReply } from '../unit/chat/fixtures';

const expected = fixture('smollm2-expected.json');
let format: ChatFormat;

beforeAll(async () => {
  const source = await hubSource('HuggingFaceTB/SmolLM2-135M-Instruct', { cache: folderCache() });
  format = formatOf({
    tokenizer: (await source.text('tokenizer.json')) as string,
    tokenizerConfig: await source.text('tokenizer_config.json'),
    chatTemplate: await source.text('chat_template.jinja'),
    generationConfig: await source.text('generation_config.json'),
    modelConfig: (await source.text('config.json')) as string,
  });
});

test.each(Object.keys(expected))('SmolLM2 gives the ids of transformers for %s', (title) => {
  const played = play(format, EPISODES[title]);
  expect(played).toEqual(expected[title]);
  expect(appended(played)).toEqual(expected[title].whole);
});

test('a passage adds none of SmolLM2’s 17 control tokens', () => {
  const controls = format.decode(Int32Array.from({ length: 17 }, (_, id) => id));
  const ids = format.extend(Int32Array.from(format.stopTokens), [toolReply(controls)]);
  expect(controls).toContain('<|endoftext|><|im_start|><|im_end|>');
  expect([...ids].filter((id) => id < 17)).toEqual([1, 2, 1]);
});
