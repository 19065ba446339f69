/** The shipped models against transformers. Stored adapters need a name's files never to change, so their hashes are pinned. */
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createChatFormat } from '../../../src/chat';
import { exampleOf } from '../../../src/chat/example';
import { readChatFiles } from '../../../src/chat/read-files';
import { loadPolicy } from '../../../src/model/policy';
import { resolveConfig } from '../../../src/settings/resolve';
import { bundledSource } from '../../../src/store/bundled';
import { openBackend } from '../../../src/tensor/backend';
import { largestGap } from '../../support/model-checks';
import { CHECKOUT } from '../../support/server';

const expected = JSON.parse(readFileSync(join(CHECKOUT, 'test/fixtures/bundled.json'), 'utf8'));
const read = (path) => readFileSync(join(CHECKOUT, 'public', path));

describe.each(readdirSync(join(CHECKOUT, 'public/models')))('%s', (name) => {
  const { files, parameters, chats } = expected[name];
  const config = resolveConfig([{ model: `bundled:${name}` }]);
  const source = bundledSource(config.model, async (path) => read(path));

  test('is the files that transformers loaded', () => {
    for (const [file, sha256] of Object.entries(files))
      expect(
        createHash('sha256')
          .update(read(`models/${name}/${file}`))
          .digest('hex'),
        file,
      ).toBe(sha256);
    expect(parameters).toBeLessThanOrEqual(1e6);
  });

  test('gives the same tokens and log-probabilities', async () => {
    const chat = createChatFormat(await readChatFiles(source), config.chat);
    const backend = await openBackend('simd');
    const { learner, dispose } = await loadPolicy(source, config, backend, { episodes: 1 });
    for (const { messages, tokens, logprobs } of chats) {
      const ours = exampleOf({ messages }, chat).tokens;
      expect([...ours]).toEqual(tokens);
      const [scores] = await learner.score([{ tokens: ours, targets: Int32Array.from(ours.keys()).slice(1) }], 1);
      expect(largestGap(scores.logprobs, logprobs)).toBeLessThan(1e-3);
    }
    dispose();
    await backend.dispose();
  });
});
