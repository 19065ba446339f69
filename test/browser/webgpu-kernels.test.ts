/** @module-tag slow */
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type BrowserSession, openBrowser } from '../support/browser';
import { storedChoice, variantSuites } from '../support/gpu-variants';
import { kernelCases } from '../support/kernel-cases';

let browser: BrowserSession;

beforeAll(async () => {
  browser = await openBrowser({ webgpu: true, quickShaders: true });
});
afterAll(() => browser?.close());

for (const { name, choice, cases } of variantSuites(false)) {
  describe(name, () => {
    for (const kernelCase of cases) {
      test(kernelCase.name, async () => {
        const args = [kernelCases.indexOf(kernelCase), storedChoice(choice)];
        expect(await browser.call('test/browser/pages/webgpu-kernels.ts', 'check', ...args)).toEqual([]);
      });
    }
  });
}
