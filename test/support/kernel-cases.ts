/** The inputs that every device's kernels are tested on, with `checkKernel`. */
import { derive, shuffled, uniformStream } from '../../src/core/seed';
import { type Format, type Heads, SQUARES_BLOCK } from '../../src/tensor/kernels';
import type { KernelCase } from './kernel-check';
import { Host, oracle, range, roundToHalf, uniformOfDraw } from './kernel-oracle';

export const kernelCases: KernelCase[] = [];

let uniform = uniformStream(0);

function add(kernel: KernelCase['kernel'], name: string, make: () => object, options: Partial<KernelCase> = {}) {
  const args = () => {
    uniform = uniformStream(derive(1, kernel, name));
    return make();
  };
  kernelCases.push({ kernel, name: `${kernel}: ${name}`, args, ...options });
}

const ROUND = { f32: Math.fround, f16: roundToHalf, bf16: (x: number) => Math.round(x * 128) / 128 };
const sizeOf = (shape: number[]) => shape.reduce((a, b) => a * b);
const below = (limit: number) => Math.floor(uniform() * limit);
const floats = (values: number[]) => new Host([values.length], Float64Array.from(values, Math.fround));
const ints = (values: number[]) => new Host([values.length], Float64Array.from(values), 'int32');
const blank = (...shape: number[]) => new Host(shape, new Float64Array(sizeOf(shape)).fill(Number.NaN));
const qkvWidth = ({ query, keyValue, size }: Heads) => (query + 2 * keyValue) * size;
const nameOf = ({ query, keyValue, size }: Heads) => `${query} and ${keyValue} heads of ${size}`;

function random(shape: number[], spread = 1, format: Format = 'f32') {
  const data = new Float64Array(sizeOf(shape)).map(() => ROUND[format]((2 * uniform() - 1) * spread));
  return new Host(shape, data, format);
}

/** Random codes and levels, laid out from the contract's words and not by the quantiser. */
function quantised(shape: number[], format: 'int8' | 'int4') {
  const bits = format === 'int8' ? 8 : 4;
  const bf16 = (value: number) => new Uint32Array(Float32Array.of(value).buffer)[0] >>> 16;
  const [values, words] = [[], []];
  while (values.length < sizeOf(shape)) {
    const [step, lowest] = [(1 + below(255)) / 2 ** (7 + bits), -below(256) / 256];
    const codes = range(32).map(() => below(2 ** bits));
    const bytes = bits === 8 ? codes : codes.flatMap((code, i) => (i % 8 < 4 ? [code + 16 * codes[i + 4]] : []));
    words.push(bf16(step) + 65536 * bf16(lowest), ...new Uint32Array(Uint8Array.from(bytes).buffer));
    values.push(...codes.map((code) => lowest + step * code));
  }
  return new Host(shape, Float64Array.from(values.slice(0, sizeOf(shape))), format, Uint32Array.from(words));
}

// Matrix products

interface Placing {
  offset?: number;
  gap?: number;
}

/** A matrix with NaN before it and between its lines, in a tensor that ends where it does. */
function view(rows, columns, transposed, { offset = 0, gap = 0 }: Placing, format: Format = 'f32', spread = 1) {
  const [lines, run] = transposed ? [columns, rows] : [rows, columns];
  const packed = format !== 'f32';
  const [start, stride] = [offset, run + gap].map((number) => (packed ? Math.ceil(number / 8) * 8 : number));
  const length = start + (lines - 1) * stride + run;
  const data = blank(length + (packed ? length % 2 : 0)).data;
  for (const line of range(lines)) data.set(random([run], spread, format).data, start + line * stride);
  return { tensor: new Host([data.length], data, format), offset: start, stride, transposed, format };
}

function product(layout: string, [m, n, k]: number[], placing: Placing = {}, format: Format = 'f32') {
  const a = view(m, k, layout[0] === 'T', placing, 'f32', 2 / Math.sqrt(k));
  const b = view(k, n, layout[1] === 'T', placing, format);
  const c = view(m, n, false, placing);
  c.tensor.data.fill(Number.NaN);
  return { a, b, c, m, n, k };
}

