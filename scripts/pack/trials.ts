/** Each kernel at a model's shapes, with the arithmetic and the memory traffic that no variant can avoid. */
import * as tf from '@tensorflow/tfjs';
import { linearSpecs } from '../../src/model/layout';
import { qkvWidth, type Shape } from '../../src/model/shape';
import { BYTES } from '../../src/tensor/formats';
import { type Kernels, SQUARES_BLOCK } from '../../src/tensor/kernels';
import type { CONTESTS } from '../../src/tensor/webgpu/contests';
import { shapeClassOf } from '../../src/tensor/webgpu/kernels/matmul';
import {
  attentionWork,
  cachedAttentionWork,
  drawWork,
  type MakeTensor,
  type ProductShape,
  productWork,
  type Workload,
} from '../../src/tensor/webgpu/workloads';

export interface Trial {
  kernel: string;
  shape: string;
  workload: Workload;
  /** Which part of a choice names its variant, if it has several. */
  key?: keyof typeof CONTESTS.hardware;
  /** How many calls of the kernel the workload makes. */
  calls?: number;
  /** Of one call. A function such as exp counts as one operation, and each number is read or written once. */
  flops: number;
  bytes: number;
}

export interface Sizes {
  /** Rows of a small decoding step, a large one, a short prefill and a micro-batch. */
  rows: readonly [number, number, number, number];
  context: number;
  /** A product of few rows goes through this many bytes of different weights, as a decoding step does. */
  spreadBytes: number;
  maxTensorBytes: number;
}

const RANK = 16;

function productTrials(shape: Shape, { rows, spreadBytes, maxTensorBytes }: Sizes): Trial[] {
  const trial = (name: string, product: ProductShape): Trial => {
    const { layout, m, n, k, format, rank = 0 } = product;
    const weightBytes = n * k * BYTES[format];
    const copies = m <= rows[1] && layout === 'NT' ? Math.max(1, Math.ceil(spreadBytes / weightBytes)) : 1;
    return {
      kernel: `matmul ${name}`,
      shape: `${layout} ${m}x${n}x${k} ${format}`,
      workload: productWork({ ...product, copies }),
      key: shapeClassOf(product),
      calls: copies,
      flops: 2 * m * n * (k + rank),
      bytes: weightBytes + 4 * (m * k + m * n + rank * (m + n)),
    };
  };
  const layers = Object.entries(linearSpecs(shape, 0)).map(([name, { inputs, parts }]) => {
    return { name, k: inputs, n: parts.reduce((sum, part) => sum + part.outputs, 0) };
  });
  const [few, batch, , many] = rows;
  const { width, inner } = shape;
  const shard = Math.min(shape.vocabulary, 8 * Math.floor(maxTensorBytes / (16 * width)));
  const forward = { layout: 'NT', format: 'bf16' } as const;
  return [
    ...rows.flatMap((m) => layers.map(({ name, n, k }) => trial(name, { ...forward, m, n, k, rank: RANK }))),
    ...[few, batch].map((m) => trial('head', { ...forward, m, n: shard, k: width })),
    ...[batch, many].map((m) =>
      trial('gateUp', { layout: 'NT', format: 'int4', m, n: 2 * inner, k: width, rank: RANK }),
    ),
    ...layers.map(({ name, n, k }) => trial(name, { layout: 'NN', format: 'bf16', m: many, n: k, k: n })),
    trial('LoRA A', { layout: 'NT', format: 'f32', m: many, n: RANK, k: inner }),
    trial('LoRA dB', { layout: 'TN', format: 'f32', m: inner, n: RANK, k: many }),
  ];
}

function attentionTrials(shape: Shape, { rows: [few, batch, , many], context }: Sizes): Trial[] {
  const { heads } = shape;
  const [queries, qkv] = [heads.query * heads.size, qkvWidth(shape)];
  const pairs = (many * (many + 1)) / 2;
  const cacheRow = 2 * heads.keyValue * heads.size * BYTES.f16;
  const passing = { shape: `${many} rows`, flops: 4 * pairs * queries, bytes: 4 * many * (qkv + queries) };
  return [
    { ...passing, kernel: 'attention', key: 'attention', workload: attentionWork('attention', heads, many) },
    {
      kernel: 'attentionGrad',
      key: 'attentionGrad',
      shape: passing.shape,
      workload: attentionWork('attentionGrad', heads, many),
      flops: 2 * passing.flops,
      bytes: 2 * passing.bytes,
    },
    { ...passing, kernel: 'cachedAttention', key: 'prefill', workload: cachedAttentionWork(heads, 1, many, many) },
    ...[few, batch].map((rows) => ({
      kernel: 'cachedAttention',
      shape: `${rows} contexts of ${context}`,
      workload: cachedAttentionWork(heads, rows, 1, context),
      flops: 4 * rows * context * queries,
      bytes: rows * (context * cacheRow + 4 * (qkv + queries)),
    })),
  ];
}

