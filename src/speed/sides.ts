/** The contenders of the rows that the page can run. */
import * as tf from '@tensorflow/tfjs';
import { browserPlatform } from '../platform/browser/platform';
import { startBackend } from '../run/session';
import { activeDevice, type Backend, openBackend } from '../tensor/backend';
import type { Device } from '../tensor/device';
import type { IntegerKernels, View } from '../tensor/kernels';
import { view } from '../tensor/ops/storage';
import { learning } from './learning';
import { tensorProduct } from './products';
import type { Side, Sides } from './side';
import { assistantSteps } from './steps';

const platform = browserPlatform((cause) => {
  throw new Error(`A simd thread failed (${cause}), so the comparison would be unfair.`);
});

export async function ourSide(name: Device['name']): Promise<Side & { backend: Backend }> {
  const backend = await startBackend({ backend: name, engine: {} }, platform);
  const device = activeDevice() as Device;
  return {
    backend,
    description: [backend.description, JSON.stringify(backend.kernelChoice)].filter(Boolean).join(', '),
    does: {
      async product(product) {
        const { layout, m, n, k, arithmetic } = product;
        let rounded: tf.Tensor | undefined;
        const multiply = (a: tf.Tensor, stored: tf.Tensor): tf.Tensor => {
          const floats = view(stored, layout === 'NT');
          if (arithmetic === 'int8') rounded ??= (device.integer as IntegerKernels).roundOperand({ b: floats, n, k });
          const b: View = rounded ? { ...floats, tensor: rounded, format: 'rounded' } : floats;
          const c = device.empty([m, n]);
          device.kernels.matmul({ a: view(a, layout === 'TN'), b, c: view(c), m, n, k });
          return c;
        };
        const ready = await tensorProduct(product, multiply, backend.settle);
        return {
          ...ready,
          dispose() {
            ready.dispose?.();
            rounded?.dispose();
          },
        };
      },
      learning: ({ sequences, tokens }) => learning(backend, sequences, tokens),
      'assistant-step': ({ tasks, rollouts }) =>
        assistantSteps(backend, platform, { tasksPerStep: tasks, groupSize: rollouts }),
    },
  };
}

export async function activateStock(backend: string): Promise<void> {
  if (!(await tf.setBackend(backend))) throw new Error(`tfjs could not start its ${backend} backend.`);
}

/** The same transformer and loop, on stock tfjs ops. */
async function referenceOnWebGpu(): Promise<Side> {
  const backend = await openBackend('reference');
  await import('@tensorflow/tfjs-backend-webgpu');
  await activateStock('webgpu');
  return {
    description: `the reference backend on tfjs-backend-webgpu ${tf.version_core}`,
    does: {
      'assistant-step': ({ tasks, rollouts }) =>
        assistantSteps(backend, platform, { tasksPerStep: tasks, groupSize: rollouts }),
    },
  };
}

export const PAGE_SIDES: Sides = {
  webgpu: () => ourSide('webgpu'),
  simd: () => ourSide('simd'),
  'jax-js on WebGPU': async () => (await import('./jax')).jaxSide('webgpu'),
  'jax-js on WebAssembly': async () => (await import('./jax')).jaxSide('wasm'),
  'reference on tfjs-backend-webgpu': referenceOnWebGpu,
};
