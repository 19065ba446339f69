/** The kernel contract in plain JavaScript and 64 bits, as slow and as obvious as can be. */
import { mix } from '../../src/core/seed';
import { SQUARES_BLOCK } from '../../src/tensor/kernels';

/** Stands in for a tensor. `data` has an entry for each number, also where the device packs two to an element. */
export class Host {
  constructor(
    readonly shape: number[],
    readonly data: Float64Array,
    readonly type: 'f32' | 'int32' | 'bf16' | 'f16' | 'int8' | 'int4' = 'f32',
    /** What a quantised tensor is stored as. */
    readonly words?: Uint32Array,
  ) {}

  get width() {
    return this.data.length / this.shape[0];
  }

  row(index: number) {
    return this.data.subarray(index * this.width, (index + 1) * this.width);
  }
}

export const range = (count: number) => Array.from({ length: count }, (_, index) => index);

function sum(count: number, term: (index: number) => number) {
  let total = 0;
  for (let i = 0; i < count; i++) total += term(i);
  return total;
}

const dot = (x, y) => sum(x.length, (i) => x[i] * y[i]);
const sigmoid = (x) => 1 / (1 + Math.exp(-x));

/** To the nearest f16, ties to even. */
export function roundToHalf(value: number) {
  const size = Math.min(Math.abs(value), 65504);
  const step = 2 ** (Math.max(Math.floor(Math.log2(size)), -14) - 10);
  const steps = size / step;
  return Math.sign(value) * step * (steps % 2 === 0.5 ? Math.floor(steps) : Math.round(steps));
}

function softmax(scores) {
  const top = scores.reduce((a, b) => Math.max(a, b));
  const logSum = top + Math.log(sum(scores.length, (i) => Math.exp(scores[i] - top)));
  const weights = scores.map((score) => Math.exp(score - logSum));
  return { weights, logSum, entropy: sum(scores.length, (i) => weights[i] * (logSum - scores[i])) };
}

const headOf = (tensor, row, head, size) => tensor.row(row).subarray(head * size, (head + 1) * size);
const keyHeadOf = (head, { query, keyValue }) => Math.floor(head / (query / keyValue));

function addTo(target, factor, source) {
  for (let d = 0; d < target.length; d++) target[d] += factor * source[d];
}

function attend(query, keys, values) {
  const { weights, logSum } = softmax(keys.map((key) => dot(query, key) / Math.sqrt(query.length)));
  const out = query.map((_, d) => sum(keys.length, (j) => weights[j] * values[j][d]));
  return { weights, logSum, out };
}

/** Each query head of each row, with the rows that it sees. */
function* queriesOf({ qkv, heads, subtreeEnd }) {
  for (const i of range(qkv.shape[0])) {
    const seen = range(i + 1).filter((j) => i < subtreeEnd.data[j]);
    for (const head of range(heads.query)) {
      const keyHead = heads.query + keyHeadOf(head, heads);
      const parts = (tensor) => ({
        query: headOf(tensor, i, head, heads.size),
        keys: seen.map((j) => headOf(tensor, j, keyHead, heads.size)),
        values: seen.map((j) => headOf(tensor, j, keyHead + heads.keyValue, heads.size)),
      });
      yield { i, head, parts };
    }
  }
}

/** Each stretch that is normed as one; a value head has no gain. */
function* normUnits({ x, gain, epsilon, heads }) {
  const size = heads?.size ?? x.width;
  for (let start = 0; start < x.data.length; start += size) {
    const head = (start % x.width) / size;
    const of = (tensor) => tensor.data.subarray(start, start + size);
    const half = !heads || head < heads.query ? 0 : 1;
    const isValue = heads && head >= heads.query + heads.keyValue;
    const rms = Math.sqrt(dot(of(x), of(x)) / size + epsilon);
    yield { of, rms, gains: isValue ? undefined : gain.data.subarray(half * size, (half + 1) * size) };
  }
}

function projectRows({ out, project }) {
  if (!project) return;
  const { down, scale, low } = project;
  for (const i of range(out.shape[0]))
    low.row(i).set(range(low.width).map((j) => scale * dot(out.row(i), down.row(j))));
}

export function uniformOfDraw(key: number, position: number, id: number) {
  return ((mix(mix(key ^ mix(position)) ^ mix(id + 0x9e3779b9)) >>> 9) + 0.5) / 2 ** 23;
}

