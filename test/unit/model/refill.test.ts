import { afterAll, beforeAll, expect, test } from 'vitest';
import { loadPolicy } from '../../../src/model/policy';
import { resolveConfig } from '../../../src/settings/resolve';
import { openBackend } from '../../../src/tensor/backend';
import { memorySource, randomModel } from '../../support/random-model';

let backend: Awaited<ReturnType<typeof openBackend>>;
beforeAll(async () => {
  backend = await openBackend('simd');
});
afterAll(() => backend.dispose());

const LENGTHS = [20, 2, 3, 1, 5, 2, 9, 1, 4, 2, 3];

/** Two turns of ragged lengths. Neighbours share a prompt and a key, so they are twins until the shorter one ends. */
async function twoTurns(limits: { decodeRows?: number; cacheSlots?: number }) {
  const settings = resolveConfig([{ model: 'toy', rollout: { maxTokens: 64 } }]);
  const policy = await loadPolicy(memorySource(randomModel()), settings, backend, { episodes: LENGTHS.length });
  Object.assign(policy.plan, limits);
  const [turns, ended] = [[], []];
  let prompts = LENGTHS.map((_, i) => [5, 6, 7, 8, 20 + (i >> 1), 9]);
  for (let turn = 0; turn < 2; turn++) {
    const requests = prompts.map((prompt, i) => ({
      tokens: Int32Array.from(prompt),
      maxTokens: LENGTHS[i],
      stopTokens: [],
      temperature: 4,
      key: i >> 1,
    }));
    const told = [];
    const completions = await policy.sampler.sample(requests, new AbortController().signal, (index, completion) => {
      told[index] = completion;
      if (turn === 0) ended.push(index);
    });
    expect(told).toEqual(completions);
    turns.push(completions);
    prompts = prompts.map((prompt, i) => [...prompt, ...completions[i].tokens, 11]);
  }
  policy.dispose();
  return { turns, ended };
}

test('waiting sequences take over finished rows, and draw what they would in one batch', async () => {
  const [whole, refilled] = [await twoTurns({}), await twoTurns({ decodeRows: 4 })];
  expect(refilled.turns).toEqual(whole.turns);
  expect(refilled.ended).toHaveLength(LENGTHS.length);
  expect(refilled.ended.at(-1)).toBe(0);
});

test('refilling stops where the cache is full', async () => {
  const [whole, tight] = [await twoTurns({}), await twoTurns({ decodeRows: 4, cacheSlots: 50 })];
  expect(tight.turns).toEqual(whole.turns);
  expect(tight.ended.indexOf(4)).toBeLessThan(tight.ended.indexOf(0));
  expect(tight.ended.at(-1)).not.toBe(0);
});
