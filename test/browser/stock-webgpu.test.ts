/** @module-tag slow */
import { expect, onTestFinished, test } from 'vitest';
import { openBrowser } from '../support/browser';

test('the benchmark’s peer takes the same step on stock tfjs-webgpu, with no blocking read', async () => {
  const browser = await openBrowser({ webgpu: true });
  onTestFinished(() => browser.close());
  const step = (stock) => browser.call('test/browser/pages/stock-webgpu.ts', 'step', stock);
  const { tokens, gradNorm } = await step('cpu');
  expect(gradNorm).toBeGreaterThan(0);
  expect(await step('webgpu')).toEqual({ tokens, gradNorm: expect.closeTo(gradNorm, 3) });
  expect(browser.logs.join('\n')).not.toMatch(/synchronously/);
});
