// What is done with a row of logits: scoring a token, the gradient of that, and drawing one. A task is a span of rows.
import { exp } from './exp';
import { at, largest, loadSome, madd, storeSome, sumLanes } from './vector';

/** No Gumbel draw from 23 bits is larger. */
const MAX_NOISE: f32 = 16.7;

/** Returns `ln Σ exp(logit · sharpness)`, and writes the entropy. Long sums go on in f64. */
function logSumAndEntropy(logits: usize, count: i32, top: f32, sharpness: f32, entropy: usize): f32 {
  const tops = f32x4.splat(top);
  const factor = f32x4.splat(sharpness);
  let total: f64 = 0;
  let moment: f64 = 0;
  for (let block = 0; block < count; block += 256) {
    let totals = f32x4.splat(0);
    let moments = f32x4.splat(0);
    for (let i = block; i < min(block + 256, count); i += 4) {
      let logit = v128.load(at(logits, i));
      if (count - i < 4) logit = loadSome(at(logits, i), count - i, f32.MIN_SAFE_INTEGER);
      const gap = f32x4.mul(f32x4.sub(logit, tops), factor);
      const weight = exp(gap);
      totals = f32x4.add(totals, weight);
      moments = madd(weight, gap, moments);
    }
    total += sumLanes(totals);
    moment += sumLanes(moments);
  }
  store<f32>(entropy, <f32>(Math.log(total) - moment / total));
  return top * sharpness + <f32>Math.log(total);
}

export function tokenScores(
  task: i32,
  _scratch: usize,
  span: i32,
  rows: i32,
  vocabulary: i32,
  temperature: f32,
  logits: usize,
  tokens: usize,
  logprobs: usize,
  entropies: usize,
  logSums: usize,
): void {
  const sharpness: f32 = 1 / temperature;
  for (let row = task * span; row < min((task + 1) * span, rows); row++) {
    const line = at(logits, row * vocabulary);
    const logSum = logSumAndEntropy(line, vocabulary, largest(line, vocabulary), sharpness, at(entropies, row));
    store<f32>(at(logSums, row), logSum);
    store<f32>(at(logprobs, row), load<f32>(at(line, load<i32>(at(tokens, row)))) * sharpness - logSum);
  }
}

export function logitGrad(
  task: i32,
  _scratch: usize,
  span: i32,
  rows: i32,
  vocabulary: i32,
  temperature: f32,
  logits: usize,
  tokens: usize,
  logSums: usize,
  dLogprobs: usize,
): void {
  const sharpness: f32 = 1 / temperature;
  for (let row = task * span; row < min((task + 1) * span, rows); row++) {
    const line = at(logits, row * vocabulary);
    const slope = load<f32>(at(dLogprobs, row)) * sharpness;
    const logSum = v128.load32_splat(at(logSums, row));
    for (let i = 0; i < vocabulary; i += 4) {
      const probability = exp(f32x4.sub(f32x4.mul(v128.load(at(line, i)), f32x4.splat(sharpness)), logSum));
      storeSome(at(line, i), f32x4.mul(probability, f32x4.splat(-slope)), vocabulary - i);
    }
    const chosen = at(line, load<i32>(at(tokens, row)));
    store<f32>(chosen, load<f32>(chosen) + slope);
  }
}

function mix(value: u32): u32 {
  let x = value;
  x = (x ^ (x >>> 16)) * 0x7feb352d;
  x = (x ^ (x >>> 15)) * 0x846ca68b;
  return x ^ (x >>> 16);
}

function gumbelMax(logits: usize, count: i32, top: f32, sharpness: f32, stream: u32): i32 {
  let best = f32.MIN_SAFE_INTEGER;
  let winner = 0;
  // The top token scores at least −3 here, so most others lose whatever their noise, and need none.
  let hopeless: f32 = -3 - MAX_NOISE;
  for (let id = 0; id < count; id++) {
    const gap = (load<f32>(at(logits, id)) - top) * sharpness;
    if (gap < hopeless) continue;
    const hash = mix(stream ^ mix(<u32>id + 0x9e3779b9));
    // The noise is below −ln v, which the hash's leading zeros bound. That rules out most tokens without a logarithm.
    if (gap + 0.7 * <f32>(<i32>clz(hash) + 1) < hopeless + MAX_NOISE) continue;
    const v = (<f32>(hash >>> 9) + 0.5) / 8388608;
    const score = gap - Mathf.log(-Mathf.log(1 - v));
    if (score > best) {
      best = score;
      winner = id;
      hopeless = max(hopeless, best - MAX_NOISE);
    }
  }
  return winner;
}

function firstEqual(logits: usize, count: i32, value: f32): i32 {
  for (let id = 0; id < count; id++) if (load<f32>(at(logits, id)) === value) return id;
  return 0;
}

export function draw(
  task: i32,
  _scratch: usize,
  span: i32,
  rows: i32,
  vocabulary: i32,
  steps: i32,
  logits: usize,
  keys: usize,
  temperatures: usize,
  tokens: usize,
  positions: usize,
  drawn: usize,
): void {
  for (let row = task * span; row < min((task + 1) * span, rows); row++) {
    const line = at(logits, row * vocabulary);
    const position = load<i32>(at(positions, row));
    const temperature = load<f32>(at(temperatures, row));
    const sharpness: f32 = temperature > 0 ? 1 / temperature : 1;
    const top = largest(line, vocabulary);
    const stream = mix(load<u32>(at(keys, row)) ^ mix(position));
    const token =
      temperature > 0 ? gumbelMax(line, vocabulary, top, sharpness, stream) : firstEqual(line, vocabulary, top);
    const record = at(drawn, (row * steps + (position % steps)) * 3);
    const logSum = logSumAndEntropy(line, vocabulary, top, sharpness, at(record, 2));
    store<f32>(record, <f32>token);
    store<f32>(at(record, 1), load<f32>(at(line, token)) * sharpness - logSum);
    store<i32>(at(tokens, row), token);
    store<i32>(at(positions, row), position + 1);
  }
}
