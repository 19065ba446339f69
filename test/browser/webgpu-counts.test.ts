/**
 * What decides speed on a GPU and can be counted on any adapter.
 * @module-tag slow
 */
import { afterAll, beforeAll, expect, test } from 'vitest';
import { type BrowserSession, openBrowser } from '../support/browser';

let browser: BrowserSession;
beforeAll(async () => {
  browser = await openBrowser({ webgpu: true, quickShaders: true });
});
afterAll(() => browser?.close());

const call = (name, ...args) => browser.call('test/browser/pages/webgpu-counts.ts', name, ...args);
const EVERY_OPTION = { model_type: 'qwen3', head_dim: 16, attention_bias: true };

test.each([
  ['a Llama', {}, {}, false],
  ['normed heads and biases', EVERY_OPTION, {}, false],
  ['the same over split contexts', EVERY_OPTION, { rollout: { maxTokens: 1024 } }, true],
])('with LoRA, decoding %s takes ten dispatches a layer, and makes nothing', async (_name, model, settings, split) => {
  const two = await call('decoding', model, settings);
  const three = await call('decoding', { ...model, num_hidden_layers: 3 }, settings);
  expect((three.dispatches.length - two.dispatches.length) / 32).toBe(10);
  // Beside the layers: the embedding, the last norm, the head and the draw.
  expect(two.dispatches.length / 32).toBe(2 * 10 + 4);
  expect(two.dispatches.some((label) => label.startsWith('joinAttention'))).toBe(split);
  expect(three).toMatchObject({ buffers: 0, pipelines: 0, bindGroups: 0, readbacks: 32 / 8 });
});

test('a prompt adds no readback to those of decoding', async () => {
  expect(await call('readbacksAfterPrompt')).toBe(16 / 8);
});

test('a steady step makes no buffer and no pipeline, though its lengths are new', async () => {
  // Stock ops compile one kernel for lengths that are multiples of four, and one for the rest.
  const first = [
    [4, 30, 30],
    [3, 30, 31],
  ];
  const later = [
    [4, 30, 30],
    [3, 21, 17],
    [4, 9, 11],
    [3, 28, 23],
  ];
  const { made, takesTurns } = await call('steps', {}, [...first, ...later]);
  expect(takesTurns).toBe(false);
  expect(made[0].buffers).toBeGreaterThan(0);
  expect(made.slice(first.length)).toEqual(later.map(() => ({ buffers: 0, pipelines: 0, bytes: made[1].bytes })));
});

test('where a teacher needs the room, the cache and the activations take turns, and nothing piles up', async () => {
  const size = [4, 30, 30];
  const { made, takesTurns } = await call('steps', { teacher: { model: 'large' } }, [size, size, size]);
  expect(takesTurns).toBe(true);
  expect(made[2]).toEqual({ buffers: made[1].buffers, pipelines: 0, bytes: made[1].bytes });
  expect(made[2].buffers).toBeGreaterThan(0);
});

test('an update is one pass for the length, one of AdamW, and a copy for each matrix', async () => {
  const { kernels, matrices } = await call('update');
  expect(kernels).toEqual(['sumSquares', 'adamW', ...Array(matrices).fill('copy')]);
});
