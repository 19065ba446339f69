/** The softmax over the vocabulary: scoring tokens, and the gradient of that. */
import type { Tensor } from '@tensorflow/tfjs';
import type { Launch, Launcher } from '../launch';
import { type ArgsOf, acrossLanes, ELEMENT_COST, LOWEST, lanesFor, launchElements } from './wgsl';

export function vocabularyOf(logits: Tensor): number {
  return logits.shape[logits.rank - 1];
}

/** A workgroup for each row. */
export function rowsOf(logits: Tensor, rows: number): Pick<Launch, 'threads' | 'groups' | 'cost'> {
  const vocabulary = vocabularyOf(logits);
  return { threads: lanesFor(vocabulary / 4, 256), groups: rows, cost: 2 * rows * vocabulary * ELEMENT_COST };
}

/** A token's log-probability is `(logit − top) / temperature − logTotal`. Taking `top` off first keeps the digits. */
export function softmaxCode(threads: number): string {
  return `
    struct Softmax { top: f32, logTotal: f32, entropy: f32 }
    ${acrossLanes('largest', 'f32', threads, 'max(x, y)')}
    ${acrossLanes('sum', 'vec2f', threads, 'x + y')}
    fn softmax(start: u32, count: u32, temperature: f32, thread: u32) -> Softmax {
      var top = ${LOWEST};
      for (var id = thread; id < count; id += THREADS) { top = max(top, logits[start + id]); }
      top = largest(top, thread);
      var sums = vec2f();
      for (var id = thread; id < count; id += THREADS) {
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
        let s = softmax(start, u.vocabulary, u.temperature, thread);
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
