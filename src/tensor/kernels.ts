/**
 * The kernels that `simd` and `webgpu` each supply, and that the fused ops in `ops/` are built from.
 *
 * Tensors are row-major and float32 unless said otherwise. Kernels write into tensors that the caller made, whose
 * former content is undefined. Model widths and head sizes are multiples of 8; every other size is arbitrary, but
 * never zero. The order of each sum depends on the arguments alone: no atomics, no timing.
 */
import type { Tensor } from '@tensorflow/tfjs';

/**
 * Numbers in groups of `GROUP`, counted through the whole tensor whatever its rows. A group is one int32 element with
 * a bf16 `step` in its low half and a bf16 `lowest` in its high half, and then a code for each number, which is
 * `lowest + step · code`. An `int8` code is a byte. Of eight `int4` codes, code j is in the low half of byte j, and code
 * j + 4 in the high half.
 */
export type Quantised = 'int8' | 'int4';
export const GROUP = 32;

/** How numbers are stored. The 16-bit ones lie two to an int32 element, the first in the low half. */
export type Format = 'f32' | 'bf16' | 'f16' | Quantised;

/** A matrix inside a tensor: element (i, j) is number `offset + i * stride + j`, with i and j swapped if `transposed`. */
export interface View {
  tensor: Tensor;
  offset: number;
  stride: number;
  transposed?: boolean;
  /**
   * Only the `b` of a product is ever packed; its offset and stride are then multiples of 8. If it is quantised, its
   * offset is 0 and its lines' length is a multiple of 8 too.
   */
  format?: Format;
}

/** `c = scale · a·b`, plus each optional term. At most one of `a` and `b` is transposed, and `c` never is. */
export interface Product {
  a: View; // [m, k]
  b: View; // [k, n]
  c: View; // [m, n]
  m: number;
  n: number;
  k: number;
  scale?: number;
  /** Add what `c` holds. Never together with `bias`, `residual` or `lora`. */
  accumulate?: boolean;
  bias?: Tensor; // [n]
  residual?: Tensor; // [m, n]
  /**
   * The columns fall into up to three `parts`, whose sizes are multiples of 8. Column j of part p gains
   * `Σ_r low[i, p·rank + r] · up[j, r]`, not scaled.
   */
  lora?: { low: Tensor; up: Tensor; rank: number; parts: readonly number[] };
}

/** A `qkv` row holds all query heads, then all key heads, then all value heads, each of `size` numbers. */
export interface Heads {
  query: number;
  keyValue: number;
  size: number;
}

/**
 * `x / sqrt(mean(x²) + epsilon) · gain` over each row. With `heads`, `x` is `qkv` and each head is normed alone:
 * queries with the first half of `gain`, keys with the second, while values pass unchanged.
 */
export interface Norm {
  x: Tensor;
  gain: Tensor;
  epsilon: number;
  heads?: Heads;
}

/**
 * LoRA's first product, `low = scale · out·downᵀ`, of the rows `out` that a kernel makes. It goes with that kernel,
 * because on a GPU a dispatch of its own would take longer than the arithmetic.
 */
export interface Projection {
  down: Tensor; // [lows, the width of out]
  scale: number;
  low: Tensor; // [rows, lows]
}

/** What happens to queries and keys before they meet: `rmsNorm` by heads if there is a `gain`, and then `rope`. */
export interface Rotary {
  positions: Tensor; // int32 [rows]
  angles: Tensor;
  gain?: Tensor;
  epsilon: number;
}

/** One layer's KV cache and the way into it. A row's token at position p lives in slot `tables[tableStart[row] + p]`. */
export interface CacheAccess extends Rotary {
  qkv: Tensor;
  heads: Heads;
  /** [slots, key heads then value heads]. Values beyond the range of f16 are clamped to it. */
  cache: Tensor;
  format: 'f32' | 'f16';
  tables: Tensor; // int32
  tableStart: Tensor; // int32 [rows]
  /** Every position is below this. */
  maxContext: number;
  /** A hint that neighbouring rows mostly belong to one sequence, as a prompt's do. */
  inRuns?: boolean;
}

/** `logits` holds the targets from `first` on. Its rows past `count` are to be ignored. */
export interface LogitChunk {
  logits: Tensor; // [at least count, vocabulary]
  tokens: Tensor; // int32 [targets]
  first: number;
  count: number;
  temperature: number;
}

/**
 * Draws one token a row by Gumbel-max: the lowest id with the largest `logit / temperature − ln(−ln(1 − v))`, where
 * `v = ((mix(mix(key ^ mix(position)) ^ mix(id + 0x9e3779b9)) >>> 9) + 0.5) / 2²³` and `mix` is that of `core/seed`.
 * Temperature 0 takes the largest logit and reports at temperature 1. Then, in place:
 * `drawn[row, position % steps] = [token, logprob, entropy]`, `tokens[row] = token`, `positions[row] += 1`.
 */
