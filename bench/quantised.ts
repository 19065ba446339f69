/**
 * `node scripts/run-typescript.js bench/quantised.ts [MODEL]`: what rounding the base weights or the arithmetic costs in accuracy, on
 * `simd`. The text is a frozen excerpt of these docs, which no model was trained on. See docs/reference/models.md.
 */
import { readFileSync } from 'node:fs';
import { learnFormat } from '../src/chat/learn';
import { readChatFiles } from '../src/chat/read-files';
import type { JsonObject } from '../src/core/json';
import { loadPolicy } from '../src/model/policy';
import { nodePlatform } from '../src/platform/node/platform';
import { imitation } from '../src/rl/losses';
import { mean } from '../src/rl/statistics';
import { resolveConfig } from '../src/settings/resolve';
import { openBackend } from '../src/tensor/backend';

const TOKENS = 1000;
const [model = 'HuggingFaceTB/SmolLM2-135M-Instruct'] = process.argv.slice(2);
const source = await nodePlatform(import.meta.url).openModel(model);
const { vocabulary } = learnFormat(await readChatFiles(source), resolveConfig([{ model }]).chat);
const text = readFileSync(new URL('prose.txt', import.meta.url), 'utf8');
const tokens = Int32Array.from(vocabulary.encodeText(text, true).slice(0, TOKENS + 1));
const targets = Int32Array.from(tokens.keys()).slice(1);
const backend = await openBackend('simd');

interface Predictions {
  /** At each target: the log-probability of the text's token, and the likeliest token. */
  logprobs: number[];
  likeliest: number[];
  /** Of the text's loss, for a fresh adapter. */
  gradient: Float32Array;
  /** The mean distance between the sampler's and the learner's log-probabilities of a sampled continuation. */
  samplerGap: number;
}

const distance = (a: ArrayLike<number>, b: ArrayLike<number>): number =>
  mean(Array.from(a, (value, i) => Math.abs(value - b[i])));
const dot = (a: Float32Array, b: Float32Array): number => a.reduce((sum, value, i) => sum + value * b[i], 0);

async function predictions(settings: JsonObject): Promise<Predictions> {
  const config = resolveConfig([{ model, lora: { rank: 8 } }, settings]);
  const { learner, sampler, parameters, dispose } = await loadPolicy(source, config, backend, { episodes: 128 });
  const { signal } = new AbortController();
  const { scores } = await learner.accumulate([{ tokens, targets }], 1, (logprobs) => imitation(logprobs, TOKENS));
  const gradient = await parameters.gradient();
  const greedy = { key: 0, temperature: 0, maxTokens: 1, stopTokens: [] };
  const requests = Array.from(targets, (end) => ({ ...greedy, tokens: tokens.subarray(0, end) }));
  const likeliest = (await sampler.sample(requests, signal)).map((completion) => completion.tokens[0]);
  const prompt = tokens.subarray(0, 64);
  const [drawn] = await sampler.sample([{ ...greedy, tokens: prompt, temperature: 1, maxTokens: 64 }], signal);
  const continued = { tokens: Int32Array.of(...prompt, ...drawn.tokens), targets: targets.subarray(63, 127) };
  const [scored] = await learner.score([continued], 1);
  dispose();
  return {
    logprobs: [...scores[0].logprobs],
    likeliest,
    gradient,
    samplerGap: distance(scored.logprobs, drawn.logprobs),
  };
}

const original = await predictions({});
const ROUNDED: JsonObject[] = [{ engine: { arithmetic: 'int8' } }, { baseWeights: 'int8' }, { baseWeights: 'int4' }];
for (const settings of [undefined, ...ROUNDED]) {
  const { logprobs, likeliest, gradient, samplerGap } = settings ? await predictions(settings) : original;
  const figures = {
    perplexity: Math.exp(-mean(logprobs)),
    logprobGap: distance(logprobs, original.logprobs),
    top1Agreement: mean(likeliest.map((token, i) => Number(token === original.likeliest[i]))),
    gradientCosine:
      dot(gradient, original.gradient) / Math.sqrt(dot(gradient, gradient) * dot(original.gradient, original.gradient)),
    samplerGap,
  };
  const about = { model, revision: source.revision, baseWeights: 'original', ...settings, tokens: targets.length };
  console.log(JSON.stringify({ event: 'quantised', ...about, ...figures }));
}
await backend.dispose();
