/** Each export tries one thing on a new device and returns what it saw. */
import * as tf from '@tensorflow/tfjs';
import { opfsCache } from '../../../src/store/browser/opfs-cache';
import { jsonEntries } from '../../../src/store/file-cache';
import type { Device } from '../../../src/tensor/device';
import { findAdapter, openWebGpu } from '../../../src/tensor/webgpu';
import { rememberChoice } from '../../../src/tensor/webgpu/choice-cache';
import { uniformChoice } from '../../../src/tensor/webgpu/kernels';
import { storedChoice } from '../../support/gpu-variants';
import { choiceOf, openWith, requireAdapter } from './webgpu-open';

function onDevice<Result>(scenario: (device: Device, gpu: GPUDevice) => Promise<Result>) {
  return async () => {
    const device = await openWith('register8');
    try {
      return await scenario(device, (tf.backend() as unknown as { device: GPUDevice }).device);
    } finally {
      await device.dispose();
    }
  };
}

/** Counts the calls of a method. */
function countCalls(target: object, method: string) {
  const counter = { calls: 0 };
  const original = target[method];
  target[method] = function (...args) {
    counter.calls += 1;
    return original.apply(this, args);
  };
  return counter;
}

const numbers = async (device: Device, tensor: tf.Tensor) => [...new Float32Array(await device.read(tensor))];
const bytesOf = (...values: number[]) => new Uint8Array(Float32Array.from(values).buffer);
const allocated = () => (tf.memory() as unknown as { numBytesAllocatedInGPU: number }).numBytesAllocatedInGPU;
const failureOf = (work: Promise<unknown>) => work.then(() => 'no failure', String);

function copy(device: Device, source: tf.Tensor, target = device.empty(source.shape), accumulate = false) {
  device.kernels.copy({ source, sourceOffset: 0, target, targetOffset: 0, count: source.size, accumulate });
  return target;
}

function multiply(device: Device, a: tf.Tensor, b: tf.Tensor) {
  const [[m, k], [, n]] = [a.shape, b.shape];
  const c = device.empty([m, n]);
  const [viewA, viewB, viewC] = [a, b, c].map((tensor) => ({ tensor, offset: 0, stride: tensor.shape[1] as number }));
  device.kernels.matmul({ a: viewA, b: viewB, c: viewC, m, n, k });
  return c;
}

export const stockGradient = onDevice(async (device) => {
  const loss = (x) => tf.sum(tf.minimum(tf.exp(tf.reshape(x, [3, 1])), tf.mul(tf.add(tf.ones([3, 1]), 1), 2)));
  const { value, grad } = tf.valueAndGrad(loss)(copy(device, tf.tensor([0, 1, 2])));
  return { backend: tf.getBackend(), value: (await value.data())[0], gradient: await numbers(device, grad) };
});

export const interleaved = onDevice(async (device) => {
  let x = tf.tensor([0, 1]);
  for (let round = 1; round <= 3; round++) {
    x = tf.tidy(() => {
      for (let i = 0; i < 20; i++) x = copy(device, tf.add(x, round));
      const one = tf.tensor([1, 1]);
      for (let i = 0; i < 300; i++) copy(device, one, x, true);
      return x;
    });
  }
  return numbers(device, x);
});

export const writes = onDevice(async (device) => {
  const x = tf.tensor([1, 2, 3]);
  const [ours, stock] = [copy(device, x), tf.neg(x)];
  const firstRead = numbers(device, x);
  await x.data();
  device.write(x, bytesOf(0, 9).subarray(4), 4);
  const [after, data] = [await numbers(device, x), [...(await x.data())]];
  return {
    ours: await numbers(device, ours),
    stock: await numbers(device, stock),
    first: await firstRead,
    after,
    data,
  };
});

export const largeWrite = onDevice(async (device) => {
  const values = Int32Array.from({ length: 5_000_001 }, (_, i) => i);
  const target = tf.fill([values.length + 1], -1, 'int32');
  device.write(target, new Uint8Array(values.buffer, 4), 8);
  const seen = new Int32Array(await device.read(target));
  return { start: [...seen.subarray(0, 3)], wrong: seen.subarray(2).findIndex((value, i) => value !== i + 1) };
});

