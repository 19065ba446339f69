/** The `simd` backend: WebAssembly SIMD on as many threads as the host can start. */
import * as tf from '@tensorflow/tfjs';
import type { Device } from '../device';
import { SimdBackend } from './backend';
import { Board, type ThreadSetup } from './board';
import { plain, relaxed } from './generated/binaries';
import { Heap } from './heap';
import { addInto, integerKernels, simdKernels } from './kernels';
import { createMachine, type Machine } from './machine';

export interface SimdOptions {
  threads?: number;
  /** Starts a thread that calls `new Board(setup).serve()`. Without it there is one thread. */
  spawn?: (setup: ThreadSetup) => void;
  /** The engine's revectorizer is on. This changes the speed and never a result. */
  revectorizes?: boolean;
}

/** Room for the host's own needs and for gaps between tensors. */
const RESERVED_BYTES = 256 * 2 ** 20;

const decode = (base64: string): Uint8Array<ArrayBuffer> => Uint8Array.from(atob(base64), (c) => c.charCodeAt(0));

async function compile(
  memory: WebAssembly.Memory,
): Promise<{ module: WebAssembly.Module; fused: boolean; roundsOnce: boolean; narrowSums: boolean }> {
  if (WebAssembly.validate(decode(relaxed))) {
    const { module, instance } = await WebAssembly.instantiate(decode(relaxed), { env: { memory } });
    const probe = instance.exports.probe as (a: number, b: number, c: number) => number;
    // A processor without the instruction rounds the product first, which loses the 2⁻²⁴ of this one.
    const roundsOnce = probe(1 + 2 ** -12, 1 + 2 ** -12, -1) === 2 ** -11 + 2 ** -24;
    const sumOfFour = instance.exports.probeSums as (a: number, b: number) => number;
    // Where the first saturates, a sum of 32 bits is made from two of 16, and it is faster to put that off. The second is
    // wrong under Node 20, whose baseline compiler adds the products twice.
    const narrowSums = sumOfFour(-128, 255) === -(2 ** 16) || sumOfFour(3, 5) !== 60;
    if (probe(2, 3, 5) === 11) return { module, fused: true, roundsOnce, narrowSums };
  }
  return { module: await WebAssembly.compile(decode(plain)), fused: false, roundsOnce: false, narrowSums: false };
}

/** Stock ops run on the CPU backend's kernels, except the addition with which the tape joins gradients. */
function registerStockKernels(backend: SimdBackend, machine: Machine): void {
  for (const stock of tf.getKernelsForBackend('cpu')) {
    const add: tf.KernelFunc = (call) => {
      const { a, b } = call.inputs as tf.BinaryInputs;
      if (a?.dtype !== 'float32' || b?.dtype !== 'float32' || !tf.util.arraysEqual(a.shape, b.shape)) {
        return stock.kernelFunc(call);
      }
      const out = backend.empty(a.shape, 'float32');
      addInto(machine, tf.util.sizeFromShape(a.shape), backend.address(a), backend.address(b), backend.address(out));
      return out;
    };
    tf.registerKernel({
      ...stock,
      backendName: 'simd',
      kernelFunc: stock.kernelName === tf.Add ? add : stock.kernelFunc,
    });
  }
}

export async function openSimd({
  threads: wanted = 1,
  spawn,
  revectorizes = false,
}: SimdOptions = {}): Promise<Device> {
  const threads = spawn ? wanted : 1;
  const heap = new Heap();
  const { module, fused, roundsOnce, narrowSums } = await compile(heap.memory);
  const board = new Board({ module, memory: heap.memory, index: 0 });
  for (let index = 1; index < threads; index++) spawn?.({ module, memory: heap.memory, index });
  const backend = new SimdBackend(heap);
  // The revectorizer needs AVX2, which nearly all x64 processors with a fused multiply-add have.
  const machine = createMachine(heap, backend, board, threads, { wideVectors: revectorizes && roundsOnce, narrowSums });
  if (!tf.registerBackend('simd', () => backend)) throw new Error('The simd backend is already open');
  registerStockKernels(backend, machine);
  await tf.setBackend('simd');
  const empty: Device['empty'] = (shape, dtype = 'float32') =>
    tf.engine().makeTensorFromTensorInfo(backend.empty(shape, dtype));
  return {
    name: 'simd',
    description: `WebAssembly ${fused ? 'relaxed ' : ''}SIMD on ${threads} ${threads === 1 ? 'thread' : 'threads'}`,
    kernels: simdKernels(machine),
    integer: integerKernels(machine, empty),
    maxTensorBytes: 2 ** 30,
    memoryBytes: heap.limit - Math.min(RESERVED_BYTES, heap.limit / 8),
    decodeSteps: 1,
    bucket: (rows) => rows,
    empty,
    write: (target, bytes, byteOffset) => heap.bytes(backend.address(target), 4 * target.size).set(bytes, byteOffset),
    read: async (source) => heap.bytes(backend.address(source), 4 * source.size).slice().buffer,
    // Calls cost little beside the arithmetic here, so there is nothing to gain from a list of them.
    record: (work) => ({ run: () => tf.tidy(work), dispose: () => {} }),
    settle: async () => {},
    trim: () => {},
    async dispose() {
      board.close();
      tf.removeBackend('simd');
      for (const { kernelName } of tf.getKernelsForBackend('simd')) tf.unregisterKernel(kernelName, 'simd');
    },
  };
}
