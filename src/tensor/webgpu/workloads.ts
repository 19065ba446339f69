/** Calls of the kernels that have variants, on tensors of their own, for timing them. */
import * as tf from '@tensorflow/tfjs';
import { BYTES } from '../formats';
import type { Format, Heads, Kernels, Product } from '../kernels';
import { qkvWidth } from './kernels/wgsl';

/** Gives a tensor of finite numbers, which are packed if there is a `format`. */
export type MakeTensor = (shape: readonly number[], format?: Format) => tf.Tensor;
/** Makes its tensors, and gives the calls. */
export type Workload = (make: MakeTensor) => (kernels: Kernels) => void;

export type ProductLayout = 'NT' | 'NN' | 'TN';

export interface ProductShape {
  layout: ProductLayout;
  m: number;
  n: number;
  k: number;
  format: Format;
  /** Of LoRA. */
  rank?: number;
  /** The product is repeated with so many different `b`, so that they cannot all stay in the GPU's cache. */
  copies?: number;
}

function integers(length: number, value: (index: number) => number): tf.Tensor {
  return tf.tensor1d(
    Int32Array.from({ length }, (_, index) => value(index)),
    'int32',
  );
}

export function productWork({ layout, m, n, k, format, rank, copies = 1 }: ProductShape): Workload {
  return (make) => {
    const [aTransposed, bTransposed] = [layout === 'TN', layout === 'NT'];
    const a = { tensor: make([m * k]), offset: 0, stride: aTransposed ? m : k, transposed: aTransposed };
    const c = { tensor: make([m * n]), offset: 0, stride: n };
    const lora = rank ? { low: make([m, rank]), up: make([n, rank]), rank, parts: [n] } : undefined;
    const products = Array.from({ length: copies }, (): Product => {
      const tensor = make([Math.ceil((n * k * BYTES[format]) / 4)], format);
      return {
        a,
        b: { tensor, offset: 0, stride: bTransposed ? k : n, transposed: bTransposed, format },
        c,
        m,
        n,
        k,
        lora,
      };
    });
    return (kernels) => {
      for (const product of products) kernels.matmul(product);
    };
  };
}

/** Over one sequence. */
export function attentionWork(kernel: 'attention' | 'attentionGrad', heads: Heads, rows: number): Workload {
  return (make) => {
    const [qkvShape, outShape] = [qkvWidth(heads), heads.query * heads.size].map((width) => [rows, width]);
    const subtreeEnd = integers(rows, () => rows);
    const args = { qkv: make(qkvShape), heads, subtreeEnd, out: make(outShape), logSums: make([rows, heads.query]) };
    if (kernel === 'attention') return (kernels) => kernels.attention(args);
    const gradients = { dOut: make(outShape), dQkv: make(qkvShape) };
    return (kernels) => kernels.attentionGrad({ ...args, ...gradients });
  };
}

/** Of each of several sequences that share nothing, the last `run` of `context` positions. */
export function cachedAttentionWork(heads: Heads, sequences: number, run: number, context: number): Workload {
  return (make) => {
    const [rows, slots] = [sequences * run, sequences * context];
    const args = {
      qkv: make([rows, qkvWidth(heads)]),
      turned: make([rows, qkvWidth(heads)]),
      out: make([rows, heads.query * heads.size]),
      cache: make([slots, heads.keyValue * heads.size], 'f16'),
      format: 'f16' as const,
      angles: make([context, heads.size]),
      tables: integers(slots, (slot) => slot),
      tableStart: integers(rows, (row) => Math.floor(row / run) * context),
      positions: integers(rows, (row) => context - run + (row % run)),
      heads,
      epsilon: 1e-5,
      maxContext: context,
      inRuns: run > 1,
    };
    return (kernels) => kernels.cachedAttention(args);
  };
}

export function drawWork(rows: number, vocabulary: number): Workload {
  return (make) => {
    const [keys, tokens, positions] = [0, 1, 2].map(() => integers(rows, (row) => row));
    const temperatures = tf.tensor1d(new Float32Array(rows).fill(1));
    const args = { logits: make([rows, vocabulary]), keys, temperatures, tokens, positions, drawn: make([rows, 1, 3]) };
    return (kernels) => kernels.draw(args);
  };
}

/** Gives `use` the calls of all the workloads, and disposes of their tensors afterwards. */
export async function withWorkloads<Result>(
  workloads: readonly Workload[],
  make: MakeTensor,
  use: (run: (kernels: Kernels) => void) => Promise<Result>,
): Promise<Result> {
  tf.engine().startScope();
  try {
    const calls = workloads.map((workload) => workload(make));
    return await use((kernels) => {
      for (const call of calls) call(kernels);
    });
  } finally {
    tf.engine().endScope();
  }
}
