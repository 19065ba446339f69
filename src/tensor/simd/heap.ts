/** The WebAssembly memory that tensors live in, and who has which part of it. */
import { InputError } from '../../core/errors';

const PAGE = 65536;
const ALIGNMENT = 64;
/** The module's constants lie below this, and the threads' job board above them. */
export const BOARD_ADDRESS = 32768;
const FIRST_ADDRESS = PAGE;

/** Shared even with one thread, because views of a shared memory survive its growth. */
function createMemory(): { memory: WebAssembly.Memory; limit: number } {
  for (let maximum = 65536; ; maximum /= 2) {
    try {
      return { memory: new WebAssembly.Memory({ initial: 16, maximum, shared: true }), limit: maximum * PAGE };
    } catch (error) {
      // Phones refuse to reserve 4 GiB of addresses.
      if (maximum <= 4096) throw error;
    }
  }
}

export class Heap {
  readonly memory: WebAssembly.Memory;
  readonly limit: number;
  /** Free ranges, by rising address. The last page is never given out, since kernels read a little past a tensor. */
  private readonly holes: { start: number; end: number }[];
  private readonly sizes = new Map<number, number>();
  private grownTo = 0;

  constructor() {
    ({ memory: this.memory, limit: this.limit } = createMemory());
    this.holes = [{ start: FIRST_ADDRESS, end: this.limit - PAGE }];
  }

  allocate(bytes: number): number {
    const size = Math.max(1, Math.ceil(bytes / ALIGNMENT)) * ALIGNMENT;
    const index = this.holes.findIndex((hole) => hole.end - hole.start >= size);
    if (index < 0) {
      throw new Error(`The simd backend has run out of its ${this.limit / 2 ** 20} MiB. Lower engine.memoryMiB.`);
    }
    const hole = this.holes[index];
    const address = hole.start;
    this.reach(address + size + PAGE);
    hole.start += size;
    if (hole.start === hole.end) this.holes.splice(index, 1);
    this.sizes.set(address, size);
    return address;
  }

  free(address: number): void {
    const size = this.sizes.get(address);
    if (size === undefined) throw new Error(`Nothing is allocated at ${address}`);
    this.sizes.delete(address);
    const found = this.holes.findIndex((hole) => hole.start > address);
    const index = found < 0 ? this.holes.length : found;
    const freed = { start: address, end: address + size };
    if (this.holes[index]?.start === freed.end) freed.end = this.holes.splice(index, 1)[0].end;
    if (this.holes[index - 1]?.end === freed.start) this.holes[index - 1].end = freed.end;
    else this.holes.splice(index, 0, freed);
  }

  bytes(address: number, length: number): Uint8Array {
    return new Uint8Array(this.memory.buffer, address, length);
  }

  private reach(address: number): void {
    if (address <= this.grownTo) return;
    // Growing interrupts every thread, so it is done in large strides. Untouched pages cost nothing.
    const target = Math.min(this.limit, Math.ceil(address / 2 ** 26) * 2 ** 26);
    try {
      this.memory.grow((target - this.memory.buffer.byteLength) / PAGE);
    } catch {
      const message = `The system refused the simd backend ${target / 2 ** 20} MiB of memory. Set engine.memoryMiB lower than that.`;
      throw new InputError(message);
    }
    this.grownTo = target;
  }
}
