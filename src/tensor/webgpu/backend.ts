/**
 * tfjs's WebGPU backend on our own device. All contact with its private members is here, and holds for the version
 * that package.json pins. Our dispatches go into its command encoder, which keeps them in order with its own.
 */
import * as tf from '@tensorflow/tfjs';
import { WebGPUBackend } from '@tensorflow/tfjs-backend-webgpu';

const NAME = 'webgpu';

interface PrivateBackend {
  commandEncoder: GPUCommandEncoder | null;
  computePassEncoder: GPUComputePassEncoder | null;
}

interface PrivatePool {
  freeBuffers: Map<string, GPUBuffer[]>;
  numFreeBuffers: number;
  numBytesAllocated: number;
}

let active: SharedBackend | undefined;

export class SharedBackend extends WebGPUBackend {
  /** Runs before every submission, ours or tfjs's. */
  beforeSubmit: (() => void) | undefined;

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
    inner.computePassEncoder ??= (inner.commandEncoder as GPUCommandEncoder).beginComputePass();
    return inner.computePassEncoder;
  }

  empty(shape: readonly number[], dtype: tf.DataType): tf.Tensor {
    const info = this.makeTensorInfo([...shape], dtype);
    this.uploadToGPU(info.dataId);
    return tf.engine().makeTensorFromTensorInfo(info, this);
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

  /** tfjs keeps every released buffer for ever, in lists by size that it expects to find again. */
  destroyFreeBuffers(): void {
    this.flush();
    const pool = this.bufferManager as unknown as PrivatePool;
    for (const list of pool.freeBuffers.values()) {
      for (const buffer of list.splice(0)) {
        pool.numBytesAllocated -= buffer.size;
        buffer.destroy();
      }
    }
    pool.numFreeBuffers = 0;
  }
}
