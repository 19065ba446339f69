/** Streams a checkpoint's tensors and hands over each weight as soon as its pieces are there. */
import { z } from 'zod';
import type { RunConfig } from '../core/config';
import { InputError } from '../core/errors';
import { parseJson } from '../core/json';
import { INDEX_FILE, type ModelSource, WEIGHTS_FILE } from '../core/model-source';
import { SafetensorsReader, type TensorEntry } from '../core/safetensors';
import { BYTES, widen } from '../tensor/formats';
import { type Format, GROUP, type Quantised } from '../tensor/kernels';
import { quantise, quantisedBytes } from '../tensor/quantise';
import { type ByteReader, EMBEDDING, HEAD, HeadCheck, untied } from './head';
import { baseLayout, type Piece, type WeightSpec } from './layout';
import { parseShape } from './shape';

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

const FORMATS = new Map<string, Format>([
  ['F32', 'f32'],
  ['BF16', 'bf16'],
  ['F16', 'f16'],
]);
/** How many numbers are held unrounded at a time. */
const SLICE = 2048 * GROUP;
const SLICE_ROWS = 4096;
const indexSchema = z.object({ weight_map: z.record(z.string(), z.string()) });

interface WeightFile {
  file: string;
  reader: SafetensorsReader;
  entries: TensorEntry[];
  /** The tensors of all the model's files. */
  names: string[];
}

function weightMapIn(index: string, source: ModelSource): Record<string, string> {
  const { data } = indexSchema.safeParse(parseJson(index));
  if (!data) throw new InputError(`${source.name}: ${INDEX_FILE} is cut off or has no weight_map. Get the file again.`);
  return data.weight_map;
}

/** The single file comes first, as in `transformers`: an index beside it may be left from an earlier save. */
async function* weightFiles(source: ModelSource, onProgress?: Loading['onProgress']): AsyncGenerator<WeightFile> {
  const single = await source.stream(WEIGHTS_FILE);
  const index = single ? undefined : await source.text(INDEX_FILE);
  const map = index === undefined ? undefined : weightMapIn(index, source);
  for (const file of map ? [...new Set(Object.values(map))].sort() : [WEIGHTS_FILE]) {
    const stream = map ? await source.stream(file) : single;
    if (!stream)
      throw new InputError(`${source.name} has no ${file}. Choose a model whose weights are all there as safetensors.`);
    const reader = new SafetensorsReader(`${source.name}: ${file}`, stream, (done, total) =>
      onProgress?.(file, done, total),
    );
    try {
      const entries = await reader.entries();
      yield { file, reader, entries, names: map ? Object.keys(map) : entries.map(({ name }) => name) };
    } finally {
      await reader.close();
    }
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

async function readQuantised(
  reader: ByteReader,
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
  reader: ByteReader,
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

/** With `ownHead`, the plan tied the head but the weights have another. Load `untied(source)` instead. */
export async function loadWeights(source: ModelSource, loading: Loading): Promise<{ ownHead: boolean }> {
  const { baseWeights } = loading;
  let wanted: Wanted | undefined;
  let head: HeadCheck | undefined;
  const waiting = new Map<Piece, LoadedPiece>();

  async function readTensor(reader: ByteReader, entry: TensorEntry, place: string): Promise<void> {
    for (const { spec, piece } of wanted?.get(entry.name) ?? []) {
      waiting.set(piece, await readPiece(reader, entry, { spec, piece }, baseWeights, place));
      const pieces = spec.pieces.flatMap((each) => waiting.get(each) ?? []);
      if (pieces.length < spec.pieces.length) continue;
      for (const each of spec.pieces) waiting.delete(each);
      await loading.receive(spec, pieces);
    }
    wanted?.delete(entry.name);
  }

  for await (const { file, reader, entries, names } of weightFiles(source, loading.onProgress)) {
    const place = `${source.name}: ${file}`;
    const [largest] = entries.toSorted((a, b) => b.end - b.start - (a.end - a.start));
    if (largest && !wanted) {
      wanted = byTensorName(loading.plan(baseWeights === 'original' ? formatOf(largest, place) : baseWeights));
      const table = !wanted.has(HEAD) && names.includes(HEAD) ? wanted.get(EMBEDDING) : undefined;
      if (table && names.includes(EMBEDDING)) head = new HeadCheck();
      else if (table) wanted.set(HEAD, table).delete(EMBEDDING);
    }
    for (const entry of entries) for (const { piece } of wanted?.get(entry.name) ?? []) checkEntry(entry, piece, place);
    for (const entry of entries) {
      const read = (from: ByteReader): Promise<void> => readTensor(from, entry, place);
      await (head ? head.watch(reader, entry, read) : read(reader));
    }
    await reader.finish();
  }
  if (!wanted || wanted.size > 0) {
    const [name = 'every tensor'] = wanted?.keys() ?? [];
    throw new InputError(
      `${source.name}: its weights lack ${name}. Take config.json and the weights from the same model.`,
    );
  }
  return { ownHead: head?.differs ?? false };
}

/** The tensors' names, in the order in which `loadWeights` meets them. It reads only the files' headers. */
export async function storedNames(source: ModelSource): Promise<string[]> {
  const names: string[] = [];
  for await (const { entries } of weightFiles(source)) names.push(...entries.map(({ name }) => name));
  return names;
}

/** For a caller that must know before it loads. It reads past the first header only if a tied model stores a head. */
export async function withStoredHead(source: ModelSource): Promise<ModelSource> {
  const config = await source.text('config.json');
  const shape = config === undefined ? undefined : parseShape(config, source.name);
  if (!shape?.tied) return source;
  for await (const { names } of weightFiles(source)) {
    if (!names.includes(HEAD)) return source;
    break;
  }
  const plan = (): WeightSpec[] => baseLayout(shape, SLICE_ROWS).filter(({ pieces }) => pieces[0].name === EMBEDDING);
  const { ownHead } = await loadWeights(source, { baseWeights: 'original', plan, receive: async () => {} });
  return ownHead ? untied(source) : source;
}
