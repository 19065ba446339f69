/** Streams a checkpoint's tensors and hands over each weight as soon as its pieces are there. */
import { z } from 'zod';
import type { RunConfig } from '../core/config';
import { InputError } from '../core/errors';
import { parseJson } from '../core/json';
import type { FileStream, ModelSource } from '../core/model-source';
import { SafetensorsReader, type TensorEntry } from '../core/safetensors';
import { BYTES, widen } from '../tensor/formats';
import { type Format, GROUP, type Quantised } from '../tensor/kernels';
import { quantise, quantisedBytes } from '../tensor/quantise';
import type { Piece, WeightSpec } from './layout';

export interface LoadedPiece {
  bytes: Uint8Array;
  format: Format;
}

export interface Loading {
  /** Matrices are rounded to this as they stream in. Vectors never are. */
  baseWeights: RunConfig['baseWeights'];
  /** Called once, with the format in which the matrices will come, before any of them is read. */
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
/** How many numbers are held unrounded at a time. */
const SLICE = 2048 * GROUP;
const indexSchema = z.object({ weight_map: z.record(z.string(), z.string()) });

/** The single file comes first, as in `transformers`: an index beside it may be left from an earlier save. */
async function* weightFiles(source: ModelSource): AsyncGenerator<[string, FileStream | undefined]> {
  const single = await source.stream(SINGLE);
  const index = single ? undefined : await source.text(INDEX);
  if (index === undefined) yield [SINGLE, single];
  else for (const shard of shardsIn(index, source)) yield [shard, await source.stream(shard)];
}

function shardsIn(index: string, source: ModelSource): string[] {
  const { data } = indexSchema.safeParse(parseJson(index));
  if (!data) throw new InputError(`${source.name}: ${INDEX} is cut off or has no weight_map. Get the file again.`);
  return [...new Set(Object.values(data.weight_map))].sort();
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

async function readQuantised(
  reader: SafetensorsReader,
  start: number,
  count: number,
  stored: Format,
  format: Quantised,
): Promise<Uint8Array | undefined> {
  const bytes = new Uint8Array(quantisedBytes(count, format));
  for (let done = 0; done < count; done += SLICE) {
    const slice = await reader.read(start + done * BYTES[stored], Math.min(SLICE, count - done) * BYTES[stored]);
    const rounded = quantise(widen(slice, stored), format);
    if (!rounded) return undefined;
    bytes.set(rounded, quantisedBytes(done, format));
  }
  return bytes;
}

/** A piece starts at a multiple of eight rows of its weight and of its tensor, so no group spans two pieces. */
async function readPiece(
  reader: SafetensorsReader,
  entry: TensorEntry,
  { spec, piece }: Part,
  baseWeights: Loading['baseWeights'],
  file: string,
): Promise<LoadedPiece> {
  const stored = formatOf(entry, file);
  const start = entry.start + piece.firstRow * spec.columns * BYTES[stored];
  const count = piece.rows * spec.columns;
  if (baseWeights === 'original' || spec.kind === 'vector')
    return { bytes: await reader.read(start, count * BYTES[stored]), format: stored };
  const bytes = await readQuantised(reader, start, count, stored, baseWeights);
  if (!bytes) throw new InputError(`${file}: ${entry.name} holds a number that is not finite. Get the file again.`);
  return { bytes, format: baseWeights };
}

type Part = { spec: WeightSpec; piece: Piece };
type Wanted = Map<string, Part[]>;

function byTensorName(specs: readonly WeightSpec[]): Wanted {
  const wanted: Wanted = new Map();
  for (const spec of specs) {
    for (const piece of spec.pieces) wanted.set(piece.name, [...(wanted.get(piece.name) ?? []), { spec, piece }]);
  }
  return wanted;
}

export async function loadWeights(source: ModelSource, loading: Loading): Promise<void> {
  const { baseWeights } = loading;
  let wanted: Wanted | undefined;
  const waiting = new Map<Piece, LoadedPiece>();
  for await (const [file, stream] of weightFiles(source)) {
    if (!stream)
      throw new InputError(`${source.name} has no ${file}. Choose a model whose weights are all there as safetensors.`);
    const place = `${source.name}: ${file}`;
    const reader = new SafetensorsReader(place, stream, (done, total) => loading.onProgress?.(file, done, total));
    try {
      const entries = await reader.entries();
      const [largest] = entries.toSorted((a, b) => b.end - b.start - (a.end - a.start));
      if (largest)
        wanted ??= byTensorName(loading.plan(baseWeights === 'original' ? formatOf(largest, place) : baseWeights));
      for (const entry of entries)
        for (const { piece } of wanted?.get(entry.name) ?? []) checkEntry(entry, piece, place);
      for (const entry of entries) {
        for (const { spec, piece } of wanted?.get(entry.name) ?? []) {
          waiting.set(piece, await readPiece(reader, entry, { spec, piece }, baseWeights, place));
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
