/** Opens one of the three backends. tfjs has one active backend at a time, and so do we. */
import * as tf from '@tensorflow/tfjs';
import type { RunConfig } from '../core/config';
import { InputError, messageOf } from '../core/errors';
import type { JsonObject } from '../core/json';
import type { Device, JsonCache } from './device';
import { openSimd, type SimdOptions } from './simd';

/** What the model needs of a backend beside the ops. */
export interface Backend extends Omit<Device, 'name' | 'kernels' | 'empty' | 'write'> {
  readonly name: Device['name'] | 'reference';
  /** It is on a phone or a tablet, where a tab may use little memory. */
  readonly handheld?: boolean;
  /** Lets messages and signals in, as `settle` does, without asking the device anything. */
  pause(): Promise<void>;
}

export interface BackendOptions extends SimdOptions {
  /** Called only if WebGPU might be used. */
  gpu?: () => Promise<GPU | undefined>;
  kernelChoice?: JsonObject;
  /** Spares the timing of a GPU that has been timed before. */
  choiceCache?: JsonCache;
}

let active: Device | undefined;

/** The device that ops run on; none on `reference`. */
export function activeDevice(): Device | undefined {
  return active;
}

/** Lets messages and signals in between long stretches of work. Timers would be throttled in a hidden tab. */
function nextTask(): Promise<void> {
  if (typeof setImmediate === 'function') return new Promise((resolve) => setImmediate(resolve));
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = (): void => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

function activate(device: Device, note?: string): Backend {
  active = device;
  return {
    name: device.name,
    description: note ? `${device.description} (${note})` : device.description,
    kernelChoice: device.kernelChoice,
    maxTensorBytes: device.maxTensorBytes,
    memoryBytes: device.memoryBytes,
    decodeSteps: device.decodeSteps,
    widePasses: device.widePasses,
    bucket: (rows) => device.bucket(rows),
    read: (source) => device.read(source),
    record: (work) => device.record(work),
    settle: () => device.settle().then(nextTask),
    pause: nextTask,
    trim: () => device.trim(),
    dispose: () => {
      active = undefined;
      return device.dispose();
    },
  };
}

async function openReference(): Promise<Backend> {
  await tf.setBackend('cpu');
  return {
    name: 'reference',
    description: 'stock tfjs ops in JavaScript',
    maxTensorBytes: 2 ** 30,
    memoryBytes: 3840 * 2 ** 20,
    decodeSteps: 1,
    bucket: (rows) => rows,
    read: async (source) => (await source.data()).slice().buffer,
    record: (work) => ({ run: () => tf.tidy(work), dispose: () => {} }),
    settle: nextTask,
    pause: nextTask,
    trim: () => {},
    dispose: async () => {},
  };
}

/** The device, or why there is none. */
async function tryWebGpu(
  { gpu: findGpu, kernelChoice, choiceCache }: BackendOptions,
  takesSoftware: boolean,
): Promise<Device | string> {
  const gpu = await findGpu?.();
  const webgpu = gpu && (await import('./webgpu'));
  const found = await webgpu?.findAdapter(gpu);
  if (!webgpu || !found) return 'no WebGPU adapter was found';
  if (found.software && !takesSoftware) return 'the only WebGPU adapter is software';
  return webgpu.openWebGpu(found, { kernelChoice, choiceCache });
}

/** Keeps the error's first sentence, which is its cause. The rest is advice to choose `simd`. */
function whyNotOpened(error: unknown): string {
  return `WebGPU failed to start: ${messageOf(error).split(/\.(?: [A-Z]|$)/)[0]}`;
}

/** `auto` takes a hardware GPU that works, else `simd`, and says why. A backend asked for by name never falls back. */
export async function openBackend(name: RunConfig['backend'], options: BackendOptions = {}): Promise<Backend> {
  if (active) throw new Error(`The ${active.name} backend is still open; dispose of it first`);
  // This only silences tfjs's advice to install its native Node binding.
  tf.env().set('PROD', true);
  if (name === 'reference') return openReference();
  if (name === 'simd') return activate(await openSimd(options));
  const opened = await (name === 'auto' ? tryWebGpu(options, false).catch(whyNotOpened) : tryWebGpu(options, true));
  if (typeof opened !== 'string') return activate(opened);
  if (name === 'webgpu') {
    throw new InputError('The webgpu backend was asked for, but there is no WebGPU adapter here. Choose simd or auto.');
  }
  return activate(await openSimd(options), opened);
}
