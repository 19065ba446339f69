/** The `webgpu` device. */
import * as tf from '@tensorflow/tfjs';
import type { JsonObject } from '../../core/json';
import type { Device, JsonCache, Recording } from '../device';
import type { Kernels } from '../kernels';
import {
  DEFAULT_TENSOR_MIB,
  type FoundAdapter,
  MOST_TENSOR_MIB,
  requestDevice,
  SUBGROUPS,
  TIMESTAMPS,
} from './adapter';
import { SharedBackend } from './backend';
import { type KernelChoice, needsSubgroups, parseChoice, tensorMiBOf, variantsOf, withoutSubgroups } from './choice';
import { recallChoice, rememberChoice } from './choice-cache';
import { chooseByTiming, measurePace } from './contests';
import { Dispatcher } from './dispatcher';
import { Failures } from './failures';
import { createKernels, type KernelVariants, PLAIN_VARIANTS } from './kernels';
import { firstWrongAnswer, wrongAnswerOf } from './known-answers';
import { type Stopwatch, stopwatch } from './stopwatch';
import { Submissions } from './submissions';
import { timestampWatch } from './timestamps';

/** Until the adapter has been timed: about 0.1 s on a weak integrated GPU, and 0.5 s in software. */
const FIRST_COST_PER_SUBMISSION = { hardware: 1e10, software: 1e9 };

/** A run's own choice, or else one from an earlier timing of the adapter. With neither, the variants are timed. */
interface KnownChoice {
  stored?: KernelChoice;
  cached?: KernelChoice;
}

export class WebGpuDevice implements Device {
  readonly name = 'webgpu';
  description: string;
  readonly maxTensorBytes: number;
  readonly memoryBytes = 4 * 2 ** 30;
  readonly decodeSteps = 8;
  // These are set by `start`.
  widePasses!: boolean;
  /** By the GPU's own clock, if the device was opened for timing and has one. */
  watch!: Stopwatch;
  kernels!: Kernels;
  kernelChoice!: KernelChoice;

  private readonly failures: Failures;
  private readonly backend: SharedBackend;
  readonly dispatcher: Dispatcher;
  /** Reading it waits for the queue and fails on a lost device, where `onSubmittedWorkDone` would succeed. */
  private readonly fence: GPUBuffer;

  constructor(
    private readonly gpu: GPUDevice,
    private readonly found: FoundAdapter,
  ) {
    this.description = found.description;
    this.maxTensorBytes = gpu.limits.maxStorageBufferBindingSize;
    this.failures = new Failures(gpu);
    this.backend = new SharedBackend(gpu, found.adapter.info, new Submissions(gpu));
    this.dispatcher = new Dispatcher(this.backend, FIRST_COST_PER_SUBMISSION[found.software ? 'software' : 'hardware']);
    this.fence = gpu.createBuffer({ size: 4, usage: GPUBufferUsage.COPY_SRC });
  }

  async start({ stored, cached }: KnownChoice): Promise<void> {
    await this.backend.activate();
    const { subgroups } = this;
    const track = {
      launcher: this.dispatcher,
      watch: stopwatch(() => this.settle()),
      software: this.found.software,
      subgroups,
    };
    const read = (buffer: GPUBuffer): Promise<ArrayBuffer> => this.failures.guard(this.backend.getBufferData(buffer));
    this.watch = this.timestamps ? timestampWatch(this.backend, read) : track.watch;
    const tensorMiB = this.maxTensorBytes / 2 ** 20;
    this.kernelChoice = stored ?? cached ?? (await chooseByTiming({ ...track, watch: this.watch }, tensorMiB));
    this.widePasses = this.kernelChoice.version > 1;
    if (this.kernelChoice.version === 2 && this.kernelChoice.tensorMiB > tensorMiB) {
      this.kernelChoice = { ...this.kernelChoice, tensorMiB };
      if (stored) this.description += ', with smaller buffers than this run had, so sums may now round differently';
    }
    if (needsSubgroups(this.kernelChoice) && !(subgroups && (await this.wrongAnswer()) === undefined)) {
      this.kernelChoice = withoutSubgroups(this.kernelChoice);
      if (stored)
        this.description += ", without the subgroups that this run's kernels used, so sums may now round differently";
    }
    const wrong = (await this.wrongAnswer()) ?? (await this.replaceWrongVariants(stored !== undefined));
    if (wrong) {
      throw new Error(
        `The GPU computes wrong numbers: on ${this.found.description}, ${wrong}. Choose the simd backend, or update the graphics driver.`,
      );
    }
    this.dispatcher.costPerSubmission = await measurePace(track, this.kernelChoice);
    this.trim();
  }

  get subgroups(): boolean {
    return this.gpu.features.has(SUBGROUPS);
  }

  get timestamps(): boolean {
    return this.gpu.features.has(TIMESTAMPS);
  }

