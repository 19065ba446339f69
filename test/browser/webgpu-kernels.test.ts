/** @module-tag slow */
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { VARIANTS } from '../../src/tensor/webgpu/kernels/matmul-variants';
import { type BrowserSession, openBrowser } from '../support/browser';
import { kernelCases } from '../support/kernel-cases';
import type { KernelCase } from '../support/kernel-check';

let browser: BrowserSession;

beforeAll(async () => {
  browser = await openBrowser({ webgpu: true });
});
afterAll(() => browser?.close());

function testCases(variant: string, cacheTeams: number, wanted: (kernelCase: KernelCase) => boolean) {
  kernelCases.forEach((kernelCase, index) => {
    if (!wanted(kernelCase)) return;
    test(kernelCase.name, async () => {
      expect(await browser.call('test/browser/pages/webgpu-kernels.ts', 'check', index, variant, cacheTeams)).toEqual(
        [],
      );
    });
  });
}

// Compiling takes most of the time here, and this variant compiles fastest.
describe('register4', () => testCases('register4', 1, () => true));

describe.each(Object.keys(VARIANTS).filter((variant) => variant !== 'register4'))('%s', (variant) => {
  testCases(variant, 1, ({ kernel, storageOnly }) => kernel === 'matmul' && !storageOnly);
});

describe('eight teams', () => testCases('register4', 8, ({ kernel }) => kernel === 'cachedAttention'));
