/** The safetensors format: the length of a JSON header in eight bytes, the header, and then each tensor's bytes. */
import { z } from 'zod';
import { InputError } from './errors';
import { isJsonObject } from './json';
import type { FileStream } from './model-source';

const MAX_HEADER_BYTES = 32 * 2 ** 20;
const offset = z.number().int().nonnegative();
export const entrySchema = z.object({
  dtype: z.string(),
  shape: z.array(offset),
  data_offsets: z.tuple([offset, offset]),
});

/** All that comes before the numbers, for tensors that follow each other in this order. */
export function encodeHeader(
  dtype: 'F32' | 'BF16',
  tensors: ReadonlyMap<string, { shape: readonly number[] }>,
  metadata: Record<string, string> = { format: 'pt' },
): Uint8Array {
  const header: Record<string, object> = { __metadata__: metadata };
  let end = 0;
  for (const [name, { shape }] of tensors) {
    const start = end;
    end += shape.reduce((a, b) => a * b, dtype === 'F32' ? 4 : 2);
    header[name] = { dtype, shape, data_offsets: [start, end] };
  }
  const json = new TextEncoder().encode(JSON.stringify(header));
  const bytes = new Uint8Array(8 + 8 * Math.ceil(json.length / 8)).fill(0x20); // spaces, so that the numbers are aligned
  new DataView(bytes.buffer).setBigUint64(0, BigInt(bytes.length - 8), true);
  bytes.set(json, 8);
  return bytes;
}

/** In f32, as the parts of one file. The numbers are not copied. */
export function safetensors(
  tensors: ReadonlyMap<string, { shape: readonly number[]; values: Float32Array }>,
  metadata?: Record<string, string>,
): Uint8Array[] {
  const numbers = [...tensors.values()].map(
    ({ values }) => new Uint8Array(values.buffer, values.byteOffset, values.byteLength),
  );
  return [encodeHeader('F32', tensors, metadata), ...numbers];
}

/** From a file's first eight bytes. */
export function headerLength({ buffer, byteOffset }: Uint8Array): number {
  return Number(new DataView(buffer, byteOffset).getBigUint64(0, true));
}

export interface TensorEntry {
  name: string;
  dtype: string;
  shape: number[];
  /** From the start of the file. */
  start: number;
  end: number;
}

/** Reads a file as it streams in, front to back. */
export class SafetensorsReader {
  private readonly chunks: AsyncIterator<Uint8Array>;
  private rest: Uint8Array = new Uint8Array();
  private position = 0;
  private total = 0;

  constructor(
    private readonly name: string,
    private readonly stream: FileStream,
    private readonly onProgress: (done: number, total: number) => void = () => {},
  ) {
    this.chunks = stream.chunks[Symbol.asyncIterator]();
  }

  /** The file's tensors, in the order of their bytes. */
  async entries(): Promise<TensorEntry[]> {
    const length = headerLength(await this.read(0, 8));
    if (length > MAX_HEADER_BYTES) throw this.damaged('is not a safetensors file');
    const text = new TextDecoder().decode(await this.read(8, length));
    let entries: TensorEntry[];
    try {
      const header: unknown = JSON.parse(text);
      if (!isJsonObject(header)) throw new Error('not an object');
      const { __metadata__, ...tensors } = header;
      entries = Object.entries(tensors).map(([name, value]) => {
        const { dtype, shape, data_offsets } = entrySchema.parse(value);
        return { name, dtype, shape, start: 8 + length + data_offsets[0], end: 8 + length + data_offsets[1] };
      });
    } catch {
      throw this.damaged('has a header that cannot be read');
    }
    entries.sort((a, b) => a.start - b.start || a.end - b.end);
    let end = this.position;
    for (const entry of entries) {
      if (entry.start < end || entry.end < entry.start) throw this.damaged(`has a wrong place for ${entry.name}`);
      end = entry.end;
    }
    this.total = end;
    if (this.stream.size !== undefined && this.stream.size < end) throw this.cutOff(this.stream.size);
    this.report();
    return entries;
  }

  /** `start` is at or after the end of the last read. */
  async read(start: number, length: number): Promise<Uint8Array> {
    if (this.stream.size !== undefined && this.stream.size < start + length) throw this.cutOff(this.stream.size);
    await this.take(start - this.position);
    const bytes = new Uint8Array(length);
    await this.take(length, bytes);
    return bytes;
  }

  /** Reads to the very end, which is when a download counts as whole. */
  async finish(): Promise<void> {
    await this.take(this.total - this.position);
    while (!(await this.chunks.next()).done);
  }

  async close(): Promise<void> {
    await this.chunks.return?.();
  }

  private async take(length: number, into?: Uint8Array): Promise<void> {
    for (let taken = 0; taken < length; ) {
      if (this.rest.length === 0) {
        const next = await this.chunks.next();
        if (next.done) throw this.cutOff(this.position);
        this.rest = next.value;
        this.report();
      }
      const part = this.rest.subarray(0, length - taken);
      into?.set(part, taken);
      this.rest = this.rest.subarray(part.length);
      this.position += part.length;
      taken += part.length;
    }
  }

  private report(): void {
    if (this.total) this.onProgress(Math.min(this.total, this.position + this.rest.length), this.total);
  }

  private cutOff(size: number): InputError {
    return this.damaged(`is cut off after ${size}${this.total ? ` of ${this.total}` : ''} bytes`);
  }

  private damaged(cause: string): InputError {
    return new InputError(`${this.name} ${cause}. Download or copy it again.`);
  }
}
