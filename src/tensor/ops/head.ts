/** From hidden rows to tokens. Logits exist for one chunk of rows at a time. */
import * as tf from '@tensorflow/tfjs';
import { gumbelNoise } from '../../core/seed';
import { activeDevice } from '../backend';
import type { Device } from '../device';
import type { Draw, LogitChunk, View } from '../kernels';
import { fused, trained } from './fused';
import { firstRows, type Table, takeRows, wholeTable } from './gather';
import { assign, view, weightView } from './storage';

/** The most that a chunk of logits takes. */
export const LOGIT_CHUNK_BYTES = 32 * 2 ** 20;

const vocabularyOf = (table: Table): number => table.reduce((sum, shard) => sum + shard.rows, 0);
const fromRow = (tensor: tf.Tensor, row: number): View => ({ ...view(tensor), offset: row * view(tensor).stride });

function project(device: Device, hidden: View, rows: number, table: Table, logits: tf.Tensor): void {
  firstRows(table).forEach((offset, index) => {
    const shard = table[index];
    const c = { ...view(logits), offset };
    const { rows: n, columns: k, scale } = shard;
    device.kernels.matmul({ a: hidden, b: weightView(shard, true), c, m: rows, n, k, scale });
  });
}

/** From the gradient that stands in a chunk's logits to that of its rows of `hidden`. */
function projectBack(device: Device, { logits, first, count }: LogitChunk, table: Table, dHidden: tf.Tensor): void {
  firstRows(table).forEach((offset, index) => {
    const shard = table[index];
    const { rows: k, columns: n, scale } = shard;
    const [a, c] = [{ ...view(logits), offset }, fromRow(dHidden, first)];
    device.kernels.matmul({ a, b: weightView(shard), c, m: count, n, k, scale, accumulate: index > 0 });
  });
}

/** Row i of `x` times `factors[i]`. It makes a call a row, which only `simd` can afford. */
function scaleRows(device: Device, x: tf.Tensor, factors: tf.Tensor): tf.Tensor {
  const [rows, n] = x.shape as [number, number];
  const out = device.empty(x.shape);
  for (let row = 0; row < rows; row++) {
    const a = { tensor: factors, offset: row, stride: 1 };
    device.kernels.matmul({ a, b: fromRow(x, row), c: fromRow(out, row), m: 1, n, k: 1 });
  }
  return out;
}

function referenceLogits(hidden: tf.Tensor2D, table: Table): tf.Tensor2D {
  return tf.matMul(hidden, wholeTable(table), false, true).mul(table[0].scale ?? 1);
}

