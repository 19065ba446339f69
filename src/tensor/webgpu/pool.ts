/**
 * GPU buffers, used again from step to step. It stands in for tfjs's pool, which finds only a buffer of the exact size,
 * and so would make and keep new ones for every new number of rows or targets.
 *
 * Buffers are sorted into kinds: a matrix's kind is the length of its rows. A request takes the smallest idle buffer of
 * its kind that is large enough, or else replaces one that is too small. So the pool settles at what the largest pass
 * needs, and smaller passes live in that.
 */

/** Vectors up to this size get room to grow. */
const ROOMY_BYTES = 2 ** 20;
const SMALLEST_BYTES = 4096;

/** `lasting` is for what is held beyond a pass, and so must not sit in more room than it needs. */
export type Use = 'lasting' | 'vector' | { rowBytes: number };

function capacityFor(bytes: number, use: Use): number {
  if (use !== 'vector' || bytes > ROOMY_BYTES) return bytes;
  return Math.max(SMALLEST_BYTES, 2 ** Math.ceil(Math.log2(bytes)));
}

export class BufferPool {
  // tfjs reads these two, for `tf.memory()`.
  numBytesUsed = 0;
  numBytesAllocated = 0;
  /** By kind, each by rising size. */
  private readonly idle = new Map<string, GPUBuffer[]>();
  private readonly lent = new Map<GPUBuffer, { kind: string; bytes: number }>();

  /** A buffer may be destroyed once its commands are submitted and no sooner, so `submit` is called before that. */
  constructor(
    private readonly gpu: Pick<GPUDevice, 'createBuffer'>,
    private readonly submit: () => void,
  ) {}

  take(bytes: number, usage: GPUBufferUsageFlags, use: Use): GPUBuffer {
    const kind = `${usage} ${use === 'lasting' ? `exactly ${bytes}` : use === 'vector' ? use : use.rowBytes}`;
    const idle = this.idle.get(kind) ?? [];
    const index = idle.findIndex(({ size }) => size >= bytes);
    const buffer = index < 0 ? this.create(capacityFor(bytes, use), usage, idle.splice(-1)) : idle.splice(index, 1)[0];
    this.lent.set(buffer, { kind, bytes });
    this.numBytesUsed += buffer.size;
    return buffer;
  }

  /** How much of a buffer its borrower asked for. */
  bytesIn(buffer: GPUBuffer): number {
    return this.lent.get(buffer)?.bytes ?? buffer.size;
  }

  /** What tfjs calls, for uniforms and copies. */
  acquireBuffer(bytes: number, usage: GPUBufferUsageFlags): GPUBuffer {
    return this.take(bytes, usage, 'vector');
  }

  releaseBuffer(buffer: GPUBuffer): void {
    const loan = this.lent.get(buffer);
    if (!loan) throw new Error('A GPU buffer was released that the pool had not lent.');
    this.lent.delete(buffer);
    this.numBytesUsed -= buffer.size;
    const idle = this.idle.get(loan.kind) ?? [];
    idle.splice(idle.findLastIndex(({ size }) => size < buffer.size) + 1, 0, buffer);
    this.idle.set(loan.kind, idle);
  }

  /** Destroys every idle buffer. */
  trim(): void {
    this.submit();
    this.destroy([...this.idle.values()].flat());
    this.idle.clear();
  }

  /** When the device goes. */
  dispose(): void {
    this.destroy([...this.lent.keys(), ...[...this.idle.values()].flat()]);
    this.idle.clear();
  }

  private create(size: number, usage: GPUBufferUsageFlags, outgrown: readonly GPUBuffer[]): GPUBuffer {
    if (outgrown.length > 0) this.submit();
    this.destroy(outgrown);
    this.numBytesAllocated += size;
    return this.gpu.createBuffer({ size, usage });
  }

  private destroy(buffers: readonly GPUBuffer[]): void {
    for (const buffer of buffers) {
      this.numBytesAllocated -= buffer.size;
      buffer.destroy();
    }
  }
}
