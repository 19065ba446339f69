/** tfjs's CPU backend with its tensors in WebAssembly memory, so that stock kernels and ours can share them. */
import * as tf from '@tensorflow/tfjs';
import { MathBackendCPU } from '@tensorflow/tfjs-backend-cpu';
import type { Heap } from './heap';

type Values = Parameters<MathBackendCPU['write']>[0];
type DataId = tf.TensorInfo['dataId'];

const NOTHING = new Float32Array();

export class SimdBackend extends MathBackendCPU {
  private readonly addresses = new WeakMap<DataId, number>();

  constructor(private readonly heap: Heap) {
    super();
  }

  empty(shape: readonly number[], dtype: 'float32' | 'int32'): tf.TensorInfo {
    const info = { dataId: {}, shape: shape.slice(), dtype };
    this.move(info.dataId, NOTHING, info.shape, dtype, 1);
    this.place(info.dataId, tf.util.sizeFromShape(info.shape));
    return info;
  }

  /** Where a tensor lies in the heap. One that a stock kernel made moves there on first use. */
  address({ dataId }: tf.TensorInfo): number {
    const known = this.addresses.get(dataId);
    if (known !== undefined) return known;
    const values = this.data.get(dataId).values as Float32Array;
    const placed = this.place(dataId, values.length);
    placed.set(values);
    return placed.byteOffset;
  }

  override write(values: Values, shape: number[], dtype: tf.DataType): DataId {
    const dataId = {};
    this.move(dataId, this.detach(values), shape, dtype, 1);
    return dataId;
  }

  override readSync(dataId: DataId): Values {
    return this.detach(super.readSync(dataId));
  }

  override disposeData(dataId: DataId, force = false): boolean {
    const gone = super.disposeData(dataId, force);
    const address = this.addresses.get(dataId);
    if (gone && address !== undefined) {
      this.addresses.delete(dataId);
      this.heap.free(address);
    }
    return gone;
  }

  private place(dataId: DataId, length: number): Float32Array | Int32Array {
    const entry = this.data.get(dataId);
    const address = this.heap.allocate(4 * length);
    const { buffer } = this.heap.memory;
    const view =
      entry.dtype === 'float32' ? new Float32Array(buffer, address, length) : new Int32Array(buffer, address, length);
    entry.values = view;
    this.addresses.set(dataId, address);
    return view;
  }

  /** A view of the heap must not outlive its tensor, yet stock kernels such as `slice` hand views on. */
  private detach(values: Values): Values {
    const inHeap = ArrayBuffer.isView(values) && !(values.buffer instanceof ArrayBuffer);
    return inHeap ? values.slice() : values;
  }
}