function accumulating(layout: string, shape: number[], placing: Placing) {
  const c = view(shape[0], shape[1], false, placing);
  return { ...product(layout, shape, placing), c, accumulate: true, scale: -0.5 };
}

function linear(m: number, parts: number[], k: number, rank: number, format: Format, placing: Placing = {}) {
  const n = parts.reduce((a, b) => a + b);
  const lora = { low: random([m, parts.length * rank]), up: random([n, rank]), rank, parts };
  return {
    ...product('NT', [m, n, k], placing, format),
    scale: 1.5,
    bias: random([n]),
    residual: random([m, n]),
    lora,
  };
}

const ODD = { offset: 3, gap: 2 };
const ALIGNED = { offset: 8, gap: 4 };
const STORAGE = { storageOnly: true };

for (const layout of ['NN', 'NT', 'TN']) {
  add('matmul', `${layout} of one number`, () => product(layout, [1, 1, 1]));
  add('matmul', `${layout} in whole quads`, () => product(layout, [72, 136, 44]));
  add('matmul', `${layout} of odd sizes`, () => product(layout, [67, 71, 37], ODD));
  add('matmul', `${layout} at odd offsets, added to c`, () => accumulating(layout, [12, 20, 8], ODD));
  add('matmul', `${layout} with gaps, added to c`, () => accumulating(layout, [20, 12, 132], ALIGNED));
}
for (const layout of ['NN', 'NT']) {
  for (const format of ['bf16', 'f16'] as const) {
    add('matmul', `${layout} on ${format}`, () => product(layout, [35, 88, 72], ALIGNED, format), {
      storageOnly: format === 'f16' && layout === 'NN',
    });
    add('matmul', `${layout} on ${format} of odd sizes`, () => product(layout, [5, 21, 35], ODD, format), STORAGE);
  }
}
// Groups span lines, the last group is not full, and `simd` cuts k in two.
for (const format of ['int8', 'int4'] as const) {
  for (const [layout, m, n, k] of [
    ['NT', 5, 27, 424],
    ['NN', 5, 40, 421],
  ] as const) {
    const transposed = layout === 'NT';
    const shape = transposed ? [n, k] : [k, n];
    const b = () => ({ tensor: quantised(shape, format), offset: 0, stride: shape[1], transposed, format });
    add('matmul', `${layout} on ${format}`, () => ({ ...product(layout, [m, n, k]), b: b() }), {
      storageOnly: format === 'int8' && layout === 'NN',
    });
  }
}
// On `simd` these take every height of a tile of 16 columns, with columns left over and k cut in two.
for (const m of [1, 2, 3, 4, 5, 6, 7, 13, 33]) {
  add('matmul', `NT on bf16 with ${m} rows`, () => product('NT', [m, 43, m % 2 ? 400 : 397], ALIGNED, 'bf16'), STORAGE);
}
add(
  'matmul',
  'NN on bf16 with few rows and many columns',
  () => product('NN', [7, 107, 397], ALIGNED, 'bf16'),
  STORAGE,
);
add('matmul', 'NN with less than a quad in a', () => product('NN', [1, 8, 2]), STORAGE);
add('matmul', 'TN on bf16', () => product('TN', [20, 24, 19], {}, 'bf16'), STORAGE);
add('matmul', 'TN over an odd number of rows', () => accumulating('TN', [16, 72, 131], {}));
add('matmul', 'NT with a long k and a small result', () => product('NT', [32, 16, 2048]));
add('matmul', 'NN over a whole vocabulary', () => product('NN', [3, 24, 49_152], {}, 'bf16'));
add('matmul', 'NT onto a large vocabulary', () => product('NT', [2, 151_936, 8], {}, 'bf16'));
add(
  'matmul',
  'NT onto part of an odd vocabulary',
  () => product('NT', [9, 101, 16], { offset: 8, gap: 8 }, 'bf16'),
  STORAGE,
);
add('matmul', 'every term, with LoRA in three parts', () => linear(37, [40, 8, 24], 48, 16, 'bf16'));
add('matmul', 'every term, with LoRA of odd rank in two parts', () => linear(1, [8, 72], 24, 3, 'f32'));
add('matmul', 'every term at odd offsets', () => linear(18, [24], 8, 33, 'f32', ODD));
// On `webgpu` several workgroups may share these, and the last has less of k than the others.
add('matmul', 'every term over a long k', () => linear(37, [40, 8, 24], 408, 16, 'bf16'));
add('matmul', 'every term over a long k, at odd offsets', () => linear(33, [8, 72], 301, 19, 'f32', ODD));
add('matmul', 'NN over a long k, added to c at odd offsets', () => accumulating('NN', [5, 67, 517], ODD));
add('matmul', 'TN over a long k, with more than 128 rows', () => accumulating('TN', [132, 68, 263], ALIGNED));
add('matmul', 'a bias alone', () => ({ ...product('NT', [3, 13, 7], ODD), bias: random([13]) }));
add('matmul', 'a residual alone', () => ({ ...product('NT', [3, 13, 7], ODD), residual: random([3, 13]) }));

