/** The `webgpu` device. */
import * as tf from '@tensorflow/tfjs';
import type { JsonObject } from '../../core/json';
import type { Device, Recording } from '../device';
import type { Kernels } from '../kernels';
import { type FoundAdapter, requestDevice, SUBGROUPS } from './adapter';
import { SharedBackend } from './backend';
import { type KernelChoice, needsSubgroups, parseChoice, withoutSubgroups } from './choice';
import { chooseByTiming, measurePace } from './contests';
import { Dispatcher } from './dispatcher';
import { Failures } from './failures';
import { createKernels } from './kernels';
import { firstWrongAnswer } from './known-answers';
import { stopwatch } from './stopwatch';
import { Submissions } from './submissions';

/** Until the adapter has been timed: about 0.1 s on a weak integrated GPU, and 0.5 s in software. */
const FIRST_COST_PER_SUBMISSION = { hardware: 1e10, software: 1e9 };

class WebGpuDevice implements Device {
  readonly name = 'webgpu';
  description: string;
  readonly maxTensorBytes: number;
  readonly memoryBytes = 4 * 2 ** 30;
  readonly decodeSteps = 8;
  // Both are set by `start`.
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

  async start(stored: KernelChoice | undefined): Promise<void> {
    await this.backend.activate();
    const subgroups = this.gpu.features.has(SUBGROUPS);
    const track = {
      launcher: this.dispatcher,
      watch: stopwatch(() => this.settle()),
      software: this.found.software,
      subgroups,
    };
    this.kernelChoice = stored ?? (await chooseByTiming(track));
    if (needsSubgroups(this.kernelChoice) && !(subgroups && (await this.wrongAnswer()) === undefined)) {
      this.kernelChoice = withoutSubgroups(this.kernelChoice);
      if (stored)
        this.description += ", without the subgroups that this run's kernels used, so sums may now round differently";
    }
    const wrong = await this.wrongAnswer();
    if (wrong) {
      throw new Error(
        `The GPU computes wrong numbers: on ${this.found.description}, ${wrong}. Choose the simd backend, or update the graphics driver.`,
      );
    }
    this.dispatcher.costPerSubmission = await measurePace(track, this.kernelChoice);
    this.trim();
  }

  /** Builds the kernels of the present choice, and tries them. */
  private wrongAnswer(): Promise<string | undefined> {
    this.kernels = createKernels(this.dispatcher, this.kernelChoice);
    return firstWrongAnswer(this, this.dispatcher, this.kernelChoice);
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

/** Makes `webgpu` the active backend of tfjs. With a `kernelChoice` from an earlier device, no variants are compared. */
export async function openWebGpu(found: FoundAdapter, options: { kernelChoice?: JsonObject } = {}): Promise<Device> {
  const choice = options.kernelChoice && parseChoice(options.kernelChoice);
  async function open(wantsSubgroups: boolean): Promise<Device> {
    const gpu = await requestDevice(found.adapter, wantsSubgroups);
    const device = new WebGpuDevice(gpu, found);
    try {
      await device.start(choice);
      return device;
    } catch (error) {
      await device.dispose();
      // A shader that does not compile fails its device for good.
      if (gpu.features.has(SUBGROUPS) && wantsSubgroups) return open(false);
      throw error;
    }
  }
  return open(choice ? needsSubgroups(choice) : !found.software);
}