export const recording = onDevice(async (device, gpu) => {
  const [step, total] = [tf.tensor([1, 2]), tf.tensor([0, 0])];
  const before = tf.memory();
  const recorded = device.record(() => {
    let x = step;
    for (let i = 0; i < 200; i++) {
      const next = copy(device, x);
      if (x !== step) x.dispose();
      x = next;
    }
    copy(device, x, total, true);
  });
  const reserved = tf.memory().numDataBuffers - before.numDataBuffers;
  const unrun = await numbers(device, total);
  device.trim();
  const bystander = tf.fill([2], 7);
  await device.settle();
  const made = ['createBuffer', 'createBindGroup', 'createComputePipeline'].map((method) => countCalls(gpu, method));
  recorded.run();
  device.write(step, bytesOf(10, 20), 0);
  recorded.run();
  const created = made.map(({ calls }) => calls);
  recorded.dispose();
  const seen = {
    reserved,
    unrun,
    created,
    total: await numbers(device, total),
    other: await numbers(device, bystander),
  };
  bystander.dispose();
  return { ...seen, leaked: tf.memory().numTensors - before.numTensors };
});

export const manyWorkgroups = onDevice(async (device) => {
  const count = 70_000;
  const logits = tf.tensor(
    Float32Array.from({ length: count }, (_, i) => i),
    [count, 1],
  );
  const [logprobs, entropies, logSums] = [0, 1, 2].map(() => device.empty([count]));
  const tokens = tf.zeros([count], 'int32');
  device.kernels.tokenScores({ logits, tokens, first: 0, count, temperature: 1, logprobs, entropies, logSums });
  return (await numbers(device, logSums)).findIndex((value, i) => !(Math.abs(value - i) < 0.01));
});

export const longProduct = onDevice(async (device, gpu) => {
  const { dispatcher } = device as unknown as { dispatcher: { costPerSubmission: number } };
  const measured = dispatcher.costPerSubmission;
  const [a, b] = [tf.fill([512, 1024], 1), tf.fill([1024, 1024], 1)];
  await device.settle();
  dispatcher.costPerSubmission = (2 * 512 * 1024 * 1024) / 4;
  const submissions = countCalls(gpu.queue, 'submit');
  const c = multiply(device, a, b);
  device.trim(); // Submits the rest.
  return { measured, submissions: submissions.calls, values: [...new Set(await numbers(device, c))] };
});

export const smallerTensor = onDevice(async (device, gpu) => {
  await numbers(
    device,
    tf.tidy(() => {
      tf.fill([8, 2], 9);
      return tf.fill([1], 0);
    }),
  );
  const made = countCalls(gpu, 'createBuffer');
  const x = tf.tensor([1, 2, 3, 4], [2, 2]);
  const ours = await numbers(device, x);
  const tooLong = await failureOf((async () => device.write(x, bytesOf(1, 2), 12))());
  return { ours, stock: [...(await x.data())], made: made.calls, tooLong };
});

export const batchSizes = onDevice(async (device, gpu) => {
  const heads = { query: 2, keyValue: 1, size: 8 };
  const layer = (rows: number) => {
    const qkv = multiply(device, tf.randomNormal([rows, 16], 0, 1, 'float32', 1), tf.ones([16, 32]));
    const [normed, out, logSums] = [device.empty([rows, 32]), device.empty([rows, 16]), device.empty([rows, 2])];
    device.kernels.rmsNorm({ x: qkv, gain: tf.ones([32]), epsilon: 1e-5, out: normed });
    const subtreeEnd = tf.tensor(new Int32Array(rows).fill(rows));
    device.kernels.attention({ qkv: normed, heads, subtreeEnd, out, logSums });
    return numbers(device, out);
  };
  const first = await layer(100);
  const compiled = countCalls(gpu, 'createComputePipeline');
  for (const rows of [1, 7, 33]) await layer(rows);
  return { first, again: await layer(100), compiled: compiled.calls };
});

