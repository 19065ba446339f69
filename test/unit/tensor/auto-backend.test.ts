import { expect, onTestFinished, test } from 'vitest';
import { openBackend } from '../../../src/tensor/backend';

const refuse = async () => {
  throw new Error('Driver 1.2 is blocked. Choose the simd backend.');
};
const limits = { maxStorageBufferBindingSize: 2 ** 27, maxBufferSize: 2 ** 28 };
const adapter = { info: { description: 'Acme 9' }, features: new Set(), limits, requestDevice: refuse };
const FAULTS = [
  ['its binding', refuse],
  ['an adapter', async () => ({ requestAdapter: refuse })],
  ['a device', async () => ({ requestAdapter: async () => ({ ...adapter }) })],
];

test.each(FAULTS)('where WebGPU fails to give %s, auto takes simd and says why', async (_what, gpu) => {
  const backend = await openBackend('auto', { gpu });
  onTestFinished(() => backend.dispose());
  expect(backend.name).toBe('simd');
  expect(backend.description).toMatch(/ thread \(WebGPU failed to start: Driver 1\.2 is blocked\)$/);
});

test.each(FAULTS)('where WebGPU fails to give %s, webgpu does not fall back', async (_what, gpu) => {
  await expect(openBackend('webgpu', { gpu })).rejects.toThrow('Driver 1.2 is blocked');
});