// Rows

for (const format of ['f32', 'bf16', 'f16', 'int8', 'int4'] as const) {
  add('gatherRows', `a shard of ${format}`, () => {
    const ids = ints([12, 9, 10, 16, 17, 12, 0]);
    const table = format === 'int8' || format === 'int4' ? quantised([7, 24], format) : random([7, 24], 1, format);
    return { table, format, firstRow: 10, tableRows: 7, ids, out: random([7, 24]) };
  });
}
add(
  'gatherRows',
  'the smallest and largest f16',
  () => {
    const numbers = [2 ** -24, -(2 ** -15), 2 ** -14, 65504, -65504, 0, 1, -1];
    const table = new Host([1, 8], Float64Array.from(numbers), 'f16');
    return { table, format: 'f16', firstRow: 0, tableRows: 1, ids: ints([0]), out: blank(1, 8) };
  },
  { tolerance: 0 },
);
add('gatherRows', 'single numbers', () => {
  const ids = ints(range(301).map(() => below(9)));
  return { table: random([9]), format: 'f32', firstRow: 0, tableRows: 9, ids, out: blank(301) };
});
for (const row of [[], [72]]) {
  add('sumRows', `rows of ${row[0] ?? 1}`, () => {
    const [order, starts] = [ints([4, 0, 6, 6, 2, 1]), ints([0, 0, 4, 5, 5, 6])];
    return { source: random([7, ...row]), order, starts, out: blank(5, ...row) };
  });
}

const HEADS: Heads[] = [
  { query: 2, keyValue: 2, size: 8 },
  { query: 5, keyValue: 1, size: 24 },
  { query: 6, keyValue: 2, size: 64 },
  { query: 2, keyValue: 1, size: 128 },
  { query: 1, keyValue: 1, size: 264 },
];

function addNorm(name: string, rows: number, width: number, heads?: Heads) {
  const norm = () => {
    const x = random([rows, width], 3);
    x.row(rows - 1).fill(2 ** -9); // Here epsilon matters.
    return { x, gain: random([heads ? 2 * heads.size : width]), epsilon: 1e-5, heads };
  };
  const grad = () => ({ ...norm(), dy: random([rows, width], 0.1), dx: blank(rows, width) });
  add('rmsNorm', name, () => ({ ...norm(), out: blank(rows, width) }));
  add('rmsNormGrad', name, grad);
  add('rmsNormGrad', `${name}, with the gain's terms`, () => ({ ...grad(), gainTerms: blank(rows, width) }));
}
addNorm('narrow rows', 67, 8);
addNorm('rows of 576', 5, 576);
addNorm('rows of 3080', 2, 3080);

for (const heads of HEADS.slice(1, 4)) {
  addNorm(nameOf(heads), 3, qkvWidth(heads), heads);
  for (const inverse of [false, true]) {
    add('rope', `${nameOf(heads)}${inverse ? ', inverse' : ''}`, () => {
      const [qkv, out] = [random([5, qkvWidth(heads)]), blank(5, qkvWidth(heads))];
      return { qkv, heads, positions: ints([0, 1, 8, 1, 3]), angles: random([9, heads.size]), inverse, out };
    });
  }
}

