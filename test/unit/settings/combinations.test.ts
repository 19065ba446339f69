import { expect, test } from 'vitest';
import { checkCombination } from '../../../src/settings/combinations';
import { PRESETS } from '../../../src/settings/presets';
import { resolveConfig } from '../../../src/settings/resolve';
import { memoryStore } from '../../../src/store/memory-store';
import { runToy } from '../../support/toy-run';

const checking = (settings) => () => checkCombination(resolveConfig([PRESETS.assistant, settings]));

test.each(['loop', 'rloo', 'grpo', 'dr-grpo', 'dapo', 'gspo', 'sage'])('%s is refused a group of one', (method) => {
  expect(checking({ method, groupSize: 1 })).toThrow(/would learn nothing. Set groupSize to 2 or more/);
  expect(checking({ method, groupSize: 2 })).not.toThrow();
});

test.each([
  [{ method: 'ppo', groupSize: 1, tasksPerStep: 1 }, /cancels the reward of a lone episode/],
  [{ reward: { parts: 'reward=0' } }, /Every weight in reward.parts is 0/],
  [{ optimizer: { epsilon: 1e-50 } }, /epsilon=1e-50 is too small/],
  [{ optimizer: { epsilon: 1e-40 }, steps: 0 }, /epsilon=1e-40 is too small/],
])('%j cannot learn, and is refused', (settings, message) => {
  expect(checking(settings)).toThrow(message);
});

test.each([
  { method: 'ppo' },
  { method: 'reinforce' },
  { method: 'distill', teacher: { model: 'a/b' }, reward: { parts: 'reward=0' } },
  { steps: 0 },
])('%j needs no group', (settings) => {
  expect(checking({ ...settings, groupSize: 1 })).not.toThrow();
});

test.each(Object.keys(PRESETS))('the preset %s can learn', (name) => {
  expect(() => checkCombination(resolveConfig([PRESETS[name]]))).not.toThrow();
});

test.each([
  [{ tuning: 'full' }, /freezes none. Set tuning=lora or engine.arithmetic=f32/],
  [{ baseWeights: 'int4' }, /Set baseWeights=original or engine.arithmetic=f32/],
  [{ tuning: 'full', baseWeights: 'int8', engine: { arithmetic: 'f32' } }, /Set tuning=lora or baseWeights=original/],
])('the sql preset with %j is refused before anything is loaded', (settings, message) => {
  expect(() => checkCombination(resolveConfig([PRESETS.sql, settings]))).toThrow(message);
});

test('a run that was stored with a group of one goes on, though a new one is refused', async () => {
  const settings = { eval: { every: 0, test: false }, groupSize: 1, workers: 1 };
  await expect(runToy({ ...settings, steps: 1 })).rejects.toMatchObject({ name: 'InputError' });
  const store = memoryStore();
  await runToy({ ...settings, steps: 1, method: 'reinforce' }, { store });
  const header = await store.header();
  await store.setHeader({ ...header, config: { ...header.config, method: 'loop' } });
  expect((await runToy({ ...settings, steps: 2 }, { store })).at(-1)).toMatchObject({ event: 'done', step: 2 });
});
