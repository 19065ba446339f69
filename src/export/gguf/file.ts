/** The GGUF container: metadata, a table of tensors, and their numbers. */
import { type GGUFTypedMetadata, GGUFValueType, serializeGgufMetadata } from '@huggingface/gguf';
import { InputError } from '../../core/errors';
import type { Write } from '../sink';
import { sizeOf } from '../tensors';
import { encodingOf, type TensorInfo } from './encodings';
import type { Precision } from './precision';

export interface Entry {
  type: GGUFValueType;
  subType?: GGUFValueType;
  value: string | number | boolean | string[] | number[];
}
export type Metadata = Record<string, Entry>;

const { ARRAY, BOOL, FLOAT32, INT32, STRING, UINT32, UINT64 } = GGUFValueType;
export const entry = {
  text: (value: string): Entry => ({ type: STRING, value }),
  count: (value: number): Entry => ({ type: UINT32, value }),
  float: (value: number): Entry => ({ type: FLOAT32, value }),
  flag: (value: boolean): Entry => ({ type: BOOL, value }),
  texts: (value: string[]): Entry => ({ type: ARRAY, subType: STRING, value }),
  integers: (value: number[]): Entry => ({ type: ARRAY, subType: INT32, value }),
};

const ALIGNMENT = 32;
const FILE_TYPES: Record<Precision, number> = { f16: 1, q8_0: 7 };
const padding = (length: number): number => -length & (ALIGNMENT - 1);

function tableRow({ name, shape }: TensorInfo, type: number, offset: number): Uint8Array {
  const label = new TextEncoder().encode(name);
  const row = new Uint8Array(24 + label.length + 8 * shape.length);
  const view = new DataView(row.buffer);
  view.setBigUint64(0, BigInt(label.length), true);
  row.set(label, 8);
  view.setUint32(8 + label.length, shape.length, true);
  for (const [axis, size] of shape.toReversed().entries())
    view.setBigUint64(12 + label.length + 8 * axis, BigInt(size), true);
  view.setUint32(row.length - 12, type, true);
  view.setBigUint64(row.length - 8, BigInt(offset), true);
  return row;
}

/** Writes the header, and then takes the tensors' rows in the order of the table, holding none of them. */
export class GgufWriter {
  private written = 0;
  private index = 0;
  private numbers = 0;

  constructor(
    private readonly write: Write,
    private readonly tensors: readonly TensorInfo[],
    private readonly precision: Precision,
  ) {}

  async begin(metadata: Metadata): Promise<void> {
    const all = {
      version: { type: UINT32, value: 3 },
      tensor_count: { type: UINT64, value: BigInt(this.tensors.length) },
      ...metadata,
      'general.file_type': entry.count(FILE_TYPES[this.precision]),
      'general.quantization_version': entry.count(2),
    };
    // The library writes no table of tensors, which must follow the metadata without a gap.
    await this.put(serializeGgufMetadata(all as unknown as GGUFTypedMetadata, { alignment: 1 }));
    let offset = 0;
    for (const tensor of this.tensors) {
      const { type, bytesPerNumber } = encodingOf(tensor, this.precision);
      await this.put(tableRow(tensor, type, offset));
      offset += sizeOf(tensor.shape) * bytesPerNumber;
      offset += padding(offset);
    }
    await this.align();
  }

  async add(name: string, rows: Float32Array): Promise<void> {
    const tensor = this.tensors[this.index];
    if (tensor?.name !== name) throw new Error(`${name} came in place of ${tensor?.name}`);
    const { encode, limit } = encodingOf(tensor, this.precision);
    for (let i = 0; i < rows.length; i++) {
      if (Math.abs(rows[i]) <= limit) continue;
      throw new InputError(`${name} holds ${rows[i]}, which ${this.precision} cannot. Export the model as merged.`);
    }
    await this.put(encode(rows));
    this.numbers += rows.length;
    if (this.numbers < sizeOf(tensor.shape)) return;
    this.numbers = 0;
    this.index++;
    await this.align();
  }

  private align(): Promise<void> {
    return this.put(new Uint8Array(padding(this.written)));
  }

  private put(bytes: Uint8Array): Promise<void> {
    this.written += bytes.length;
    return this.write(bytes);
  }
}
