/** A tfjs backend with our kernels on it. `reference` has no device: its ops are stock tfjs. */
import type { Tensor } from '@tensorflow/tfjs';
import type { JsonObject } from '../core/json';
import type { Kernels } from './kernels';

/** Work that can be run many times over tensors that are changed in place. */
export interface Recording {
  run(): void;
  dispose(): void;
}

/** Where a device may keep what it has learnt about this machine. */
export interface JsonCache {
  /** `undefined` if the entry is absent or damaged. */
  read(key: readonly string[]): Promise<unknown>;
  write(key: readonly string[], value: unknown): Promise<void>;
}

export interface Device {
  readonly name: 'simd' | 'webgpu';
  /** For people: the adapter, or the threads. */
  readonly description: string;
  readonly kernels: Kernels;
  /** The kernel variants in use, where timing chose them. */
  readonly kernelChoice?: JsonObject;
  readonly maxTensorBytes: number;
  /** What may be planned for when the user does not say. */
  readonly memoryBytes: number;
  /** Decoding steps to run between two readbacks. */
  readonly decodeSteps: number;
  /** Prefill and decoding take as many rows as memory allows. That changes sums, so it goes with the `kernelChoice`. */
  readonly widePasses?: boolean;
  /** The size, `rows` or more, to pad a batch to so that buffers and recordings are used again. */
  bucket(rows: number): number;
  /** A tensor of undefined content, tracked by `tf.tidy` like any other. A `lasting` one is held beyond a pass. */
  empty(shape: readonly number[], dtype?: 'float32' | 'int32', lasting?: boolean): Tensor;
  /** Changes a tensor in place, after all work asked for so far. Offset and length are multiples of 4 bytes. */
  write(target: Tensor, bytes: Uint8Array, byteOffset: number): void;
  /** A copy of what the tensor holds now. Unlike `tensor.data()`, it sees writes in place. */
  read(source: Tensor): Promise<ArrayBuffer>;
  /**
   * Nothing runs until `run()`, and each `run()` has the effect of calling `work`. That uses only `empty` and
   * `kernels`, on tensors that it makes itself or that outlive the recording.
   */
  record(work: () => void): Recording;
  /** Waits for all work asked for so far, and throws if any of it failed or the device was lost. So does `read`. */
  settle(): Promise<void>;
  /** Gives pooled memory that no tensor uses back to the system. */
  trim(): void;
  /** Removes the backend from tfjs. */
  dispose(): Promise<void>;
}