for (const spread of [4, 200]) {
  add('swiglu', `inputs up to ${spread}`, () => ({ x: random([7, 80], spread), out: blank(7, 40) }));
  const grad = () => ({ x: random([7, 80], spread), dy: random([7, 40], 1 / spread), dx: blank(7, 80) });
  add('swigluGrad', `inputs up to ${spread}`, grad);
}

/** The arguments, with LoRA's first product of `out` asked for as well. */
function projected(args, lows: number) {
  const [rows, width] = args.out.shape;
  return {
    ...args,
    project: { down: random([lows, width], 1 / Math.sqrt(width)), scale: 1.5, low: blank(rows, lows) },
  };
}

// The last has too many rows for `webgpu` to fuse the two.
for (const [rows, width, lows] of [
  [3, 8, 3],
  [5, 576, 48],
  [2, 3080, 13],
  [257, 24, 4],
]) {
  const name = `${rows} rows of ${width}, projected onto ${lows}`;
  const out = () => blank(rows, width);
  add('rmsNorm', name, () => {
    const x = random([rows, width], 3);
    x.row(rows - 1).fill(2 ** -9);
    return projected({ x, gain: random([width]), epsilon: 1e-5, out: out() }, lows);
  });
  add('swiglu', name, () => projected({ x: random([rows, 2 * width], 4), out: out() }, lows));
}

// Attention

/** A run of rows, and the branches that follow it. */
type Tree = [number, ...Tree[]];

function subtreeEnds(forest: Tree[], start = 0): number[] {
  const ends: number[] = [];
  for (const [length, ...branches] of forest) {
    const first = start + ends.length;
    const inner = subtreeEnds(branches, first + length);
    ends.push(...Array(length).fill(first + length + inner.length), ...inner);
  }
  return ends;
}

function addAttention(name: string, heads: Heads, forest: Tree[], spread = 1.5, tolerance?: number) {
  const ends = subtreeEnds(forest);
  const rows = ends.length;
  const forward = () => ({
    qkv: random([rows, qkvWidth(heads)], spread),
    heads,
    subtreeEnd: ints(ends),
    out: blank(rows, heads.query * heads.size),
    logSums: blank(rows, heads.query),
  });
  const backward = () => {
    const args = forward();
    oracle.attention(args);
    return { ...args, dOut: random(args.out.shape, 1 / spread), dQkv: blank(rows, qkvWidth(heads)) };
  };
  add('attention', name, forward, { tolerance });
  add('attentionGrad', name, backward, { tolerance });
}

for (const heads of HEADS) addAttention(nameOf(heads), heads, [[9, [14], [3, [8], [5]]], [6]]);
addAttention('one row', HEADS[0], [[1]]);
addAttention('one long sequence', HEADS[1], [[128]]);
addAttention('a deep forest with padding', HEADS[0], [[40, [70], [5, [33], [1], [64]], [31]], [97], [1], [1], [1]]);
addAttention('scores in the hundreds', HEADS[0], [[20, [30], [30]]], 12, 2e-3);

/**
 * Rows of [sequence, position]. The first `shared` positions of all sequences share their slots. The angles are quarter
 * turns, which are exact, so that keys round to the same f16 as in the oracle.
 */