/** The kernels that do a few operations on each number. */
function elementTrials(shape: Shape, { rows: [few, batch, , rows] }: Sizes): Trial[] {
  const { width, inner, heads, vocabulary } = shape;
  const ids = (length: number): tf.Tensor => tf.tensor1d(Int32Array.from({ length }, (_, i) => i));
  /** `each` is the operations and the numbers moved for each of `[lines, columns]`. */
  function trial<Name extends keyof Kernels>(
    kernel: Name,
    [lines, columns]: number[],
    each: [flops: number, numbers: number],
    argsOf: (make: MakeTensor, like: () => tf.Tensor) => Parameters<Kernels[Name]>[0],
  ): Trial {
    const workload: Workload = (make) => {
      const args = argsOf(make, () => make([lines, columns]));
      return (kernels) => kernels[kernel](args as never);
    };
    const [flops, numbers] = each.map((count) => count * lines * columns);
    return { kernel, shape: `${lines}x${columns}`, workload, flops, bytes: 4 * numbers };
  }
  const [stream, gated, logits] = [
    [rows, width],
    [rows, inner],
    [batch, vocabulary],
  ];
  const chunk = (make: MakeTensor) => ({
    tokens: ids(batch),
    first: 0,
    count: batch,
    temperature: 1,
    logSums: make([batch]),
  });
  const rates = {
    gradientScale: 1,
    beta1: 0.9,
    beta2: 0.999,
    decay: 1,
    stepSize: 1e-4,
    secondCorrection: 1,
    epsilon: 1e-8,
  };
  return [
    trial('gatherRows', stream, [0, 2], (_, like) => ({
      table: like(),
      format: 'f32',
      firstRow: 0,
      tableRows: rows,
      ids: ids(rows),
      out: like(),
    })),
    trial('sumRows', stream, [1, 2], (_, like) => ({
      source: like(),
      order: ids(rows),
      starts: ids(rows + 1),
      out: like(),
    })),
    trial('rmsNorm', stream, [4, 2], (make, like) => ({ x: like(), gain: make([width]), epsilon: 1e-5, out: like() })),
    trial('rmsNormGrad', stream, [10, 3], (make, like) => ({
      x: like(),
      gain: make([width]),
      epsilon: 1e-5,
      dy: like(),
      dx: like(),
    })),
    trial('rope', [rows, qkvWidth(shape)], [3, 2], (make, like) => ({
      qkv: like(),
      heads,
      positions: ids(rows),
      angles: make([rows, heads.size]),
      inverse: false,
      out: like(),
    })),
    trial('swiglu', gated, [5, 3], (make, like) => ({ x: make([rows, 2 * inner]), out: like() })),
    trial('swigluGrad', gated, [12, 5], (make, like) => ({
      x: make([rows, 2 * inner]),
      dy: like(),
      dx: make([rows, 2 * inner]),
    })),
    trial('tokenScores', logits, [7, 1], (make, like) => ({
      ...chunk(make),
      logits: like(),
      logprobs: make([batch]),
      entropies: make([batch]),
    })),
    trial('logitGrad', logits, [6, 2], (make, like) => ({ ...chunk(make), logits: like(), dLogprobs: make([batch]) })),
    trial('sumSquares', gated, [2, 1], (make, like) => ({
      x: like(),
      out: make([Math.ceil((rows * inner) / SQUARES_BLOCK)]),
    })),
    trial('adamW', gated, [14, 8], (_, like) => ({
      ...rates,
      weights: like(),
      gradient: like(),
      firstMoments: like(),
      secondMoments: like(),
    })),
    trial('copy', gated, [0, 2], (_, like) => ({
      source: like(),
      sourceOffset: 0,
      target: like(),
      targetOffset: 0,
      count: rows * inner,
      accumulate: false,
    })),
    ...[few, batch].map((count) => ({
      kernel: 'draw',
      key: 'draw' as const,
      shape: `${count}x${vocabulary}`,
      workload: drawWork(count, vocabulary),
      flops: 30 * count * vocabulary,
      bytes: 4 * count * vocabulary,
    })),
  ];
}

export function trialsOf(shape: Shape, sizes: Sizes): Trial[] {
  return [...productTrials(shape, sizes), ...attentionTrials(shape, sizes), ...elementTrials(shape, sizes)];
}
