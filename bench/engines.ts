/** Our two devices and their peers, behind one interface. */
import * as tf from '@tensorflow/tfjs';
import type { WebGPUBackend } from '@tensorflow/tfjs-backend-webgpu';
import type { Device } from '../src/tensor/device';
import type { View } from '../src/tensor/kernels';
import type { ContenderName, Problem } from './plan';

export interface Engine {
  description: string;
  /** It is given both operands untransposed, whatever the problem's layout. */
  untransposed?: boolean;
  multiply(a: tf.Tensor, b: tf.Tensor, problem: Problem): tf.Tensor;
  settle(): Promise<unknown>;
}

function view(tensor: tf.Tensor, transposed = false): View {
  return { tensor, offset: 0, stride: tensor.size / tensor.shape[0], transposed };
}

function engineOf(device: Device): Engine {
  return {
    description: [device.description, JSON.stringify(device.kernelChoice)].filter(Boolean).join(', '),
    multiply(a, b, { layout, m, n, k }): tf.Tensor {
      const c = device.empty([m, n]);
      device.kernels.matmul({ a: view(a, layout === 'TN'), b: view(b, layout === 'NT'), c: view(c), m, n, k });
      return c;
    },
    settle: () => device.settle(),
  };
}

function stockMultiply(a: tf.Tensor, b: tf.Tensor, { layout }: Problem): tf.Tensor {
  return tf.matMul(a, b, layout === 'TN', layout === 'NT');
}

async function activate(backend: string): Promise<void> {
  if (!(await tf.setBackend(backend))) throw new Error(`tfjs could not start its ${backend} backend.`);
}

async function ourWebGpu(): Promise<Engine> {
  const { findAdapter, openWebGpu } = await import('../src/tensor/webgpu');
  const found = await findAdapter(navigator.gpu);
  if (!found) throw new Error('The browser offers no WebGPU adapter.');
  return engineOf(await openWebGpu(found));
}

async function stockWebGpu(): Promise<Engine> {
  await import('@tensorflow/tfjs-backend-webgpu');
  await activate('webgpu');
  const backend = tf.backend() as WebGPUBackend;
  const fence = backend.device.createBuffer({ size: 4, usage: GPUBufferUsage.COPY_SRC });
  const { vendor, architecture } = backend.device.adapterInfo;
  return {
    description: `tfjs-backend-webgpu ${tf.version_core} on ${vendor} ${architecture}`,
    multiply: stockMultiply,
    settle: () => backend.getBufferData(fence),
  };
}

async function ourSimd(threads: number): Promise<Engine> {
  const { openSimd } = await import('../src/tensor/simd');
  const started: Promise<unknown>[] = [];
  const device = await openSimd({
    threads,
    spawn(setup): void {
      const worker = new Worker(new URL('./simd-thread.ts', import.meta.url), { type: 'module' });
      started.push(new Promise((onmessage, onerror) => Object.assign(worker, { onmessage, onerror })));
      worker.postMessage(setup);
    },
  });
  await Promise.all(started);
  return engineOf(device);
}

/** Only untransposed products reach XNNPACK there, and the others are ten times slower. */
async function stockWasm(threads: number): Promise<Engine> {
  const wasm = await import('@tensorflow/tfjs-backend-wasm');
  wasm.setWasmPaths(`${location.origin}/node_modules/@tensorflow/tfjs-backend-wasm/dist/`);
  // It takes no more threads than half the cores that it is told of.
  Object.defineProperty(navigator, 'hardwareConcurrency', { value: 2 * threads });
  wasm.setThreadsCount(threads);
  await activate('wasm');
  if (!tf.env().getBool('WASM_HAS_SIMD_SUPPORT') || wasm.getThreadsCount() !== threads) {
    throw new Error(`tfjs-backend-wasm did not get SIMD and ${threads} threads, so the comparison would be unfair.`);
  }
  return {
    description: `tfjs-backend-wasm ${wasm.version_wasm}, SIMD, threads: ${threads}, always untransposed`,
    untransposed: true,
    multiply: stockMultiply,
    settle: () => Promise.resolve(), // Its ops are synchronous.
  };
}

export const ENGINES: Record<ContenderName, (threads: number) => Promise<Engine>> = {
  webgpu: ourWebGpu,
  'tfjs-backend-webgpu': stockWebGpu,
  simd: ourSimd,
  'tfjs-backend-wasm': stockWasm,
};
