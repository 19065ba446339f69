import { afterAll, beforeAll, expect, test } from 'vitest';
import { loadPolicy } from '../../../src/model/policy';
import { Waves } from '../../../src/rollout/waves';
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

/** Three turns through `Waves`. An episode is so many tasks late with each next turn, or waits for the wave if `delays` is unset. */
async function threeTurns(arithmetic: string, delays?: number[], limits = {}) {
  const settings = resolveConfig([{ model: 'toy', engine: { arithmetic }, rollout: { maxTokens: 80 } }]);
  const policy = await loadPolicy(memorySource(randomModel()), settings, backend, { episodes: LENGTHS.length });
  Object.assign(policy.plan, limits);
  const sample = (requests, signal, onEnd, arrivals) =>
    policy.sampler.sample(requests, signal, onEnd, delays && arrivals);
  const waves = new Waves(LENGTHS.keys(), { sample }, new AbortController().signal);
  const ended = [];
  const episodes = await Promise.all(
    LENGTHS.map(async (maxTokens, i) => {
      const turns = [];
      for (let tokens = Int32Array.of(5, 6, 7, 8, 20 + (i >> 2), 9); turns.length < 3; ) {
        turns.push(await waves.ask(i, { tokens, maxTokens, stopTokens: [], temperature: 4, key: i >> 1 }));
        ended.push(i);
        tokens = Int32Array.of(...tokens, ...turns.at(-1).tokens, 11, 12);
        for (let late = 0; late < (delays?.[i] ?? 0); late++) await backend.pause();
      }
      waves.leave(i);
      return turns;
    }),
  );
  await waves.settled();
  policy.dispose();
  return { episodes, beforeLongest: ended.indexOf(0) };
}

test.each(['f32', 'int8'])(
  'a next turn joins the batch, and when it arrives changes no bit in %s',
  async (arithmetic) => {
    const waiting = await threeTurns(arithmetic);
    const prompt = await threeTurns(arithmetic, []);
    expect(waiting.beforeLongest).toBe(LENGTHS.length - 1);
    expect(prompt.beforeLongest).toBeGreaterThan(2 * LENGTHS.length);
    expect(prompt.episodes).toEqual(waiting.episodes);
    const delays = LENGTHS.map((_, i) => (5 * i) % 7);
    for (const limits of [{}, { decodeRows: 4 }, { cacheSlots: 100 }]) {
      expect((await threeTurns(arithmetic, delays, limits)).episodes).toEqual(waiting.episodes);
    }
  },
);
