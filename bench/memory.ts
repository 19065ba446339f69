/**
 * `node scripts/run-typescript.js bench/memory.ts SHAPE [--allocate-only]`: the memory plan beside the buffers that
 * `webgpu` really makes, under Dawn, and then a small training step. See docs/reference/performance.md.
 */
import { parseArgs } from 'node:util';
import type { RunConfig } from '../src/core/config';
import { messageOf } from '../src/core/errors';
import type { SampleRequest, Sequence } from '../src/core/policy';
import { loadPolicy, type Policy } from '../src/model/policy';
import { nodePlatform } from '../src/platform/node/platform';
import { imitation } from '../src/rl/losses';
import { resolveConfig } from '../src/settings/resolve';
import { modelConfig, randomSource } from '../src/speed/random-source';
import { activeDevice, openBackend } from '../src/tensor/backend';
import type { Dispatcher } from '../src/tensor/webgpu/dispatcher';
import { openLedger } from '../test/support/gpu-ledger';

interface Case {
  family: string;
  /** Width, layers, heads, KV heads, inner width and vocabulary. */
  sizes: number[];
  baseWeights: RunConfig['baseWeights'];
  episodes: number;
  limitMiB: number;
}

const CASES: Record<string, Case> = {
  'smollm2-135m': {
    family: 'llama',
    sizes: [576, 30, 9, 3, 1536, 49152],
    baseWeights: 'original',
    episodes: 32,
    limitMiB: 1536,
  },
  'qwen2.5-0.5b': {
    family: 'qwen2',
    sizes: [896, 24, 14, 2, 4864, 151936],
    baseWeights: 'original',
    episodes: 32,
    limitMiB: 2560,
  },
  'qwen2.5-3b': {
    family: 'qwen2',
    sizes: [2048, 36, 16, 2, 11008, 151936],
    baseWeights: 'int4',
    episodes: 8,
    limitMiB: 4096,
  },
  'llama-3.2-3b': {
    family: 'llama',
    sizes: [3072, 28, 24, 8, 8192, 128256],
    baseWeights: 'int4',
    episodes: 8,
    limitMiB: 4096,
  },
};
const EPISODE_TOKENS = 1024;
const MIB = 2 ** 20;
const { signal } = new AbortController();

function readArguments(): { name: string; allocateOnly: boolean } {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: { 'allocate-only': { type: 'boolean', default: false } },
    });
    if (positionals.length !== 1 || !Object.hasOwn(CASES, positionals[0])) throw new Error('One shape is needed');
    return { name: positionals[0], allocateOnly: values['allocate-only'] };
  } catch (error) {
    console.error(`${messageOf(error)}. Give one of ${Object.keys(CASES).join(', ')}, and optionally --allocate-only.`);
    process.exit(2);
  }
}

/** Sequences of different episodes share nothing. */
const tokensOf = (episode: number, length: number): Int32Array => Int32Array.from({ length }, (_, i) => episode + i);

function requests(count: number, prompt: number, maxTokens: number): SampleRequest[] {
  return Array.from({ length: count }, (_, key) => ({
    tokens: tokensOf(key, prompt),
    key,
    maxTokens,
    temperature: 1,
    stopTokens: [],
  }));
}

async function learnFrom({ learner }: Policy, batch: Sequence[]): Promise<Float32Array[]> {
  const targets = batch.reduce((sum, sequence) => sum + sequence.targets.length, 0);
  const { scores } = await learner.accumulate(batch, 1, (logprobs) => imitation(logprobs, targets));
  return scores.map(({ logprobs }) => logprobs);
}

/** The most that a step can ask for: the widest prefill, every size of batch, the longest episode, the fullest tape. */
async function largestStep(policy: Policy, episodes: number): Promise<void> {
  const { sampler, learner, plan } = policy;
  const prompts = Math.min(episodes, Math.ceil(plan.prefillRows / (EPISODE_TOKENS - 2)));
  await sampler.sample(requests(prompts, EPISODE_TOKENS - 1, 1), signal);
  for (let count = 1; count <= episodes; count++) await sampler.sample(requests(count, 1, 1), signal);
  for (const length of [EPISODE_TOKENS, Math.min(EPISODE_TOKENS, plan.microBatchRows + 1)]) {
    await learnFrom(policy, [{ tokens: tokensOf(0, length), targets: tokensOf(1, length - 1) }]);
  }
  await learner.apply(1e-4);
  await learner.snapshot();
}

/** Two episodes of 32 tokens, of which 8 are sampled. Gives what shows that it worked. */
async function smallStep(policy: Policy): Promise<{ gradNorm: number; samplerGap: number }> {
  const asked = requests(2, 24, 8);
  const drawn = await policy.sampler.sample(asked, signal);
  const batch = drawn.map(({ tokens }, i) => ({
    tokens: Int32Array.of(...asked[i].tokens, ...tokens),
    targets: tokensOf(24, 8),
  }));
  const learnt = await learnFrom(policy, batch);
  const gaps = drawn.flatMap(({ logprobs }, i) =>
    Array.from(logprobs, (logprob, t) => Math.abs(logprob - learnt[i][t])),
  );
  const { gradNorm } = await policy.learner.apply(1e-4);
  return { gradNorm, samplerGap: gaps.reduce((a, b) => a + b) / gaps.length };
}

const { name, allocateOnly } = readArguments();
const { baseWeights, episodes, limitMiB } = CASES[name];
const gpu = await nodePlatform(import.meta.url).gpu?.();
if (!gpu) throw new Error('The optional package `webgpu` is not installed.');
const ledger = openLedger();
const backend = await openBackend('webgpu', { gpu: async () => gpu });
const settings = { model: name, baseWeights, rollout: { maxTokens: EPISODE_TOKENS }, engine: { memoryMiB: limitMiB } };
const policy = await loadPolicy(
  randomSource(name, modelConfig({ model_type: CASES[name].family }, CASES[name].sizes)),
  resolveConfig([settings]),
  backend,
  {
    episodes,
  },
);

// With nothing computed, submissions may be as long as on the fastest GPU, which holds on to buffers the longest.
const { dispatcher } = activeDevice() as unknown as { dispatcher: Dispatcher };
const { costPerSubmission } = dispatcher;
[ledger.dry, dispatcher.costPerSubmission] = [true, 1e15];
for (let step = 0; step < 2; step++) await largestStep(policy, episodes);
[ledger.dry, dispatcher.costPerSubmission] = [false, costPerSubmission];

const step = allocateOnly ? undefined : await smallStep(policy);
const { peakBytes, cacheSlots, microBatchRows } = policy.plan;
const [plannedMiB, allocatedMiB] = [peakBytes / MIB, ledger.peakBytes / MIB];
const checks = {
  'the cache holds every episode': cacheSlots > episodes * EPISODE_TOKENS,
  'the plan is within 10%': Math.abs(plannedMiB / allocatedMiB - 1) <= 0.1,
  'both are under the limit': Math.max(plannedMiB, allocatedMiB) <= limitMiB,
  'the step has a gradient': !step || step.gradNorm > 0,
  'sampler and learner agree': !step || step.samplerGap < 0.005,
};
const failed = Object.entries(checks).flatMap(([check, holds]) => (holds ? [] : [check]));
const figures = { limitMiB, plannedMiB: Math.ceil(plannedMiB), allocatedMiB: Math.ceil(allocatedMiB), microBatchRows };
console.log(JSON.stringify({ event: 'memory', name, device: backend.description, ...figures, ...step, failed }));
policy.dispose();
await backend.dispose();
process.exit(failed.length > 0 ? 1 : 0);