function decoding(heads: Heads, format: 'f32' | 'f16', rows: number[][], shared = 2) {
  const lengths: number[] = [];
  for (const [sequence, position] of rows) lengths[sequence] = Math.max(lengths[sequence] ?? 0, position + 1);
  const free = shuffled(range(lengths.reduce((a, b) => a + b) + 2), 1);
  const prefix = free.splice(0, shared);
  const tables = lengths.map((length) => range(length).map((p) => prefix[p] ?? free.pop()));
  const cache = random([tables.flat().length + 2, 2 * heads.keyValue * heads.size], 1.5, format);
  for (const slot of [...free, ...rows.map(([sequence, p]) => tables[sequence][p])]) cache.row(slot).fill(Number.NaN);
  const maxContext = Math.max(...lengths);
  const angles = blank(maxContext, heads.size);
  for (const position of range(maxContext)) {
    const turns = range(heads.size / 2).map(() => below(4));
    angles
      .row(position)
      .set([...turns.map((turn) => [1, 0, -1, 0][turn]), ...turns.map((turn) => [0, 1, 0, -1][turn])]);
  }
  return {
    qkv: random([rows.length, qkvWidth(heads)], 1.5),
    turned: blank(rows.length, qkvWidth(heads)),
    angles,
    epsilon: 1e-5,
    maxContext,
    heads,
    cache,
    format,
    tables: ints(tables.flat()),
    tableStart: ints(rows.map(([sequence]) => tables.slice(0, sequence).flat().length)),
    positions: ints(rows.map(([, position]) => position)),
    out: blank(rows.length, heads.query * heads.size),
  };
}

const nextTokens = (...positions: number[]) => positions.map((position, sequence) => [sequence, position]);

for (const format of ['f32', 'f16'] as const) {
  for (const heads of format === 'f16' ? HEADS : [HEADS[1]]) {
    add('cachedAttention', `${nameOf(heads)} in ${format}`, () =>
      decoding(heads, format, nextTokens(2, 127, 128, 300)),
    );
  }
  const prompt = range(21).map((position) => [0, position]);
  add('cachedAttention', `a prompt in one call, in ${format}`, () => decoding(HEADS[1], format, [...prompt, [1, 2]]));
}
// Runs that start and end inside blocks of 32 rows, a run of one row, and a sequence that has two runs.
const RUNS = [
  [0, 0, 45],
  [1, 70, 9],
  [2, 2, 1],
  [0, 45, 3],
  [3, 31, 13],
].flatMap(([sequence, first, count]) => range(count).map((i) => [sequence, first + i]));
// So many numbers would include some below f16's normal range, where GPUs round as they please.
const exactInHalf = (shape: number[]) =>
  new Host(
    shape,
    random(shape, 1.5, 'bf16').data.map((x) => x || 1),
  );
for (const heads of HEADS) {
  add('cachedAttention', `runs of rows with ${nameOf(heads)}`, () => ({
    ...decoding(heads, 'f16', RUNS),
    qkv: exactInHalf([RUNS.length, qkvWidth(heads)]),
    inRuns: true,
  }));
}
add('cachedAttention', 'runs of rows in f32, with normed heads, projected', () => {
  const args = { ...decoding(HEADS[1], 'f32', RUNS), inRuns: true, gain: random([2 * HEADS[1].size]) };
  return projected(args, 11);
});
// `simd` keeps what it has packed of the last row's context, in strips of 16 positions.
for (const shared of [16, 21]) {
  add('cachedAttention', `contexts that part after ${shared} positions`, () =>
    decoding(HEADS[1], 'f16', nextTokens(50, 23, 31, 32, 21, 47), shared),
  );
}
for (const [name, positions] of [
  ['short contexts', [0, 40]],
  ['contexts split in three', [0, 127, 128, 400]],
  ['contexts split in sixteen', [2500, 300]],
] as const) {
  add('cachedAttention', `${name}, with normed heads and any angles, projected`, () => {
    const args = decoding(HEADS[1], 'f32', nextTokens(...positions));
    args.qkv.row(0).fill(2 ** -9); // Here epsilon matters.
    return projected({ ...args, angles: random(args.angles.shape), gain: random([2 * HEADS[1].size]) }, 11);
  });
}
add('cachedAttention', 'values beyond the range of f16', () => {
  const args = decoding(HEADS[0], 'f16', nextTokens(0));
  args.qkv.data.set([1e6, -1e6, 65519, 65520], qkvWidth(HEADS[0]) - 4);
  return args;
});

// The vocabulary

function chunkOf(vocabulary: number, temperature: number) {
  const logits = random([4, vocabulary], 12);
  logits.row(1).set(logits.row(1).map((logit) => Math.fround(logit - 20)));
  logits.row(2)[vocabulary - 1] = 30;
  logits.row(3).fill(Number.NaN);
  const tokens = ints([0, 0, 0, below(vocabulary), vocabulary - 1, 0]);
  return {
    logits,
    tokens,
    first: 2,
    count: 3,
    temperature,
    logprobs: blank(6),
    entropies: blank(6),
    logSums: blank(6),
  };
}

