/**
 * `node scripts/run-typescript.js bench/quantised.ts [MODEL]`: what rounding the base weights costs in accuracy, on
 * `simd`. The text is a frozen excerpt of these docs, which no model was trained on. See docs/reference/models.md.
 */
import { readFileSync } from 'node:fs';
import { learnFormat } from '../src/chat/learn';
import { readChatFiles } from '../src/chat/read-files';
import type { RunConfig } from '../src/core/config';
import { loadPolicy } from '../src/model/policy';
import { nodePlatform } from '../src/platform/node/platform';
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

/** At each target: the log-probability of the text's token, and the likeliest token. */
async function predictions(
  baseWeights: RunConfig['baseWeights'],
): Promise<{ logprobs: number[]; likeliest: number[] }> {
  const config = resolveConfig([{ model, baseWeights, lora: { rank: 1 } }]);
  const { learner, sampler, dispose } = await loadPolicy(source, config, backend, { episodes: 2 });
  const [{ logprobs }] = await learner.score([{ tokens, targets }], 1);
  const greedy = { key: 0, temperature: 0, maxTokens: 1, stopTokens: [] };
  const requests = Array.from(targets, (end) => ({ ...greedy, tokens: tokens.subarray(0, end) }));
  const drawn = await sampler.sample(requests, new AbortController().signal);
  dispose();
  return { logprobs: [...logprobs], likeliest: drawn.map((completion) => completion.tokens[0]) };
}

const original = await predictions('original');
for (const baseWeights of ['original', 'int8', 'int4'] as const) {
  const { logprobs, likeliest } = baseWeights === 'original' ? original : await predictions(baseWeights);
  const figures = {
    perplexity: Math.exp(-mean(logprobs)),
    logprobGap: mean(logprobs.map((logprob, i) => Math.abs(logprob - original.logprobs[i]))),
    top1Agreement: mean(likeliest.map((token, i) => Number(token === original.likeliest[i]))),
  };
  const { revision } = source;
  console.log(JSON.stringify({ event: 'quantised', model, revision, baseWeights, tokens: targets.length, ...figures }));
}
await backend.dispose();
