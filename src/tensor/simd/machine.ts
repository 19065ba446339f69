/** What the kernels' launchers need: addresses, temporary memory, and threads to run tasks on. */
import type { Tensor, TensorInfo } from '@tensorflow/tfjs';
import type { Format } from '../kernels';
import type { SimdBackend } from './backend';
import type { Board } from './board';
import type { Heap } from './heap';

/** As the kernels number them. */
export const FORMATS: Record<Format, number> = { f32: 0, bf16: 1, f16: 2, int8: 3, int4: 4, rounded: 5 };

export interface Machine {
  threads: number;
  /** The engine joins pairs of 128-bit operations into 256-bit ones, so its registers hold twice as many sums. */
  wideVectors: boolean;
  /** Bytes are multiplied fastest into sums of 16 bits, as on x86 without VNNI. */
  narrowSums: boolean;
  address(tensor: TensorInfo): number;
  integers(tensor: Tensor): Int32Array;
  bytes(address: number, length: number): Uint8Array;
  withTemporary(bytes: number, use: (address: number) => void): void;
  run(kernel: string, tasks: number, args: readonly number[], scratchBytes?: number): void;
}

export function createMachine(
  heap: Heap,
  backend: SimdBackend,
  board: Board,
  threads: number,
  traits: Pick<Machine, 'wideVectors' | 'narrowSums'>,
): Machine {
  let scratchBytes = 0;
  let scratch = heap.allocate(0);
  return {
    threads,
    ...traits,
    address: (tensor) => backend.address(tensor),
    integers: (tensor) => {
      const address = backend.address(tensor);
      return new Int32Array(heap.memory.buffer, address, tensor.size);
    },
    bytes: (address, length) => heap.bytes(address, length),
    withTemporary(bytes, use) {
      const address = heap.allocate(bytes);
      try {
        use(address);
      } finally {
        heap.free(address);
      }
    },
    run(kernel, tasks, args, neededScratch = 0) {
      if (neededScratch > scratchBytes) {
        const bytes = 2 ** Math.ceil(Math.log2(neededScratch));
        const larger = heap.allocate(threads * bytes);
        heap.free(scratch);
        [scratch, scratchBytes] = [larger, bytes];
      }
      board.run(kernel, tasks, scratch, scratchBytes, args);
    },
  };
}