export const trimming = onDevice(async (device) => {
  const kept = copy(device, tf.tensor([1, 2]));
  const before = allocated();
  tf.tidy(() => void copy(device, tf.fill([2 ** 18], 1)));
  const pooled = allocated() - before;
  const buffer = tf.tidy(() => device.empty([5]).dataToGPU().buffer as GPUBuffer);
  const destroyed = countCalls(buffer, 'destroy');
  device.trim();
  return { pooled, left: allocated() - before, destroyed: destroyed.calls, kept: await numbers(device, kept) };
});

export const limits = onDevice(async (device, gpu) => ({
  limits: [
    device.maxTensorBytes,
    gpu.limits.maxStorageBuffersPerShaderStage,
    gpu.limits.maxComputeWorkgroupStorageSize,
  ],
  features: [...gpu.features].filter((feature) => feature !== 'core-features-and-limits'),
  buckets: Array.from({ length: 4096 }, (_, i) => device.bucket(i + 1)),
  tooLarge: await failureOf((async () => device.empty([2 ** 15, 2 ** 10 + 1]))()),
}));

async function failures(device: Device) {
  return Promise.all([device.settle(), device.read(tf.tensor([1]))].map(failureOf));
}

export const invalidCommand = onDevice(async (device, gpu) => {
  gpu.queue.writeBuffer(gpu.createBuffer({ size: 4, usage: GPUBufferUsage.COPY_DST }), 0, bytesOf(1, 2));
  return failures(device);
});

export const outOfMemory = onDevice(async (device, gpu) => {
  // 256 GiB, which is refused at once. No tensor is allowed to be so large.
  gpu.createTexture({ size: [8192, 8192, 256], format: 'rgba32float', usage: GPUTextureUsage.COPY_DST });
  return failures(device);
});

export const lostDevice = onDevice(async (device, gpu) => {
  const x = copy(device, tf.tensor([1]));
  gpu.destroy();
  copy(device, x);
  return failures(device);
});

export async function reopening() {
  const found = await requireAdapter();
  const choices = [];
  const sums = [];
  const submissions = countCalls(GPUQueue.prototype, 'submit');
  const submitted = [];
  for (let i = 0; i < 2; i++) {
    submissions.calls = 0;
    const device = await openWebGpu(found, { kernelChoice: choices[0] });
    submitted.push(submissions.calls);
    choices.push(structuredClone(device.kernelChoice));
    sums.push(...(await numbers(device, multiply(device, tf.ones([1, 8]), tf.ones([8, 1])))));
    await device.dispose();
  }
  return { choices, sums, submitted, registered: Boolean(tf.findBackendFactory('webgpu')) };
}

export const openingTwice = onDevice(async (device) => ({
  second: await failureOf(openWith('register4')),
  first: await numbers(device, tf.neg(copy(device, tf.tensor([1])))),
}));

/** Stands in for a faulty driver by changing the shaders on their way to the compiler. */
async function withChangedShaders<Result>(right: string, wrong: string, work: () => Promise<Result>, only = '') {
  const original = GPUDevice.prototype.createShaderModule;
  GPUDevice.prototype.createShaderModule = function ({ code, label = '' }) {
    return original.call(this, { code: label.includes(only) ? code.replaceAll(right, wrong) : code });
  };
  try {
    return await work();
  } finally {
    GPUDevice.prototype.createShaderModule = original;
  }
}

export const wrongNumbers = (right: string, wrong: string, only?: string) =>
  withChangedShaders(right, wrong, () => failureOf(openWith('register4')), only);