  /** Builds the kernels of the present choice, and tries them. */
  private wrongAnswer(): Promise<string | undefined> {
    const variants = variantsOf(this.kernelChoice);
    this.kernels = createKernels(this.dispatcher, variants);
    return firstWrongAnswer(this, this.dispatcher, variants);
  }

  /** Tries each variant that is not the plain one, which replaces it if it fails. Says what is wrong even then. */
  private async replaceWrongVariants(isStored: boolean): Promise<string | undefined> {
    for (const kernel of Object.keys(PLAIN_VARIANTS) as (keyof KernelVariants)[]) {
      const [chosen, plain] = [variantsOf(this.kernelChoice)[kernel], PLAIN_VARIANTS[kernel]];
      if (chosen === plain || !(await wrongAnswerOf(kernel, this, this.dispatcher))) continue;
      this.kernelChoice = { ...this.kernelChoice, [kernel]: plain };
      this.kernels = createKernels(this.dispatcher, variantsOf(this.kernelChoice));
      const wrong = await wrongAnswerOf(kernel, this, this.dispatcher);
      if (wrong) return wrong;
      if (isStored)
        this.description += `, without the ${chosen} ${kernel} that this run used, so sums may now round differently`;
    }
    return undefined;
  }

  /** Powers of two up to 16, then two sizes to each doubling, and four from 256 on. */
  bucket(rows: number): number {
    let power = 1;
    while (power < rows) power *= 2;
    const step = power <= 16 ? power : power / (power <= 256 ? 4 : 8);
    return Math.ceil(rows / step) * step;
  }

  empty(shape: readonly number[], dtype: 'float32' | 'int32' = 'float32', lasting = false): tf.Tensor {
    const bytes = 4 * tf.util.sizeFromShape([...shape]);
    if (bytes > this.maxTensorBytes) {
      throw new Error(
        `A tensor of shape [${shape.join(', ')}] takes ${bytes} bytes, and the GPU allows ${this.maxTensorBytes} ` +
          'for one. Use a smaller model or batch.',
      );
    }
    return this.dispatcher.empty(shape, dtype, lasting);
  }

  write(target: tf.Tensor, bytes: Uint8Array, byteOffset: number): void {
    // The GPU would not notice, since a buffer may be larger than its tensor.
    if (byteOffset + bytes.length > 4 * target.size) throw new RangeError('A write goes past the end of its tensor.');
    this.backend.writeInOrder(this.backend.bufferToChange(target), byteOffset, bytes);
  }

  async read(source: tf.Tensor): Promise<ArrayBuffer> {
    return this.failures.guard(this.backend.getBufferData(this.backend.bufferOf(source)));
  }

  record(work: () => void): Recording {
    return this.dispatcher.record(work);
  }

  async settle(): Promise<void> {
    await this.failures.guard(this.backend.getBufferData(this.fence));
  }

  trim(): void {
    this.backend.pool.trim();
  }

  async dispose(): Promise<void> {
    this.backend.deactivate();
    this.gpu.destroy();
    await this.gpu.lost;
  }
}

async function open(found: FoundAdapter, known: KnownChoice, allowsFeatures = true): Promise<WebGpuDevice> {
  const choice = known.stored ?? known.cached;
  const wantsSubgroups = choice ? needsSubgroups(choice) : !found.software;
  const features = allowsFeatures ? [...(wantsSubgroups ? [SUBGROUPS] : []), ...(choice ? [] : [TIMESTAMPS])] : [];
  // Software adapters stay at the default, so that tests on them hold for the weakest GPU.
  const tensorMiB = choice ? tensorMiBOf(choice) : found.software ? DEFAULT_TENSOR_MIB : MOST_TENSOR_MIB;
  const gpu = await requestDevice(found.adapter, features, tensorMiB);
  const device = new WebGpuDevice(gpu, found);
  try {
    await device.start(known);
    return device;
  } catch (error) {
    await device.dispose();
    // A new driver may have broken what the old one chose.
    if (known.cached) return open(found, {});
    // An optional feature that does not work fails its device for good.
    if (features.some((feature) => gpu.features.has(feature))) return open(found, known, false);
    throw error;
  }
}

/** Makes `webgpu` the active backend of tfjs. With a `kernelChoice` from an earlier device, no variants are compared. */
export async function openWebGpu(
  found: FoundAdapter,
  { kernelChoice, choiceCache }: { kernelChoice?: JsonObject; choiceCache?: JsonCache } = {},
): Promise<WebGpuDevice> {
  if (kernelChoice) return open(found, { stored: parseChoice(kernelChoice) });
  const cached = await recallChoice(found, choiceCache);
  const device = await open(found, { cached });
  if (device.kernelChoice !== cached) await rememberChoice(found, device.kernelChoice, choiceCache);
  return device;
}
