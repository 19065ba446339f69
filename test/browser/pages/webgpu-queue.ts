/** How work reaches the GPU and comes back, and what `auto` does when it cannot. Each export returns what it saw. */
import * as tf from '@tensorflow/tfjs';
import { openBackend } from '../../../src/tensor/backend';
import type { Device } from '../../../src/tensor/device';
import { choiceOf, openWith, requireAdapter } from './webgpu-open';

interface Queue {
  inFlight: number;
  peak: number;
  empty: number;
}

/** Watches the browser's own queue, beneath whatever the engine does. */
async function withWatchedQueue<Result>(scenario: (device: Device, queue: Queue, gpu: GPUDevice) => Promise<Result>) {
  const { submit, onSubmittedWorkDone } = GPUQueue.prototype;
  const queue = { inFlight: 0, peak: 0, empty: 0 };
  GPUQueue.prototype.submit = function (commands: GPUCommandBuffer[]) {
    submit.call(this, commands);
    if (commands.length === 0) return void queue.empty++;
    queue.peak = Math.max(queue.peak, ++queue.inFlight);
    onSubmittedWorkDone.call(this).finally(() => queue.inFlight--);
  };
  const device = await openWith('register4');
  try {
    return await scenario(device, queue, (tf.backend() as unknown as { device: GPUDevice }).device);
  } finally {
    GPUQueue.prototype.submit = submit;
    await device.dispose();
  }
}

const numbers = async (device: Device, tensor: tf.Tensor) => [...new Float32Array(await device.read(tensor))];

/** Sums 1 to 100 with no pause. Each round writes from the same array, submits, and destroys the buffers it used. */
function longPass(device: Device): tf.Tensor {
  const [term, total, value] = [device.empty([1]), tf.tensor([0]), new Float32Array(1)];
  for (let round = 1; round <= 100; round++) {
    value[0] = -round;
    device.write(term, new Uint8Array(value.buffer), 0);
    tf.tidy(() => {
      const source = tf.neg(term);
      device.kernels.copy({ source, sourceOffset: 0, target: total, targetOffset: 0, count: 1, accumulate: true });
    });
    device.trim();
  }
  return total;
}

export const manySubmissions = () =>
  withWatchedQueue(async (device, queue) => ({ total: await numbers(device, longPass(device)), peak: queue.peak }));

export const synchronousRead = () => withWatchedQueue(async (device) => [...longPass(device).dataSync()]);

export const failureInBacklog = (failure: 'refused' | 'lost') =>
  withWatchedQueue(async (device, _queue, gpu) => {
    const total = longPass(device);
    const tooSmall = gpu.createBuffer({ size: 4, usage: GPUBufferUsage.COPY_DST });
    if (failure === 'refused') gpu.queue.writeBuffer(tooSmall, 0, new Float32Array(2));
    else gpu.destroy();
    return numbers(device, total).catch(String);
  });

/** The median milliseconds of a small readback, and the empty submissions during the readbacks and after them. */
export async function readbacks(userAgent = navigator.userAgent) {
  Object.defineProperty(navigator, 'userAgent', { value: userAgent, configurable: true });
  return withWatchedQueue(async (device, queue) => {
    const times: number[] = [];
    queue.empty = 0;
    for (let i = 0; i < 21; i++) {
      const start = performance.now();
      await device.read(tf.neg(tf.tensor([i])));
      times.push(performance.now() - start);
    }
    const during = queue.empty;
    await new Promise((resolve) => setTimeout(resolve, 50));
    return { ms: times.sort((a, b) => a - b)[10], during, after: queue.empty - during };
  });
}

/** Opens `auto` on an adapter that calls itself hardware, and whose shaders compute a wrong exponential. */
export async function autoOnFaultyGpu() {
  const { adapter } = await requireAdapter();
  Object.defineProperty(adapter, 'info', { value: { description: 'Acme 9' } });
  const { createShaderModule } = GPUDevice.prototype;
  GPUDevice.prototype.createShaderModule = function ({ code }) {
    return createShaderModule.call(this, { code: code.replaceAll('exp(', 'exp2(') });
  };
  try {
    const gpu = async () => ({ requestAdapter: async () => adapter }) as GPU;
    const backend = await openBackend('auto', { gpu, kernelChoice: choiceOf('register4') });
    const sum = [...new Float32Array(await backend.read(tf.add(tf.tensor([1]), tf.tensor([2]))))];
    await backend.dispose();
    return { name: backend.name, description: backend.description, sum };
  } finally {
    GPUDevice.prototype.createShaderModule = createShaderModule;
  }
}