export interface Draw {
  logits: Tensor; // [rows, vocabulary]
  keys: Tensor; // int32 [rows]
  temperatures: Tensor; // [rows]
  tokens: Tensor; // int32 [rows]
  positions: Tensor; // int32 [rows]
  drawn: Tensor; // [rows, steps, 3]
}

/**
 * In place, with `g = gradient · gradientScale`: `m = β₁m + (1−β₁)g`, `v = β₂v + (1−β₂)g²`,
 * `w = w·decay − stepSize · m / (sqrt(v · secondCorrection) + epsilon)`, and `gradient = 0`.
 */
export interface AdamStep {
  weights: Tensor;
  gradient: Tensor;
  firstMoments: Tensor;
  secondMoments: Tensor;
  gradientScale: number;
  beta1: number;
  beta2: number;
  decay: number;
  stepSize: number;
  secondCorrection: number;
  epsilon: number;
}

export interface Copy {
  source: Tensor;
  sourceOffset: number;
  target: Tensor;
  targetOffset: number;
  count: number;
  accumulate: boolean;
}

/** How many numbers go into each output of `sumSquares`. */
export const SQUARES_BLOCK = 4096;

export interface Kernels {
  matmul(product: Product): void;

  /**
   * `out[i] = table[ids[i] − firstRow]` for each id that falls inside the table; other rows of `out` stay as they are.
   * A one-dimensional `out` has rows of one number.
   */
  gatherRows(args: {
    table: Tensor;
    format: Format;
    firstRow: number;
    tableRows: number;
    ids: Tensor;
    out: Tensor;
  }): void;
  /** `out[r] = Σ source[order[e]]` for e from `starts[r]` up to `starts[r + 1]`; zero where there are none. */
  sumRows(args: { source: Tensor; order: Tensor; starts: Tensor; out: Tensor }): void;

  /** Never with both `heads` and `project`. */
  rmsNorm(args: Norm & { out: Tensor; project?: Projection }): void;
  /** `gainTerms`, of the shape of `x`, gets `dy · x / rms` (zero for values): summed, it is the gain's gradient. */
  rmsNormGrad(args: Norm & { dy: Tensor; dx: Tensor; gainTerms?: Tensor }): void;

  /**
   * Turns each pair (d, d + size/2) of every query and key head by the angle whose cosine is `angles[position, d]` and
   * whose sine is `angles[position, d + size/2]`, or back by it if `inverse`. Values are copied.
   */
  rope(args: { qkv: Tensor; heads: Heads; positions: Tensor; angles: Tensor; inverse: boolean; out: Tensor }): void;

  /**
   * Row i sees row j when `j <= i < subtreeEnd[j]`. Scores are divided by `sqrt(size)`. Query head h uses key head
   * `floor(h / (query / keyValue))`. `out` is [rows, query · size]; `logSums` is [rows, query], each `ln Σ exp(score)`.
   */
  attention(args: { qkv: Tensor; heads: Heads; subtreeEnd: Tensor; out: Tensor; logSums: Tensor }): void;
  attentionGrad(args: {
    qkv: Tensor;
    heads: Heads;
    subtreeEnd: Tensor;
    out: Tensor;
    logSums: Tensor;
    dOut: Tensor;
    dQkv: Tensor;
  }): void;
  /**
   * Writes `qkv` to `turned` as `Rotary` says, and stores every row's keys and values from there in its slot. Then each
   * row attends to its table's positions up to and including its own, as stored. Only padding rows share a slot, and
   * their results are ignored.
   */
  cachedAttention(args: CacheAccess & { turned: Tensor; out: Tensor; project?: Projection }): void;

  /** A row of `x` is gate then up: `out = silu(gate) · up`. */
  swiglu(args: { x: Tensor; out: Tensor; project?: Projection }): void;
  swigluGrad(args: { x: Tensor; dy: Tensor; dx: Tensor }): void;

  /** Of `softmax(logits / temperature)`: writes element `first + row` of each of the three outputs, all [targets]. */
  tokenScores(args: LogitChunk & { logprobs: Tensor; entropies: Tensor; logSums: Tensor }): void;
  /** In place: `logits = dLogprobs[target] · (onehot(token) − softmax(logits / temperature)) / temperature`. */
  logitGrad(args: LogitChunk & { logSums: Tensor; dLogprobs: Tensor }): void;
  draw(args: Draw): void;

  /** `out[b]` is the sum of squares of block b, or −1 if the block holds a NaN or an infinity. */
  sumSquares(args: { x: Tensor; out: Tensor }): void;
  adamW(step: AdamStep): void;
  /** Between two different tensors. */
  copy(args: Copy): void;
}
