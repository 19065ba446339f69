import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { VARIANTS } from '../../src/tensor/webgpu/kernels/matmul-variants';
import { type BrowserSession, openBrowser } from '../support/browser';
import { kernelCases } from '../support/kernel-cases';

let browser: BrowserSession;

beforeAll(async () => {
  browser = await openBrowser({ webgpu: true });
});
afterAll(() => browser?.close());

function testCases(variant: string, wanted: (kernel: string) => boolean) {
  kernelCases.forEach(({ kernel, name }, index) => {
    if (!wanted(kernel)) return;
    test(name, async () => {
      expect(await browser.call('test/browser/pages/webgpu-kernels.ts', 'check', variant, index)).toEqual([]);
    });
  });
}

testCases('lanes', (kernel) => kernel !== 'matmul');

describe.each(Object.keys(VARIANTS))('%s', (variant) => {
  testCases(variant, (kernel) => kernel === 'matmul');
});
