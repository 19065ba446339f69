/** Works out where the memory goes before any is taken. The KV cache and the activations share what is left. */
import type { RunConfig } from '../core/config';
import { InputError } from '../core/errors';
import type { Backend } from '../tensor/backend';
import { BYTES } from '../tensor/formats';
import type { Format } from '../tensor/kernels';
import { LOGIT_CHUNK_BYTES } from '../tensor/ops/head';
import { footprintOf } from './footprint';
import { baseLayout, countOf, criticLayout, loraLayout, type WeightSpec } from './layout';
import { qkvWidth, type Shape } from './shape';

export interface Plan {
  base: WeightSpec[];
  /** The adapter or the base itself, and then any critic. */
  trained: WeightSpec[];
  /** Of products with frozen weights. Only `simd` has `int8`. */
  arithmetic: 'f32' | 'int8';
  /** The longest sequence. */
  maxTokens: number;
  /** Rows in a forward pass, unless one sequence alone is longer. */
  microBatchRows: number;
  /** Up to this many rows, all layers' activations fit; beyond it each block is computed a second time. */
  tapeRows: number;
  cacheFormat: 'f16' | 'f32';
  cacheSlots: number;
  /** Rows of prompts computed at once. */
  prefillRows: number;
  /** Sequences decoded at once. */
  decodeRows: number;
  /** The cache is freed for learning, and the activations for sampling. Otherwise both stay, and a step allocates nothing. */
  takesTurns: boolean;
  /** The most that the device will hold at once. */
  peakBytes: number;
}

export type PlanSettings = Pick<RunConfig, 'model' | 'tuning' | 'lora' | 'engine' | 'rollout' | 'teacher'> & {
  critic?: boolean;
  /** Set if it will only sample. With `untrained`, the base samples too, on a KV cache of its own. */
  inference?: { untrained: boolean };
};
type Limits = Pick<Backend, 'name' | 'maxTensorBytes' | 'memoryBytes' | 'bucket' | 'widePasses' | 'handheld'>;

const MIB = 2 ** 20;
/** iOS ends a tab at about 1.5 GB, and the page and the simulators need their share. */
const HANDHELD_BYTES = 1228 * MIB;
const MAX_DECODE_ROWS = 256;
/** Each step on `simd` reads all the weights, so it takes this many rows whatever their logits need, if there is room. */
const SIMD_DECODE_ROWS = 128;
const MAX_PREFILL_ROWS = 2048;
/** Of the free memory, the most that wider passes may take from the KV cache. */
const WIDE_SHARE = { decoding: 1 / 4, prefill: 1 / 8 };
const mib = (bytes: number): string => `${Math.ceil(bytes / MIB).toLocaleString('en')} MiB`;

/** Integer arithmetic holds each matrix of a product twice, and looks tokens up in the embedding as it was stored. */
function frozenBytes(shape: Shape, count: number, numberBytes: number, arithmetic: Plan['arithmetic']): number {
  if (arithmetic === 'f32') return count * numberBytes;
  const embedding = shape.vocabulary * shape.width;
  const multiplied = shape.tied ? count : count - embedding;
  return embedding * numberBytes + multiplied * Math.max(2 * BYTES.rounded, numberBytes);
}

