/** Streams a checkpoint's tensors and hands over each weight as soon as its pieces are there. */
import { z } from 'zod';
import { InputError } from '../core/errors';
import type { ModelSource } from '../core/model-source';
import { BYTES } from '../tensor/formats';
import type { Format } from '../tensor/kernels';
import type { Piece, WeightSpec } from './layout';
import { SafetensorsReader, type TensorEntry } from './safetensors';

export interface LoadedPiece {
  bytes: Uint8Array;
  format: Format;
}

export interface Loading {
  /** Called once, with the format of the matrices, before any of them is read. */
  plan(format: Format): readonly WeightSpec[];
  receive(spec: WeightSpec, pieces: LoadedPiece[]): Promise<void>;
  onProgress?(file: string, done: number, total: number): void;
}

const SINGLE = 'model.safetensors';
const INDEX = 'model.safetensors.index.json';
const FORMATS = new Map<string, Format>([
  ['F32', 'f32'],
  ['BF16', 'bf16'],
  ['F16', 'f16'],
]);
const indexSchema = z.object({ weight_map: z.record(z.string(), z.string()) });

async function weightFiles(source: ModelSource): Promise<string[]> {
  const index = await source.text(INDEX);
  if (index === undefined) return [SINGLE];
  try {
    return [...new Set(Object.values(indexSchema.parse(JSON.parse(index)).weight_map))].sort();
  } catch {
    throw new InputError(`${source.name}: ${INDEX} is cut off or has no weight_map. Get the file again.`);
  }
}

function formatOf({ name, dtype }: TensorEntry, file: string): Format {
  const format = FORMATS.get(dtype);
  if (!format) throw new InputError(`${file}: ${name} is stored as ${dtype}. Choose a model in bf16, f16 or f32.`);
  return format;
}

function checkEntry(entry: TensorEntry, { shape }: Piece, file: string): void {
  const bytes = shape.reduce((a, b) => a * b, BYTES[formatOf(entry, file)]);
  if (String(entry.shape) === String(shape) && entry.end - entry.start === bytes) return;
  throw new InputError(
    `${file}: ${entry.name} has shape [${entry.shape}] in ${entry.end - entry.start} bytes, but config.json implies ` +
      `[${shape}] in ${bytes}. Take both files from the same model.`,
  );
}

type Wanted = Map<string, { spec: WeightSpec; piece: Piece }[]>;

function byTensorName(specs: readonly WeightSpec[]): Wanted {
  const wanted: Wanted = new Map();
  for (const spec of specs) {
    for (const piece of spec.pieces) wanted.set(piece.name, [...(wanted.get(piece.name) ?? []), { spec, piece }]);
  }
  return wanted;
}

export async function loadWeights(source: ModelSource, loading: Loading): Promise<void> {
  let wanted: Wanted | undefined;
  const waiting = new Map<Piece, LoadedPiece>();
  for (const file of await weightFiles(source)) {
    const stream = await source.stream(file);
    if (!stream)
      throw new InputError(`${source.name} has no ${file}. Choose a model whose weights are all there as safetensors.`);
    const place = `${source.name}: ${file}`;
    const reader = new SafetensorsReader(place, stream, (done, total) => loading.onProgress?.(file, done, total));
    try {
      const entries = await reader.entries();
      const [largest] = entries.toSorted((a, b) => b.end - b.start - (a.end - a.start));
      if (largest) wanted ??= byTensorName(loading.plan(formatOf(largest, place)));
      for (const entry of entries)
        for (const { piece } of wanted?.get(entry.name) ?? []) checkEntry(entry, piece, place);
      for (const entry of entries) {
        for (const { spec, piece } of wanted?.get(entry.name) ?? []) {
          const format = formatOf(entry, place);
          const rowBytes = spec.columns * BYTES[format];
          const bytes = await reader.read(entry.start + piece.firstRow * rowBytes, piece.rows * rowBytes);
          waiting.set(piece, { bytes, format });
          const pieces = spec.pieces.flatMap((each) => waiting.get(each) ?? []);
          if (pieces.length < spec.pieces.length) continue;
          for (const each of spec.pieces) waiting.delete(each);
          await loading.receive(spec, pieces);
        }
        wanted?.delete(entry.name);
      }
      await reader.finish();
    } finally {
      await reader.close();
    }
  }
  if (!wanted || wanted.size > 0) {
    const [name = 'every tensor'] = wanted?.keys() ?? [];
    throw new InputError(
      `${source.name}: its weights lack ${name}. Take config.json and the weights from the same model.`,
    );
  }
}
