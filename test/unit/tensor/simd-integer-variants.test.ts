/** @module-tag slow */
import { setFlagsFromString } from 'node:v8';
import { expect, test, vi } from 'vitest';
import { setV8Flags } from '../../../src/platform/node/v8-flags';
import { openSimd } from '../../../src/tensor/simd';
import { alignedRows, integerProduct, matrix, relativeError, SIZES } from '../../support/integer-product';

const forced = vi.hoisted(() => ({ traits: {} }));
vi.mock('../../../src/tensor/simd/machine', async (original) => {
  const real = await original();
  return { ...real, createMachine: (...args) => ({ ...real.createMachine(...args), ...forced.traits }) };
});

setV8Flags();
// Node 20's baseline compiler gets the sums of 32 bits wrong, and only the optimising one revectorizes.
for (const flag of ['--no-liftoff', '--no-wasm-dynamic-tiering', '--no-wasm-inlining']) setFlagsFromString(flag);

const CASES = [...SIZES.map(([m, n, k]) => ({ a: matrix(m, k, 1), weights: matrix(n, k, 2) })), alignedRows()];

async function productsWith(traits) {
  forced.traits = traits;
  const device = await openSimd();
  const products = CASES.map(({ a, weights }) => integerProduct(device, a, weights));
  await device.dispose();
  for (const [i, { a, weights }] of CASES.entries()) expect(relativeError(products[i], a, weights)).toBeLessThan(0.025);
  return { products, description: device.description };
}

test("x86's sums of 16 bits and ARM's of 32 give the same bits, in tiles of either height", async () => {
  const first = await productsWith({ narrowSums: true, wideVectors: false });
  expect(first.description).toContain('relaxed');
  expect(await productsWith({ narrowSums: true, wideVectors: true })).toEqual(first);
  expect(await productsWith({ narrowSums: false, wideVectors: false })).toEqual(first);
  expect(await productsWith({ narrowSums: false, wideVectors: true })).toEqual(first);
});

test('an engine without relaxed SIMD is as exact', async () => {
  vi.spyOn(WebAssembly, 'validate').mockReturnValueOnce(false);
  expect((await productsWith({})).description).not.toContain('relaxed');
});
