/** The peer jax-js, with each product compiled by its `jit`. */
import { blockUntilReady, defaultDevice, init, jit, numpy as np } from '@jax-js/jax';
import { gigaflopsOf, operandsOf } from './products';
import type { Side } from './side';

export async function jaxSide(device: 'webgpu' | 'wasm'): Promise<Side> {
  if (!(await init(device)).includes(device)) throw new Error(`jax-js could not start its ${device} device.`);
  defaultDevice(device);
  return {
    description: `jax-js on ${device}, compiled by jit`,
    does: {
      async product(product) {
        const { layout } = product;
        const [a, b] = operandsOf(product).map(({ values, shape }) => np.array(values, { shape }));
        const multiply = jit((x: np.Array, y: np.Array) =>
          np.matmul(layout === 'TN' ? x.transpose() : x, layout === 'NT' ? y.transpose() : y),
        );
        return {
          amount: gigaflopsOf(product),
          result: (await multiply(a.ref, b.ref).data()) as Float32Array,
          async run(repeats) {
            const results = Array.from({ length: repeats }, () => multiply(a.ref, b.ref));
            for (const result of await blockUntilReady(results)) result.dispose();
          },
          dispose() {
            for (const owned of [a, b, multiply]) owned.dispose();
          },
        };
      },
    },
  };
}
