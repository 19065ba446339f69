import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Device } from '../../../src/tensor/device';
import { openSimd } from '../../../src/tensor/simd';
import { kernelCases } from '../../support/kernel-cases';
import { checkKernel } from '../../support/kernel-check';

let device: Device;

beforeAll(async () => {
  device = await openSimd();
});
afterAll(() => device?.dispose());

test('every kernel has cases', () => {
  expect(new Set(kernelCases.map(({ kernel }) => kernel))).toEqual(new Set(Object.keys(device.kernels)));
});

for (const kernelCase of kernelCases) {
  test(kernelCase.name, async () => {
    expect(await checkKernel(device, kernelCase)).toEqual([]);
  });
}
