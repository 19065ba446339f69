/** What sampling, learning and updating ask of the GPU, on random models. */
import * as tf from '@tensorflow/tfjs';
import { loadPolicy } from '../../../src/model/policy';
import { loop } from '../../../src/rl/loop';
import { resolveConfig } from '../../../src/settings/resolve';
import { openBackend } from '../../../src/tensor/backend';
import { openLedger } from '../../support/gpu-ledger';
import { memorySource, randomModel } from '../../support/random-model';
import { choiceOf } from './webgpu-open';

const ledger = openLedger();
const { signal } = new AbortController();
const backend = await openBackend('webgpu', { gpu: async () => navigator.gpu, kernelChoice: choiceOf('register4') });

async function withPolicy(overrides, settings, use) {
  const config = resolveConfig([{ model: 'toy', lora: { rank: 4 }, rollout: { maxTokens: 64 } }, settings]);
  const policy = await loadPolicy(memorySource(randomModel(overrides)), config, backend, { episodes: 4 });
  return use(policy).finally(() => policy.dispose());
}

const requestsOf = (count, prompt, maxTokens, seed = 0) =>
  Array.from({ length: count }, (_, i) => ({
    tokens: Int32Array.from({ length: prompt }, (_, position) => (seed + 7 * i + position) % 288),
    key: 100 * seed + i,
    temperature: 1,
    maxTokens,
    stopTokens: [],
  }));

/** Of 32 steps, after the same has been done once. A prompt of one token needs no pass before them. */
export function decoding(overrides, settings) {
  return withPolicy(overrides, settings, async ({ sampler }) => {
    const decode = () => sampler.sample(requestsOf(3, 1, 32), signal);
    await decode();
    sampler.release();
    return ledger.during(decode);
  });
}

export function readbacksAfterPrompt() {
  return withPolicy({}, {}, async ({ sampler }) => {
    return (await ledger.during(() => sampler.sample(requestsOf(3, 9, 16), signal))).readbacks;
  });
}

/** As the loop does it: sampling, a loss of stock ops, the update, and the checkpoint. */
async function step({ sampler, learner }, [count, prompt, turn], seed) {
  const requests = requestsOf(count, prompt, turn, seed);
  const completions = await sampler.sample(requests, signal);
  sampler.release();
  const batch = completions.map(({ tokens }, i) => ({
    tokens: Int32Array.of(...requests[i].tokens, ...tokens),
    targets: tokens.map((_, t) => prompt + t),
  }));
  await learner.accumulate(batch, 1, (logprobs, members) => {
    const column = (value) => tf.tensor1d(members.flatMap((i) => Array.from(completions[i].logprobs, value)));
    const targets = {
      oldLogprobs: column((old) => old),
      advantages: column(() => 1),
      lengths: column(() => turn),
      trajectories: count,
      clip: loop.clip,
    };
    return loop.average(loop.loss({ logprobs }, targets), targets);
  });
  const { gradNorm } = await learner.apply(1e-3);
  if (!(gradNorm > 0)) throw new Error('The step had no gradient');
  await learner.snapshot();
}

/** The buffers and pipelines that each step makes. A step is [episodes, prompt tokens, sampled tokens]. */
export function steps(settings, sizes) {
  return withPolicy({}, settings, async (policy) => {
    const made = [];
    for (const [seed, size] of sizes.entries()) {
      const { buffers, pipelines } = await ledger.during(() => step(policy, size, seed));
      made.push({ buffers, pipelines, bytes: ledger.bytes });
    }
    return { made, takesTurns: policy.plan.takesTurns };
  });
}

export function update() {
  return withPolicy({}, {}, async ({ learner, parameters }) => {
    const { dispatches } = await ledger.during(() => learner.apply(1e-3));
    return { kernels: dispatches.map((label) => label.split(' ')[0]), matrices: parameters.variables.size };
  });
}