/** Opens a run's choice of subgroup kernels on an adapter whose subgroups are in this state. */
export async function subgroupsThatAre(state: 'sound' | 'missing' | 'faulty' | 'refused') {
  const found = await requireAdapter();
  if (state === 'missing') Object.defineProperty(found.adapter, 'features', { value: new Set() });
  const kernelChoice = { ...choiceOf('subgroupLanes'), manyTiles: 'subgroup8' };
  return withChangedShaders(
    '+= subgroupShuffleXor',
    `${{ faulty: '-', refused: '?' }[state] ?? '+'}= subgroupShuffleXor`,
    async () => {
      const device = await openWebGpu(found, { kernelChoice });
      const sums = await numbers(device, multiply(device, tf.ones([1, 8]), tf.ones([8, 1])));
      await device.dispose();
      return { choice: device.kernelChoice, description: device.description, sums };
    },
  );
}

/** Opens a stored choice of `variants`, on a GPU whose shaders have `wrong` in place of `right`. */
export function changedVariants(variants: object, right: string, wrong: string) {
  const kernelChoice = storedChoice({ ...uniformChoice('register4', 1), ...variants });
  return withChangedShaders(right, wrong, async () => {
    const device = await openWebGpu(await requireAdapter(), { kernelChoice });
    await device.dispose();
    return { choice: device.kernelChoice, description: device.description };
  });
}

export async function timing() {
  const [waiting, background] = ['', 'Async'].map((kind) =>
    countCalls(GPUDevice.prototype, `createComputePipeline${kind}`),
  );
  const device = await openWebGpu(await requireAdapter());
  const compiled = { waiting: waiting.calls, background: background.calls };
  const [a, b] = [tf.ones([64, 256]), tf.ones([256, 256])];
  function work() {
    multiply(device, a, b).dispose();
    for (const start = performance.now(); performance.now() < start + 400; );
  }
  await device.watch.time(work, 1);
  const start = performance.now();
  const ms = await device.watch.time(work, 1);
  const hostMs = performance.now() - start;
  await device.dispose();
  return { compiled, ms, hostMs };
}

/** Opens an adapter whose driver offers timestamps and then refuses them. */
export async function refusedTimestamps() {
  const original = GPUDevice.prototype.createQuerySet;
  GPUDevice.prototype.createQuerySet = function () {
    return original.call(this, { type: 'timestamp', count: 2 ** 20 });
  };
  try {
    const device = await openWebGpu(await requireAdapter());
    await device.dispose();
    return { timestamps: device.timestamps, version: device.kernelChoice.version };
  } finally {
    GPUDevice.prototype.createQuerySet = original;
  }
}

/** Opens a run that had tensors of 256 MiB, on an adapter that offers this many, and copies the end of a large one. */
export async function largerTensors(offeredMiB: number) {
  const found = await requireAdapter();
  const limits = { maxStorageBufferBindingSize: offeredMiB * 2 ** 20, maxBufferSize: 2 ** 30 };
  Object.defineProperty(found.adapter, 'limits', { value: limits });
  const device = await openWebGpu(found, { kernelChoice: storedChoice(uniformChoice('register4', 1), 256) });
  const [source, target] = [device.empty([device.maxTensorBytes / 4]), device.empty([1])];
  device.write(source, bytesOf(7), device.maxTensorBytes - 4);
  device.kernels.copy({ source, sourceOffset: source.size - 1, target, targetOffset: 0, count: 1, accumulate: false });
  const last = await numbers(device, target);
  await device.dispose();
  const { maxTensorBytes, kernelChoice, description } = device;
  return { mib: [maxTensorBytes / 2 ** 20, kernelChoice.tensorMiB], last, warned: /smaller buffers/.test(description) };
}

/** No contest would choose this variant for every class. */
export async function cachedChoice() {
  const found = { ...(await requireAdapter()), software: false };
  const choiceCache = jsonEntries(opfsCache());
  const cached = storedChoice(uniformChoice('register8', 1));
  await rememberChoice(found, cached, choiceCache);
  const device = await openWebGpu(found, { choiceCache });
  await device.dispose();
  return { cached, used: device.kernelChoice };
}

export const unknownChoice = () => failureOf(openWith('tensor-cores'));

export async function withoutAdapter() {
  return [await findAdapter(undefined), await findAdapter({ requestAdapter: async () => null } as GPU)];
}
