/** Stock `tf.matMul`, on two backends. */
import * as tf from '@tensorflow/tfjs';
import type { WebGPUBackend } from '@tensorflow/tfjs-backend-webgpu';
import { tensorProduct } from '../../src/speed/products';
import type { Side } from '../../src/speed/side';
import { activateStock } from '../../src/speed/sides';

/** As many as `simd` takes. tfjs-backend-wasm is built with a pool of eight. */
export const THREADS = Math.min(navigator.hardwareConcurrency, 8);

export async function stockWebGpu(): Promise<Side> {
  await import('@tensorflow/tfjs-backend-webgpu');
  await activateStock('webgpu');
  const backend = tf.backend() as WebGPUBackend;
  const fence = backend.device.createBuffer({ size: 4, usage: GPUBufferUsage.COPY_SRC });
  const { vendor, architecture } = backend.device.adapterInfo;
  return {
    description: `tfjs-backend-webgpu ${tf.version_core} on ${vendor} ${architecture}`,
    does: {
      product: (product) =>
        tensorProduct(
          product,
          (a, b) => tf.matMul(a, b, product.layout === 'TN', product.layout === 'NT'),
          () => backend.getBufferData(fence),
        ),
    },
  };
}

/** Only untransposed products reach XNNPACK there, and the others are ten times slower. Its ops are synchronous. */
export async function stockWasm(): Promise<Side> {
  const wasm = await import('@tensorflow/tfjs-backend-wasm');
  wasm.setWasmPaths(`${location.origin}/node_modules/@tensorflow/tfjs-backend-wasm/dist/`);
  // It takes no more threads than half the cores that it is told of.
  Object.defineProperty(navigator, 'hardwareConcurrency', { value: 2 * THREADS });
  wasm.setThreadsCount(THREADS);
  await activateStock('wasm');
  if (!tf.env().getBool('WASM_HAS_SIMD_SUPPORT') || wasm.getThreadsCount() !== THREADS) {
    throw new Error(`tfjs-backend-wasm did not get SIMD and ${THREADS} threads, so the comparison would be unfair.`);
  }
  return {
    description: `tfjs-backend-wasm ${wasm.version_wasm}, SIMD, threads: ${THREADS}, always untransposed`,
    does: { product: (product) => tensorProduct({ ...product, layout: 'NN' }, tf.matMul, async () => {}) },
  };
}