export const oracle = {
  matmul({ a, b, c, m, n, k, scale = 1, accumulate, bias, residual, lora }) {
    const at = (view, i, j) => view.offset + (view.transposed ? j * view.stride + i : i * view.stride + j);
    const partOf = lora?.parts.flatMap((size, part) => Array(size).fill(part));
    for (let i = 0; i < m; i++) {
      for (let j = 0; j < n; j++) {
        let value = scale * sum(k, (d) => a.tensor.data[at(a, i, d)] * b.tensor.data[at(b, d, j)]);
        if (accumulate) value += c.tensor.data[at(c, i, j)];
        if (bias) value += bias.data[j];
        if (residual) value += residual.row(i)[j];
        if (lora) value += dot(lora.up.row(j), lora.low.row(i).subarray(partOf[j] * lora.rank));
        c.tensor.data[at(c, i, j)] = value;
      }
    }
  },

  gatherRows({ table, firstRow, tableRows, ids, out }) {
    ids.data.forEach((id, i) => {
      if (id >= firstRow && id < firstRow + tableRows) out.row(i).set(table.row(id - firstRow));
    });
  },

  sumRows({ source, order, starts, out }) {
    out.data.fill(0);
    for (const r of range(out.shape[0])) {
      for (let e = starts.data[r]; e < starts.data[r + 1]; e++) addTo(out.row(r), 1, source.row(order.data[e]));
    }
  },

  rmsNorm(args) {
    for (const { of, rms, gains } of normUnits(args)) {
      of(args.out).set(of(args.x).map((x, d) => (gains ? (x / rms) * gains[d] : x)));
    }
    projectRows(args);
  },

  rmsNormGrad(args) {
    for (const { of, rms, gains } of normUnits(args)) {
      const [x, dy] = [of(args.x), of(args.dy)];
      if (args.gainTerms) of(args.gainTerms).set(x.map((_, d) => (gains ? (dy[d] * x[d]) / rms : 0)));
      const dRms = gains ? -sum(x.length, (d) => dy[d] * gains[d] * x[d]) / rms ** 2 : 0;
      of(args.dx).set(gains ? x.map((_, d) => (dy[d] * gains[d]) / rms + (dRms * x[d]) / (x.length * rms)) : dy);
    }
  },

  rope({ qkv, heads, positions, angles, inverse, out }) {
    const half = heads.size / 2;
    out.data.set(qkv.data);
    positions.data.forEach((position, row) => {
      for (const head of range(heads.query + heads.keyValue)) {
        const [x, y] = [qkv, out].map((tensor) => headOf(tensor, row, head, heads.size));
        for (const d of range(half)) {
          const [cos, sin] = [angles.row(position)[d], angles.row(position)[d + half] * (inverse ? -1 : 1)];
          y[d] = x[d] * cos - x[d + half] * sin;
          y[d + half] = x[d] * sin + x[d + half] * cos;
        }
      }
    });
  },

  attention(args) {
    for (const { i, head, parts } of queriesOf(args)) {
      const { query, keys, values } = parts(args.qkv);
      const { out, logSum } = attend(query, keys, values);
      headOf(args.out, i, head, args.heads.size).set(out);
      args.logSums.row(i)[head] = logSum;
    }
  },

  attentionGrad(args) {
    args.dQkv.data.fill(0);
    for (const { i, head, parts } of queriesOf(args)) {
      const [x, dx] = [parts(args.qkv), parts(args.dQkv)];
      const dOut = headOf(args.dOut, i, head, args.heads.size);
      const { weights } = attend(x.query, x.keys, x.values);
      const dWeights = x.values.map((value) => dot(dOut, value));
      const mean = dot(weights, dWeights);
      weights.forEach((weight, j) => {
        const dDot = (weight * (dWeights[j] - mean)) / Math.sqrt(args.heads.size);
        addTo(dx.query, dDot, x.keys[j]);
        addTo(dx.keys[j], dDot, x.query);
        addTo(dx.values[j], weight, dOut);
      });
    }
  },

  cachedAttention(args) {
    const { heads, cache, format, tables, tableStart, positions, turned: qkv, out } = args;
    const normed = new Host(qkv.shape, args.qkv.data.slice());
    if (args.gain) oracle.rmsNorm({ x: args.qkv, gain: args.gain, epsilon: args.epsilon, heads, out: normed });
    oracle.rope({ ...args, qkv: normed, inverse: false, out: qkv });
    const slotOf = (row, position) => tables.data[tableStart.data[row] + position];
    positions.data.forEach((position, row) => {
      const stored = qkv.row(row).subarray(heads.query * heads.size);
      cache.row(slotOf(row, position)).set(format === 'f16' ? stored.map(roundToHalf) : stored);
    });
    positions.data.forEach((position, row) => {
      for (const head of range(heads.query)) {
        const cached = (first) =>
          range(position + 1).map((p) => headOf(cache, slotOf(row, p), first + keyHeadOf(head, heads), heads.size));
        const result = attend(headOf(qkv, row, head, heads.size), cached(0), cached(heads.keyValue));
        headOf(out, row, head, heads.size).set(result.out);
      }
    });
    projectRows(args);
  },

  swiglu({ x, out, project }) {
    for (const i of range(x.shape[0])) {
      const [gate, up] = [0, 1].map((half) => headOf(x, i, half, out.width));
      out.row(i).set(gate.map((g, d) => g * sigmoid(g) * up[d]));
    }
    projectRows({ out, project });
  },

  swigluGrad({ x, dy, dx }) {
    for (const i of range(x.shape[0])) {
      const [gate, up] = [0, 1].map((half) => headOf(x, i, half, dy.width));
      const d = dy.row(i);
      dx.row(i).set(gate.map((g, j) => d[j] * up[j] * (sigmoid(g) + g * sigmoid(g) * sigmoid(-g))));
      dx.row(i).set(
        gate.map((g, j) => d[j] * g * sigmoid(g)),
        dy.width,
      );
    }
  },

  tokenScores({ logits, tokens, first, count, temperature, logprobs, entropies, logSums }) {
    for (const row of range(count)) {
      const scores = logits.row(row).map((logit) => logit / temperature);
      const { logSum, entropy } = softmax(scores);
      logprobs.data[first + row] = scores[tokens.data[first + row]] - logSum;
      entropies.data[first + row] = entropy;
      logSums.data[first + row] = logSum;
    }
  },

  logitGrad({ logits, tokens, first, count, temperature, dLogprobs }) {
    for (const row of range(count)) {
      const { weights } = softmax(logits.row(row).map((logit) => logit / temperature));
      const [token, dLogprob] = [tokens.data[first + row], dLogprobs.data[first + row]];
      logits.row(row).set(weights.map((p, id) => (dLogprob * (Number(id === token) - p)) / temperature));
    }
  },

  draw({ logits, keys, temperatures, tokens, positions, drawn }) {
    temperatures.data.forEach((temperature, row) => {
      const position = positions.data[row];
      const scores = logits.row(row).map((logit) => logit / (temperature || 1));
      const noise = (id) => -Math.log(-Math.log(1 - uniformOfDraw(keys.data[row], position, id)));
      const noisy = scores.map((score, id) => (temperature ? score + noise(id) : score));
      const token = noisy.indexOf(noisy.reduce((a, b) => Math.max(a, b)));
      const { logSum, entropy } = softmax(scores);
      drawn.row(row).set([token, scores[token] - logSum, entropy], (position % drawn.shape[1]) * 3);
      tokens.data[row] = token;
      positions.data[row] += 1;
    });
  },

  sumSquares({ x, out }) {
    for (const b of range(out.data.length)) {
      const block = x.data.subarray(b * SQUARES_BLOCK, (b + 1) * SQUARES_BLOCK);
      out.data[b] = block.every(Number.isFinite) ? dot(block, block) : -1;
    }
  },

  adamW(step) {
    const [w, m, v] = [step.weights.data, step.firstMoments.data, step.secondMoments.data];
    step.gradient.data.forEach((gradient, i) => {
      const g = gradient * step.gradientScale;
      m[i] = step.beta1 * m[i] + (1 - step.beta1) * g;
      v[i] = step.beta2 * v[i] + (1 - step.beta2) * g * g;
      w[i] = w[i] * step.decay - (step.stepSize * m[i]) / (Math.sqrt(v[i] * step.secondCorrection) + step.epsilon);
    });
    step.gradient.data.fill(0);
  },

  copy({ source, sourceOffset, target, targetOffset, count, accumulate }) {
    for (let i = 0; i < count; i++) {
      target.data[targetOffset + i] = source.data[sourceOffset + i] + (accumulate ? target.data[targetOffset + i] : 0);
    }
  },
};
