/** A question with a known answer for each kernel, beside `matmul`, that has variants. */
import * as tf from '@tensorflow/tfjs';
import { gumbelNoise, mix } from '../../core/seed';
import type { Heads, Kernels } from '../kernels';
import type { KernelVariants } from './kernels';
import { qkvWidth } from './kernels/wgsl';

export interface Question {
  what: string;
  answer: tf.Tensor;
  expected: number[];
}

/** One sequence of more than a block, in heads of more than a panel that share their keys. */
const ROWS = 40;
const HEADS: Heads = { query: 2, keyValue: 1, size: 64 };
const [QKV_WIDTH, OUT_WIDTH] = [qkvWidth(HEADS), HEADS.query * HEADS.size];
/** Enough for a split draw to have three parts. */
const VOCABULARY = 10_000;

function range(length: number): number[] {
  return Array.from({ length }, (_, i) => i);
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** Eighths from −1 to 1, which an f16 cache holds exactly. */
function eighths(length: number, key: number): number[] {
  return range(length).map((i) => ((mix(mix(key) + i) % 17) - 8) / 8);
}

/** Not an idle buffer, which might hold an earlier right answer. */
function blank(...shape: number[]): tf.Tensor {
  return tf.tensor(new Float32Array(tf.util.sizeFromShape(shape)), shape);
}

function integers(values: number[]): tf.Tensor {
  return tf.tensor(Int32Array.from(values));
}

/** Causal attention and its gradient, in doubles. */
function attentionByHand(): Record<'qkv' | 'dOut' | 'out' | 'logSums' | 'dQkv', number[]> {
  const [qkv, dOut] = [eighths(ROWS * QKV_WIDTH, 1), eighths(ROWS * OUT_WIDTH, 2)];
  const [out, dQkv, logSums] = [dOut.map(() => 0), qkv.map(() => 0), [] as number[]];
  const [dimensions, scale] = [range(HEADS.size), 1 / Math.sqrt(HEADS.size)];
  for (const row of range(ROWS)) {
    const keys = range(row + 1).map((seen) => seen * QKV_WIDTH + OUT_WIDTH);
    for (const head of range(HEADS.query)) {
      const [query, output] = [QKV_WIDTH, OUT_WIDTH].map((width) => row * width + head * HEADS.size);
      const scores = keys.map((key) => scale * sum(dimensions.map((d) => qkv[query + d] * qkv[key + d])));
      const logSum = Math.log(sum(scores.map(Math.exp)));
      const weights = scores.map((score) => Math.exp(score - logSum));
      const dWeights = keys.map((key) => sum(dimensions.map((d) => dOut[output + d] * qkv[key + HEADS.size + d])));
      const baseline = sum(weights.map((weight, j) => weight * dWeights[j]));
      logSums.push(logSum);
      for (const [j, key] of keys.entries()) {
        const [value, dScore] = [key + HEADS.size, scale * weights[j] * (dWeights[j] - baseline)];
        for (const d of dimensions) {
          out[output + d] += weights[j] * qkv[value + d];
          dQkv[query + d] += dScore * qkv[key + d];
          dQkv[key + d] += dScore * qkv[query + d];
          dQkv[value + d] += weights[j] * dOut[output + d];
        }
      }
    }
  }
  return { qkv, dOut, out, logSums, dQkv };
}

function sequenceOf(qkv: number[]): { qkv: tf.Tensor; heads: Heads; subtreeEnd: tf.Tensor } {
  return { qkv: tf.tensor(qkv, [ROWS, QKV_WIDTH]), heads: HEADS, subtreeEnd: integers(Array(ROWS).fill(ROWS)) };
}

function attention(kernels: Kernels): Question[] {
  const known = attentionByHand();
  const [out, logSums] = [blank(ROWS, OUT_WIDTH), blank(ROWS, HEADS.query)];
  kernels.attention({ ...sequenceOf(known.qkv), out, logSums });
  return [
    { what: 'attention', answer: out, expected: known.out },
    { what: "attention's log-sum", answer: logSums, expected: known.logSums },
  ];
}

function attentionGrad(kernels: Kernels): Question[] {
  const known = attentionByHand();
  const [out, dOut] = [known.out, known.dOut].map((values) => tf.tensor(values, [ROWS, OUT_WIDTH]));
  const [logSums, dQkv] = [tf.tensor(known.logSums, [ROWS, HEADS.query]), blank(ROWS, QKV_WIDTH)];
  kernels.attentionGrad({ ...sequenceOf(known.qkv), out, logSums, dOut, dQkv });
  return [{ what: "attention's gradient", answer: dQkv, expected: known.dQkv }];
}

/** Every angle is zero, so the answer is that of `attention`. */
function prefill(kernels: Kernels): Question[] {
  const known = attentionByHand();
  const angles = range(ROWS * HEADS.size).map((i) => (i % HEADS.size < HEADS.size / 2 ? 1 : 0));
  const out = blank(ROWS, OUT_WIDTH);
  kernels.cachedAttention({
    qkv: tf.tensor(known.qkv, [ROWS, QKV_WIDTH]),
    turned: blank(ROWS, QKV_WIDTH),
    out,
    heads: HEADS,
    cache: tf.tensor(new Int32Array(ROWS * HEADS.size), [ROWS, HEADS.size]),
    format: 'f16',
    angles: tf.tensor(angles, [ROWS, HEADS.size]),
    tables: integers(range(ROWS).reverse()),
    tableStart: integers(Array(ROWS).fill(0)),
    positions: integers(range(ROWS)),
    epsilon: 1e-5,
    maxContext: ROWS,
    inRuns: true,
  });
  return [{ what: 'attention over a prompt', answer: out, expected: known.out }];
}

/** One row at temperature 0 and one at 1, both with key 0 and at position 0. */
function draw(kernels: Kernels): Question[] {
  const logits = eighths(VOCABULARY, 3).map((logit, id) => logit + id / 8192);
  const logSum = Math.log(sum(logits.map(Math.exp)));
  const entropy = sum(logits.map((logit) => Math.exp(logit - logSum) * (logSum - logit)));
  const expected = [logits, logits.map((logit, id) => logit + gumbelNoise(0, 0, id))].flatMap((scores) => {
    const token = scores.indexOf(Math.max(...scores));
    return [token, logits[token] - logSum, entropy];
  });
  const [keys, tokens, positions] = range(3).map(() => integers([0, 0]));
  const drawn = blank(2, 1, 3);
  const rows = { logits: tf.tensor([logits, logits]), temperatures: tf.tensor([0, 1]) };
  kernels.draw({ ...rows, keys, tokens, positions, drawn });
  return [{ what: 'a draw', answer: drawn, expected }];
}

export const VARIANT_QUESTIONS: Record<keyof KernelVariants, (kernels: Kernels) => Question[]> = {
  attention,
  attentionGrad,
  prefill,
  draw,
};