/** The log-probability of `tokens[i]` after row i, and the entropy there. Only the first has a gradient. */
export function scoreTokens(
  hidden: tf.Tensor2D,
  table: Table,
  ids: Int32Array,
  temperature: number,
): { logprobs: tf.Tensor1D; entropies: tf.Tensor1D } {
  const vocabulary = vocabularyOf(table);
  const device = activeDevice();
  if (!device) {
    const all = tf.logSoftmax(referenceLogits(hidden, table).div(temperature));
    return {
      logprobs: all.mul(tf.oneHot(tf.tensor1d(ids, 'int32'), vocabulary)).sum(1),
      entropies: tf.neg(all.exp().mul(all).sum<tf.Tensor1D>(1)),
    };
  }
  const [rows, width] = hidden.shape;
  const chunkRows = Math.min(rows, Math.max(1, Math.floor(LOGIT_CHUNK_BYTES / (4 * vocabulary))));
  const eachChunk = (input: tf.Tensor, visit: (chunk: LogitChunk) => void): void => {
    const tokens = tf.tensor1d(ids, 'int32');
    const logits = device.empty([chunkRows, vocabulary]);
    for (let first = 0; first < rows; first += chunkRows) {
      const count = Math.min(chunkRows, rows - first);
      project(device, fromRow(input, first), count, table, logits);
      visit({ logits, tokens, first, count, temperature });
    }
  };
  const entropies = device.empty([rows]) as tf.Tensor1D;
  if (device.name === 'simd' && tf.engine().isTapeOn() && !table.some(({ tensor }) => trained(tensor))) {
    // A row's gradient is a multiple of that of its own log-probability, which can be taken while its logits exist.
    const logprobs = fused<tf.Tensor1D>(
      [hidden],
      () => {
        const [out, logSums, slopes] = [device.empty([rows]), device.empty([rows]), device.empty(hidden.shape)];
        const dLogprobs = tf.ones([rows]);
        eachChunk(hidden, (chunk) => {
          device.kernels.tokenScores({ ...chunk, logprobs: out, entropies, logSums });
          device.kernels.logitGrad({ ...chunk, logSums, dLogprobs });
          projectBack(device, chunk, table, slopes);
        });
        return [out, slopes];
      },
      (dLogprobs, [slopes]) => [scaleRows(device, slopes, dLogprobs)],
    );
    return { logprobs, entropies };
  }
  const logprobs = fused<tf.Tensor1D>(
    [hidden, ...table.map((shard) => trained(shard.tensor))],
    () => {
      const [out, logSums] = [device.empty([rows]), device.empty([rows])];
      eachChunk(hidden, (chunk) => device.kernels.tokenScores({ ...chunk, logprobs: out, entropies, logSums }));
      return [out, hidden, logSums];
    },
    (dLogprobs, [input, logSums]) => {
      const { logitGrad, matmul } = device.kernels;
      const dHidden = device.empty(hidden.shape);
      const dShards = table.map(({ tensor }) => trained(tensor) && device.empty(tensor.shape));
      eachChunk(input, (chunk) => {
        const { first, count } = chunk;
        logitGrad({ ...chunk, logSums, dLogprobs });
        projectBack(device, chunk, table, dHidden);
        firstRows(table).forEach((offset, index) => {
          const [shard, dShard] = [table[index], dShards[index]];
          if (!dShard) return;
          const b = fromRow(input, first);
          matmul({
            a: { ...view(chunk.logits, true), offset },
            b,
            c: view(dShard),
            m: shard.rows,
            n: width,
            k: count,
            scale: shard.scale,
            accumulate: first > 0,
          });
        });
      });
      return [dHidden, ...dShards];
    },
  );
  return { logprobs, entropies };
}

/** The decoder's state on the device; see `Draw`. */
export type DrawState = Record<Exclude<keyof Draw, 'logits'>, tf.Variable>;

/**
 * Samples each row's next token and moves `state` on by one step. Row i of `state` draws from row `sources[i]` of
 * `hidden`, if they are given.
 */
export function drawTokens(hidden: tf.Tensor2D, table: Table, state: DrawState, sources?: Int32Array): void {
  const device = activeDevice();
  const distinct = device?.empty([hidden.shape[0], vocabularyOf(table)]) ?? referenceLogits(hidden, table);
  if (device) project(device, view(hidden), hidden.shape[0], table, distinct);
  const logits = sources ? takeRows(distinct, sources) : distinct;
  if (device) device.kernels.draw({ ...state, logits });
  else drawReference(logits, state);
}

function drawReference(logits: tf.Tensor, state: DrawState): void {
  const [keys, positions, temperatures] = [state.keys, state.positions, state.temperatures].map((t) => t.dataSync());
  const [rows, vocabulary] = logits.shape as [number, number];
  const steps = state.drawn.size / (3 * rows);
  const noise = Float32Array.from({ length: logits.size }, (_, i) => {
    const row = Math.floor(i / vocabulary);
    return temperatures[row] ? gumbelNoise(keys[row], positions[row], i % vocabulary) : 0;
  });
  const divisors = Array.from(temperatures, (temperature) => [temperature || 1]);
  const logprobs = tf.logSoftmax(logits.div(divisors));
  const tokens = logprobs.add(tf.tensor(noise, logits.shape)).argMax(1);
  const chosen = logprobs.mul(tf.oneHot(tokens, vocabulary)).sum(1);
  const entropies = logprobs.exp().mul(logprobs).sum(1).neg();
  const record = tf.stack([tokens.toFloat(), chosen, entropies], 1).expandDims(1); // [rows, 1, 3]
  const due = Array.from(positions, (position) =>
    Array.from({ length: steps }, (_, step) => [step === position % steps]),
  );
  state.drawn.assign(tf.where(due, record, state.drawn.reshape([rows, steps, 3])).reshape(state.drawn.shape));
  state.tokens.assign(tokens);
  assign(
    state.positions,
    Int32Array.from(positions, (position) => position + 1),
  );
}