function drawOf(logits: Host, temperatures: number[]) {
  const rows = temperatures.length;
  return {
    logits,
    keys: ints(range(rows).map(() => below(2 ** 32) | 0)),
    temperatures: floats(temperatures),
    tokens: ints(range(rows)),
    positions: ints(range(rows).map(() => below(1000))),
    drawn: blank(rows, 8, 3),
  };
}

for (const [vocabulary, temperature] of [
  [1, 1],
  [101, 0.6],
  [1003, 2],
  [151_936, 1],
]) {
  const name = `${vocabulary} tokens at temperature ${temperature}`;
  add('tokenScores', name, () => chunkOf(vocabulary, temperature));
  add('logitGrad', name, () => {
    const args = chunkOf(vocabulary, temperature);
    oracle.tokenScores(args);
    return { ...args, dLogprobs: random([6]) };
  });
  add('draw', name, () => drawOf(random([3, vocabulary], 6), [temperature, 0, temperature]));
}
add('draw', 'many rows', () => drawOf(random([256, 101], 2), Array(256).fill(0.9)));
add('draw', 'the lowest of equal ids', () => {
  const logits = random([1, 5000]);
  for (const id of [4100, 777, 1033, 778]) logits.data[id] = 2;
  return drawOf(logits, [0]);
});
add('draw', 'the lowest of equal ids that lie far apart, at a temperature near zero too', () => {
  const logits = random([2, 12_289]);
  for (const id of [12_288, 8200, 4100]) logits.data[id] = 2;
  logits.row(1)[12_288] = 3;
  return drawOf(logits, [0, 1e-3]);
});
add('draw', 'close contests between the smallest uniforms', () => {
  const args = drawOf(random([8, 49_152]), Array(8).fill(1));
  for (const row of range(8)) {
    const uniforms = range(49_152).map((id) => uniformOfDraw(args.keys.data[row], args.positions.data[row], id));
    const luckiest = uniforms.indexOf(Math.min(...uniforms));
    const rival = uniforms.findIndex((v) => v > 0.5);
    const noise = (id) => -Math.log(-Math.log(1 - uniforms[id]));
    args.logits.row(row).fill(-40);
    args.logits.row(row)[rival] = 0;
    args.logits.row(row)[luckiest] = Math.fround(noise(rival) - noise(luckiest) + (row % 2 ? 1e-4 : -1e-4));
  }
  return args;
});

// The optimiser

add('sumSquares', 'one number', () => ({ x: random([1]), out: blank(1) }));
add('sumSquares', 'blocks with and without NaN or infinity', () => {
  const x = random([5 * SQUARES_BLOCK + 77]);
  x.data[SQUARES_BLOCK] = Number.NaN;
  x.data[3 * SQUARES_BLOCK - 1] = Number.POSITIVE_INFINITY;
  x.data[4 * SQUARES_BLOCK + 130] = Number.NEGATIVE_INFINITY;
  return { x, out: blank(6) };
});
add('adamW', 'a first and a later step', () => {
  const [weights, gradient, firstMoments, secondMoments] = range(4).map(() => random([1001]));
  secondMoments.data.set(secondMoments.data.map(Math.abs));
  for (const moments of [firstMoments, secondMoments]) moments.data.fill(0, 0, 500);
  gradient.data.fill(0, 0, 3);
  const rates = { beta1: 0.9, beta2: 0.999, decay: 0.99, stepSize: 0.3, secondCorrection: 7, epsilon: 1e-4 };
  return { weights, gradient, firstMoments, secondMoments, gradientScale: 0.25, ...rates };
});
for (const accumulate of [false, true]) {
  add('copy', accumulate ? 'added' : 'plain', () => {
    return { source: random([700]), sourceOffset: 5, target: random([900]), targetOffset: 202, count: 611, accumulate };
  });
}
