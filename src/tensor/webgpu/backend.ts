/**
 * tfjs's WebGPU backend on our own device. All contact with its private members is here, and holds for the version
 * that package.json pins. Our dispatches go into its command encoder, which keeps them in order with its own.
 */
import * as tf from '@tensorflow/tfjs';
import { WebGPUBackend } from '@tensorflow/tfjs-backend-webgpu';
import { BufferPool, type Use } from './pool';
import type { Submissions } from './submissions';

const NAME = 'webgpu';
/** The browser copies each write into staging memory, which it uses again only between submissions. */
const UPLOAD_PIECE_BYTES = 8 * 2 ** 20;

interface PrivateBackend {
  commandEncoder: GPUCommandEncoder | null;
  computePassEncoder: GPUComputePassEncoder | null;
}

type DataId = tf.TensorInfo['dataId'];
type Values = ReturnType<WebGPUBackend['readSync']>;

let active: SharedBackend | undefined;

export class SharedBackend extends WebGPUBackend {
  /** Runs before every submission, ours or tfjs's. */
  beforeSubmit: (() => void) | undefined;
  /** Asked at the start of each pass of ours. */
  describePass: (() => GPUComputePassDescriptor) | undefined;
  readonly pool = new BufferPool(this.device, () => this.flush());
  override bufferManager = this.pool as unknown as WebGPUBackend['bufferManager'];

  constructor(
    gpu: GPUDevice,
    info: GPUAdapterInfo,
    private readonly submissions: Submissions,
  ) {
    super(gpu, info);
  }

  async activate(): Promise<void> {
    if (active) throw new Error('A WebGPU device is open already. Dispose of it before opening another.');
    active = this;
    // Importing the package registers a backend that would ask for a device of its own.
    if (tf.findBackendFactory(NAME)) tf.removeBackend(NAME);
    tf.env().set('WEBGPU_CPU_FORWARD', false);
    tf.registerBackend(NAME, () => this);
    await tf.setBackend(NAME);
  }

  deactivate(): void {
    if (active !== this) return;
    active = undefined;
    tf.removeBackend(NAME);
  }

  override submitQueue(): void {
    this.beforeSubmit?.();
    super.submitQueue();
  }

  /** Submits whatever has been encoded. */
  flush(): void {
    if (!(this as unknown as PrivateBackend).commandEncoder) return;
    this.endComputePassEncoder();
    this.submitQueue();
  }

  /** Good until the next call to this backend. */
  computePass(): GPUComputePassEncoder {
    this.ensureCommandEncoderReady();
    const inner = this as unknown as PrivateBackend;
    inner.computePassEncoder ??= (inner.commandEncoder as GPUCommandEncoder).beginComputePass(this.describePass?.());
    return inner.computePassEncoder;
  }

  empty(shape: readonly number[], dtype: tf.DataType, lasting: boolean): tf.Tensor {
    const info = this.makeTensorInfo([...shape], dtype);
    this.place(info.dataId, lasting);
    return tf.engine().makeTensorFromTensorInfo(info, this);
  }

  /** tfjs's own makes a staging buffer for each upload. */
  override uploadToGPU(dataId: DataId): void {
    const entry = this.tensorMap.get(dataId);
    if (entry.resource) return;
    const buffer = this.place(dataId, false);
    if (!entry.values) return;
    const values = entry.values as Float32Array;
    const words = entry.dtype === 'float32' ? new Float32Array(values) : new Int32Array(values);
    this.writeInOrder(buffer, 0, new Uint8Array(words.buffer));
    (entry as { values: unknown }).values = null;
  }

  writeInOrder(buffer: GPUBuffer, byteOffset: number, bytes: Uint8Array): void {
    this.flush(); // A write would overtake commands that are not yet submitted.
    for (let done = 0; done < bytes.length; done += UPLOAD_PIECE_BYTES) {
      const size = Math.min(UPLOAD_PIECE_BYTES, bytes.length - done);
      this.queue.writeBuffer(buffer, byteOffset + done, bytes.buffer, bytes.byteOffset + done, size);
      if (size >= UPLOAD_PIECE_BYTES / 8) this.queue.submit([]);
    }
  }

  /** tfjs's own would give the whole buffer, which may be larger than its tensor. */
  override async getBufferData(buffer: GPUBuffer): Promise<ArrayBuffer> {
    const bytes = this.pool.bytesIn(buffer);
    const staging = this.pool.take(bytes, GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ, 'vector');
    this.ensureCommandEncoderReady();
    this.endComputePassEncoder();
    (this as unknown as PrivateBackend).commandEncoder?.copyBufferToBuffer(buffer, 0, staging, 0, bytes);
    this.submitQueue();
    await staging.mapAsync(GPUMapMode.READ, 0, bytes);
    const values = staging.getMappedRange(0, bytes).slice(0);
    staging.unmap();
    this.pool.releaseBuffer(staging);
    return values;
  }

  /** Likewise. */
  override readSync(dataId: DataId): Values {
    const entry = this.tensorMap.get(dataId);
    if (entry.values || !entry.resource) return super.readSync(dataId);
    const whole = this.submissions.unbounded(() => super.readSync(dataId));
    entry.values = whole.slice(0, this.pool.bytesIn(entry.resource as GPUBuffer) / 4);
    return entry.values;
  }

  /** Uploads a tensor that is still on the host. */
  bufferOf(tensor: tf.Tensor): GPUBuffer {
    if (tensor.isDisposed) throw new Error('A tensor was used after it was disposed.');
    this.uploadToGPU(tensor.dataId);
    return this.tensorMap.get(tensor.dataId).resource as GPUBuffer;
  }

  /** Also drops the copy that `tensor.data()` keeps, which is about to go stale. */
  bufferToChange(tensor: tf.Tensor): GPUBuffer {
    const buffer = this.bufferOf(tensor);
    (this.tensorMap.get(tensor.dataId) as { values: unknown }).values = null;
    return buffer;
  }

  private place(dataId: DataId, lasting: boolean): GPUBuffer {
    const entry = this.tensorMap.get(dataId);
    const { shape } = entry;
    const bytes = 4 * tf.util.sizeFromShape(shape);
    // Stock ops make single rows of any length, which must not each become a kind.
    const passing: Use = shape.length > 1 && shape[0] > 1 ? { rowBytes: bytes / shape[0] } : 'vector';
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    entry.resource = this.pool.take(bytes, usage, lasting ? 'lasting' : passing);
    return entry.resource;
  }
}
