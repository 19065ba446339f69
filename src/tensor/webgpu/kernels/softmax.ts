/** The kernels over the vocabulary: scoring tokens, the gradient of that, and drawing them. */
import type { Tensor } from '@tensorflow/tfjs';
import type { Launch, Launcher } from '../launch';
import { type ArgsOf, acrossLanes, ELEMENT_COST, LOWEST, lanesFor, launchElements } from './wgsl';

function vocabularyOf(logits: Tensor): number {
  return logits.shape[logits.rank - 1];
}

/** A workgroup for each row. */
function rowsOf(logits: Tensor, rows: number): Pick<Launch, 'threads' | 'groups' | 'cost'> {
  const vocabulary = vocabularyOf(logits);
  return { threads: lanesFor(vocabulary / 4, 256), groups: rows, cost: 2 * rows * vocabulary * ELEMENT_COST };
}

/** A token's log-probability is `(logit − top) / temperature − logTotal`. Taking `top` off first keeps the digits. */
function softmaxCode(threads: number): string {
  return `
    struct Softmax { top: f32, logTotal: f32, entropy: f32 }
    ${acrossLanes('largest', 'f32', threads, 'max(x, y)')}
    ${acrossLanes('sum', 'vec2f', threads, 'x + y')}
    fn softmax(start: u32, temperature: f32, thread: u32) -> Softmax {
      var top = ${LOWEST};
      for (var id = thread; id < u.vocabulary; id += THREADS) { top = max(top, logits[start + id]); }
      top = largest(top, thread);
      var sums = vec2f();
      for (var id = thread; id < u.vocabulary; id += THREADS) {
        let below = (logits[start + id] - top) / temperature;
        let weight = exp(below);
        sums += vec2f(weight, select(0.0, weight * below, weight > 0.0));
      }
      sums = sum(sums, thread);
      return Softmax(top, log(sums.x), log(sums.x) - sums.y / sums.x);
    }`;
}

export function tokenScores(launcher: Launcher, args: ArgsOf<'tokenScores'>): void {
  const { logits, tokens, first, count, temperature, logprobs, entropies, logSums } = args;
  const rows = rowsOf(logits, count);
  launcher.launch({
    name: 'tokenScores',
    ...rows,
    reads: { logits: [logits, 'f32'], tokens: [tokens, 'u32'] },
    writes: { logprobs: [logprobs, 'f32'], entropies: [entropies, 'f32'], logSums: [logSums, 'f32'] },
    integers: { vocabulary: vocabularyOf(logits), first },
    floats: { temperature },
    code: () => `
      ${softmaxCode(rows.threads)}
      fn run(row: u32, thread: u32) {
        let start = row * u.vocabulary;
        let s = softmax(start, u.temperature, thread);
        if (thread > 0u) { return; }
        let at = u.first + row;
        logprobs[at] = (logits[start + tokens[at]] - s.top) / u.temperature - s.logTotal;
        entropies[at] = s.entropy;
        logSums[at] = s.top / u.temperature + s.logTotal;
      }`,
  });
}

export function logitGrad(launcher: Launcher, args: ArgsOf<'logitGrad'>): void {
  const { logits, tokens, first, count, temperature, logSums, dLogprobs } = args;
  const vocabulary = vocabularyOf(logits);
  launchElements(launcher, {
    name: 'logitGrad',
    count: count * vocabulary,
    reads: { tokens: [tokens, 'u32'], logSums: [logSums, 'f32'], dLogprobs: [dLogprobs, 'f32'] },
    writes: { logits: [logits, 'f32'] },
    integers: { vocabulary, first },
    floats: { temperature },
    body: `
      let at = u.first + i / u.vocabulary;
      let probability = exp(logits[i] / u.temperature - logSums[at]);
      logits[i] = dLogprobs[at] * (f32(i % u.vocabulary == tokens[at]) - probability) / u.temperature;`,
  });
}

const GUMBEL = `
  fn scramble(value: u32) -> u32 { // The mix of core/seed.
    var x = value;
    x = (x ^ (x >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
  }

  // −ln(1 − v). Near 1 a GPU's log may be off by 2⁻²¹, which is more than the smallest v, and the smallest v win
  // the draw. So below a half it is the series of 2·atanh(s).
  fn exponential(v: f32) -> f32 {
    let s = v / (2.0 - v);
    let t = s * s;
    let tail = 1.0 / 7.0 + t * (1.0 / 9.0 + t * (1.0 / 11.0 + t / 13.0));
    return select(-log(1.0 - v), 2.0 * s * (1.0 + t * (1.0 / 3.0 + t * (1.0 / 5.0 + t * tail))), v < 0.5);
  }

  fn gumbel(stream: u32, id: u32) -> f32 {
    let bits = scramble(stream ^ scramble(id + 0x9e3779b9u)) >> 9u;
    return -log(exponential((f32(bits) + 0.5) * 0x1p-23f));
  }`;

export function draw(launcher: Launcher, args: ArgsOf<'draw'>): void {
  const { logits, keys, temperatures, tokens, positions, drawn } = args;
  const rows = rowsOf(logits, tokens.size);
  launcher.launch({
    name: 'draw',
    ...rows,
    reads: { logits: [logits, 'f32'], keys: [keys, 'u32'], temperatures: [temperatures, 'f32'] },
    writes: { tokens: [tokens, 'u32'], positions: [positions, 'u32'], drawn: [drawn, 'f32'] },
    integers: { vocabulary: vocabularyOf(logits), steps: drawn.size / tokens.size / 3 },
    code: () => `
      ${GUMBEL}
      ${softmaxCode(rows.threads)}
      // A candidate is (score, id). An id is far below 2²⁴, so a float holds it exactly.
      ${acrossLanes('winner', 'vec2f', rows.threads, 'select(x, y, y.x > x.x || (y.x == x.x && y.y < x.y))')}
      fn run(row: u32, thread: u32) {
        let start = row * u.vocabulary;
        let greedy = temperatures[row] == 0.0;
        let temperature = select(temperatures[row], 1.0, greedy);
        let position = positions[row];
        let stream = scramble(keys[row] ^ scramble(position));
        storageBarrier(); // Every thread has the position before one of them moves it on.
        let s = softmax(start, temperature, thread);
        var best = vec2f(${LOWEST}, 0.0);
        for (var id = thread; id < u.vocabulary; id += THREADS) {
          var score = logits[start + id];
          if (!greedy) { score = (score - s.top) / temperature + gumbel(stream, id); }
          if (score > best.x) { best = vec2f(score, f32(id)); }
        }
        let token = u32(winner(best, thread).y);
        if (thread > 0u) { return; }
        let at = (row * u.steps + position % u.steps) * 3u;
        drawn[at] = f32(token);
        drawn[at + 1u] = (logits[start + token] - s.top) / temperature - s.logTotal;
        drawn[at + 2u] = s.entropy;
        tokens[row] = token;
        positions[row] = position + 1u;
      }`,
  });
}
