/** @module-tag slow */
import { setFlagsFromString } from 'node:v8';
import type * as tf from '@tensorflow/tfjs';
import { expect, test } from 'vitest';
import { setV8Flags } from '../../../src/platform/node/v8-flags';
import { openSimd } from '../../../src/tensor/simd';
import { kernelCases } from '../../support/kernel-cases';
import { checkKernel } from '../../support/kernel-check';

// Wide tiles run on any engine. Where this turns the revectorizer on, its code is what is tested.
setV8Flags();
// Only the optimising compiler revectorizes, and small cases would end before it is called in.
// Inlining needs the call counts of the baseline compiler.
for (const flag of ['--no-liftoff', '--no-wasm-dynamic-tiering', '--no-wasm-inlining']) setFlagsFromString(flag);

/** Checks every kernel against the oracle, and gives the bytes that were read back for that. */
async function checkAll(revectorizes: boolean) {
  const device = await openSimd({ revectorizes });
  const results = new Map<string, Buffer>();
  try {
    for (const kernelCase of kernelCases) {
      const parts: Buffer[] = [];
      const read = async (tensor: tf.Tensor) => {
        const bytes = await device.read(tensor);
        parts.push(Buffer.from(bytes));
        return bytes;
      };
      expect(await checkKernel({ ...device, read }, kernelCase), kernelCase.name).toEqual([]);
      results.set(kernelCase.name, Buffer.concat(parts));
    }
  } finally {
    await device.dispose();
  }
  return results;
}

test('wide tiles agree with the oracle, and with narrow tiles in every bit', async () => {
  const [narrow, wide] = [await checkAll(false), await checkAll(true)];
  expect([...wide].filter(([name, bytes]) => !narrow.get(name)?.equals(bytes)).map(([name]) => name)).toEqual([]);
});