/** `stored` is the format of the frozen matrices. `episodes` is how many sequences may be alive at once. */
export function planMemory(
  shape: Shape,
  stored: Format,
  settings: PlanSettings,
  episodes: number,
  device: Limits,
): Plan {
  const { model, tuning, lora, engine, teacher, inference } = settings;
  const caches = inference?.untrained ? 2 : 1;
  const { maxTokens } = settings.rollout;
  const tooLarge = (cause: string, remedy: string): InputError =>
    new InputError(`${model} is too large for the ${device.name} backend: ${cause}. ${remedy}`);
  if (maxTokens > shape.maxPositions) {
    throw new InputError(
      `rollout.maxTokens is ${maxTokens}, but ${model} reads at most ${shape.maxPositions} tokens. Lower it.`,
    );
  }
  const numberBytes = tuning === 'full' || device.name === 'reference' ? 4 : BYTES[stored];
  const base = baseLayout(shape, 8 * Math.floor(device.maxTensorBytes / (8 * shape.width * numberBytes)));
  const trained = [
    ...(tuning === 'full' ? base : loraLayout(shape, lora.rank)),
    ...(settings.critic ? criticLayout(shape) : []),
  ];
  const limit = `and a buffer holds ${mib(device.maxTensorBytes)}`;
  if (4 * countOf(trained) > device.maxTensorBytes) {
    const remedy = tuning === 'full' ? 'Set tuning=lora.' : 'Lower lora.rank or choose a smaller model.';
    throw tooLarge(`the weights to train take ${mib(4 * countOf(trained))}, ${limit}`, remedy);
  }
  const largest = Math.max(...base.map(({ rows, columns }) => rows * columns * numberBytes));
  if (largest > device.maxTensorBytes)
    throw tooLarge(`one layer takes ${mib(largest)}, ${limit}`, 'Choose a smaller model.');

  const cacheFormat = device.name === 'reference' ? 'f32' : engine.cache;
  const layerSlotBytes = 2 * shape.heads.keyValue * shape.heads.size * BYTES[cacheFormat];
  const bytes = footprintOf(shape, tuning === 'full' ? 0 : lora.rank, device.name);
  const widestRow = 4 * Math.max(2 * shape.inner, qkvWidth(shape), shape.width);
  const longest = device.bucket(maxTokens);
  if (longest * widestRow > device.maxTensorBytes) {
    throw tooLarge(
      `${maxTokens} tokens of one layer take ${mib(longest * widestRow)}, ${limit}`,
      'Lower rollout.maxTokens.',
    );
  }
  // A group that is split computes its prompt twice. A GPU's memory is unknown, so its passes are kept smaller.
  const wantedRows = engine.microBatchTokens ?? (device.name === 'simd' ? 2048 : 1024);
  const logitRows = 2 ** Math.floor(Math.log2(Math.max(1, LOGIT_CHUNK_BYTES / (4 * shape.vocabulary))));
  const leastDecodeRows = Math.min(MAX_DECODE_ROWS, logitRows);
  const logitBytes = Math.min(LOGIT_CHUNK_BYTES, 4 * shape.vocabulary * Math.max(longest, wantedRows));
  const arithmetic = device.name === 'simd' ? engine.arithmetic : 'f32';
  const fixed =
    (tuning === 'full' && caches === 1 ? 0 : frozenBytes(shape, countOf(base), numberBytes, arithmetic)) +
    (inference ? 1 : bytes.copiesOfTrained) * 4 * countOf(trained) +
    logitBytes;
  // The least that works: one longest episode, learnt block by block or held in the cache.
  const learning = inference ? 0 : longest * bytes.recomputedRow;
  const decodingOf = (rows: number): number => 2 * rows * bytes.decodedRow + longest * bytes.blockRow;
  const episodeBytes = (maxTokens + 1) * layerSlotBytes * shape.layers;
  const least = fixed + Math.max(learning, caches * (decodingOf(leastDecodeRows) + episodeBytes));
  const usual = device.handheld ? HANDHELD_BYTES : device.memoryBytes;
  const budget = engine.memoryMiB === undefined ? usual : engine.memoryMiB * MIB;
  const total = device.name === 'simd' ? Math.min(budget, device.memoryBytes) : budget;
  if (least > total) {
    const raise = device.name === 'simd' && least > device.memoryBytes ? '' : ', or raise engine.memoryMiB';
    const round = tuning === 'lora' && numberBytes > BYTES.int4 && device.name !== 'reference';
    const int4 = engine.arithmetic === 'int8' ? 'baseWeights=int4 with engine.arithmetic=f32' : 'baseWeights=int4';
    const smaller = arithmetic === 'int8' ? 'engine.arithmetic=f32' : int4;
    throw tooLarge(
      `it needs ${mib(least)} and may use ${mib(total)}${device.handheld ? ' on this phone or tablet' : ''}`,
      `Choose a smaller model or a lower rollout.maxTokens${round ? `, or set ${smaller}` : ''}${raise}.`,
    );
  }

  const free = (total - fixed) / caches;
  const roomy = device.name === 'simd' && 2 * decodingOf(SIMD_DECODE_ROWS) + episodeBytes <= free;
  // On a GPU each size of batch has a recorded step, with buffers of its own.
  const stepBytes = (rows: number): number => {
    const batches = Array.from({ length: Math.min(episodes, rows) }, (_, i) => device.bucket(i + 1));
    return (
      bytes.decodedRow * (device.name === 'webgpu' ? [...new Set(batches)].reduce((a, b) => a + b, 0) : batches.length)
    );
  };
  const canDecode = (rows: number): boolean =>
    4 * shape.vocabulary * rows <= device.maxTensorBytes &&
    rows * widestRow <= device.maxTensorBytes &&
    stepBytes(rows) <= Math.min(WIDE_SHARE.decoding * free, (free - episodeBytes) / 2);
  let decodeRows = Math.max(leastDecodeRows, roomy ? SIMD_DECODE_ROWS : 0);
  while (device.widePasses && decodeRows < Math.min(episodes, MAX_DECODE_ROWS) && canDecode(2 * decodeRows))
    decodeRows *= 2;
  const tapeRows = Math.floor(free / bytes.tapedRow);
  const passRows = Math.min(wantedRows, tapeRows, Math.floor(device.maxTensorBytes / widestRow));
  let microBatchRows = Math.max(1, passRows);
  while (microBatchRows > 1 && device.bucket(microBatchRows) > passRows) microBatchRows--;
  // Prefill keeps no tape and holds one block at a time, so it can be wider than a micro-batch.
  const prefillRoom = Math.min(WIDE_SHARE.prefill * free, (free - episodeBytes) / 2) / bytes.blockRow;
  const wideRows = Math.min(
    engine.microBatchTokens ?? MAX_PREFILL_ROWS,
    episodes * maxTokens,
    prefillRoom,
    device.maxTensorBytes / widestRow,
  );
  const prefillRows = Math.max(
    Math.min(microBatchRows, maxTokens),
    device.widePasses ? 2 ** Math.floor(Math.log2(wideRows)) : 0,
  );
  const steps = stepBytes(decodeRows) + device.bucket(prefillRows) * bytes.blockRow;
  const cacheRoom = Math.max(free - Math.max(decodingOf(decodeRows), steps), episodeBytes);
  const slots = Math.min(cacheRoom / shape.layers, device.maxTensorBytes) / layerSlotBytes;
  const cacheSlots = Math.min(Math.floor(slots), episodes * maxTokens + 1);

  const sampling = caches * (cacheSlots * layerSlotBytes * shape.layers + steps);
  const tapedRows = Math.min(tapeRows, Math.max(microBatchRows, longest));
  const passes = inference ? 0 : Math.max(tapedRows * bytes.tapedRow, learning);
  // Only a GPU gains from holding on. A teacher shares the device, and needs the room that its student is not using.
  const takesTurns =
    device.name !== 'webgpu' || (teacher.model ?? teacher.run) !== undefined || sampling + passes > free;
  const peakBytes = fixed + (takesTurns ? Math.max(sampling, passes) : sampling + passes);
  return {
    base,
    trained,
    arithmetic,
    maxTokens,
    microBatchRows,
    tapeRows,
    cacheFormat,
    cacheSlots,
    prefillRows,
    decodeRows,
    takesTurns,
    peakBytes,
  };
}
