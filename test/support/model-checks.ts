/** Measurements of the engine on the tiny fixture models. They run under Node and in a page, and return plain numbers. */
import { sha256 } from '@noble/hashes/sha2.js';
import * as tf from '@tensorflow/tfjs';
import { SafetensorsReader } from '../../src/core/safetensors';
import { flatPlaces } from '../../src/model/layout';
import { loadPolicy } from '../../src/model/policy';
import { resolveConfig } from '../../src/settings/resolve';
import { widen } from '../../src/tensor/formats';
import { memorySource, roundedModel } from './random-model';

const signal = new AbortController().signal;

export const largestGap = (a, b) => {
  if (a.length !== b.length || a.length === 0) throw new Error(`Cannot compare ${a.length} numbers with ${b.length}`);
  return Array.from(a).reduce((most: number, value: number, i) => Math.max(most, Math.abs(value - b[i])), 0);
};
const length = (values) => Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));
const relativeGap = (ours, theirs) => length(ours.map((value, i) => value - theirs[i])) / length(theirs);
const flat = (scores, name) => scores.flatMap((each) => [...each[name]]);

export async function readTensors(source, file) {
  const reader = new SafetensorsReader(file, await source.stream(file));
  const tensors = new Map();
  for (const { name, start, end } of await reader.entries())
    tensors.set(name, widen(await reader.read(start, end - start), 'f32'));
  await reader.finish();
  return tensors;
}

/** Opens a fixture model, with its non-zero adapter unless `adapter` is false, and checks that no tensor leaks. */
async function withModel({ backend, source }, { adapter = true, ...settings }, use) {
  const expected = JSON.parse(await source.text('expected.json'));
  const tensors = await readTensors(source, 'expected.safetensors');
  const config = resolveConfig([{ model: source.name, lora: expected.lora, rollout: { maxTokens: 96 } }, settings]);
  const before = tf.memory().numTensors;
  const policy = await loadPolicy(source, config, backend, { episodes: 6 });
  const places = flatPlaces(policy.plan.trained);
  if (adapter && config.tuning === 'lora') {
    const state = await policy.learner.snapshot();
    for (const [name, { offset }] of places) state.weights.set(tensors.get(`adapter/${name}`), offset);
    policy.learner.restore(state);
  }
  const batch = expected.sequences.map(({ tokens, targets }) => ({
    tokens: Int32Array.from(tokens),
    targets: Int32Array.from(targets),
  }));
  const lossOf = (indices) => (logprobs, members) =>
    logprobs.mul(tf.tensor1d(members.flatMap((member) => expected.sequences[indices[member]].coefficients))).sum();
  /** The gradient of the fixture's sum, taken over these calls of `accumulate`. */
  async function gradient(calls = [[...batch.keys()]]) {
    policy.learner.restore(await policy.learner.snapshot());
    for (const indices of calls)
      await policy.learner.accumulate(
        indices.map((i) => batch[i]),
        1,
        lossOf(indices),
      );
    return policy.parameters.gradient();
  }
  const result = await use({ ...policy, expected, tensors, places, batch, gradient }).finally(() => policy.dispose());
  const leaked = tf.memory().numTensors - before;
  if (leaked !== 0) throw new Error(`${leaked} tensors leaked`);
  return result;
}

/** The largest error in log-probabilities and entropies, against transformers and PEFT. */
export function scores(context, kind) {
  return withModel(context, { adapter: kind === 'adapted' }, async ({ learner, batch, expected }) => {
    const ours = await learner.score(batch, 1);
    const theirs = expected.sequences.map((sequence) => sequence[kind]);
    return Object.fromEntries(
      ['logprobs', 'entropies'].map((name) => [name, largestGap(flat(ours, name), flat(theirs, name))]),
    );
  });
}

/** The relative error of the worst tensor's gradient. */
export function gradients(context, { tuning = 'lora', recompute = false }) {
  return withModel(context, { tuning }, async ({ gradient, places, tensors, plan }) => {
    if (recompute) plan.tapeRows = 0;
    const ours = await gradient();
    const prefix = tuning === 'lora' ? 'adapter_grad' : 'full_grad';
    const gaps = [...places].map(([name, { offset }]) => {
      const theirs = tensors.get(`${prefix}/${name}`);
      return relativeGap(ours.subarray(offset, offset + theirs.length), theirs);
    });
    return {
      worst: Math.max(...gaps),
      compared: gaps.length,
      expected: [...tensors.keys()].filter((name) => name.startsWith(prefix)).length,
    };
  });
}

/** How far the gradient of one prefix tree is from that of its sequences one by one, and in small micro-batches. */
export function treeAgainstSeparate(context) {
  return withModel(context, {}, async ({ gradient, batch, plan }) => {
    const tree = await gradient();
    const separate = await gradient(batch.map((_, i) => [i]));
    plan.microBatchRows = 48;
    return { separate: relativeGap(tree, separate), microBatched: relativeGap(tree, await gradient()) };
  });
}

/** Three turns for each of six episodes, with a reply between turns. */
async function playEpisodes(sampler, batch, temperature) {
  const episodes = [0, 0, 0, 1, 1, 3].map((i, key) => ({
    key,
    tokens: [...batch[i].tokens.slice(0, 20 + i)],
    targets: [],
    logprobs: [],
    entropies: [],
  }));
  for (let turn = 0; turn < 3; turn++) {
    const requests = episodes.map(({ tokens, key }) => ({
      tokens: Int32Array.from(tokens),
      key,
      temperature,
      maxTokens: 5 + key,
      stopTokens: [],
    }));
    for (const [i, completion] of (await sampler.sample(requests, signal)).entries()) {
      const episode = episodes[i];
      for (const token of completion.tokens) episode.targets.push(episode.tokens.push(token) - 1);
      episode.logprobs.push(...completion.logprobs);
      episode.entropies.push(...completion.entropies);
      episode.tokens.push(7, 8, 9 + turn, 10 + (i % 2));
    }
  }
  return episodes;
}

/** The gap between what the sampler reported and what the learner computes for the same tokens. */
export function samplerAgainstLearner(context, { cache, temperature, slots }) {
  return withModel(context, { engine: { cache } }, async ({ sampler, learner, batch, plan }) => {
    if (slots) plan.cacheSlots = slots;
    const episodes = await playEpisodes(sampler, batch, temperature);
    const sequences = episodes.map(({ tokens, targets }) => ({
      tokens: Int32Array.from(tokens),
      targets: Int32Array.from(targets),
    }));
    const scored = await learner.score(sequences, temperature || 1);
    const learnt = flat(scored, 'logprobs');
    const gaps = flat(episodes, 'logprobs').map((logprob, i) => Math.abs(logprob - learnt[i]));
    return {
      mean: gaps.reduce((a, b) => a + b) / gaps.length,
      max: Math.max(...gaps),
      entropy: largestGap(flat(episodes, 'entropies'), flat(scored, 'entropies')),
      tokens: episodes.map(({ tokens }) => tokens),
    };
  });
}

/** A prompt's first log-probability before an update, right after it, and after it on a cold cache. */
export function cacheAcrossUpdate(context) {
  return withModel(context, {}, async ({ sampler, learner, batch, gradient }) => {
    const request = { tokens: batch[0].tokens, key: 1, temperature: 0, maxTokens: 3, stopTokens: [] };
    const draw = async () =>
      (await sampler.sample([request], signal)).map(({ logprobs, version }) => ({
        logprobs: [...logprobs],
        version,
      }))[0];
    await gradient();
    const before = await draw();
    await learner.apply(0.01);
    const after = await draw();
    sampler.release();
    return { before, after, cold: await draw() };
  });
}

/** One request, first without stop tokens and then with its third token as the second of two. */
export function stopping(context) {
  return withModel(context, {}, async ({ sampler, batch }) => {
    const request = { tokens: batch[0].tokens.slice(0, 12), key: 5, temperature: 1, maxTokens: 11, stopTokens: [] };
    const [free] = await sampler.sample([request], signal);
    const [stopped] = await sampler.sample([{ ...request, stopTokens: [9999, free.tokens[2]] }], signal);
    return [free, stopped].map(({ tokens, stop, logprobs }) => ({
      tokens: [...tokens],
      stop,
      logprobs: logprobs.length,
    }));
  });
}

/** For the likelier tokens after a prompt: the probability, and how often 1,024 keys drew each. */
export function frequencies(context) {
  return withModel(context, {}, async ({ sampler, batch }) => {
    const requests = Array.from({ length: 1024 }, (_, key) => ({
      tokens: batch[0].tokens.slice(0, 3),
      key,
      temperature: 0.6,
      maxTokens: 1,
      stopTokens: [],
    }));
    const seen = new Map();
    for (const { tokens, logprobs } of await sampler.sample(requests, signal)) {
      seen.set(tokens[0], { probability: Math.exp(logprobs[0]), count: (seen.get(tokens[0])?.count ?? 0) + 1 });
    }
    return [...seen.values()].filter(({ probability }) => probability > 0.01);
  });
}

/** Two clipped updates against AdamW written out here, and then one whose gradient is not finite. */
export function updates(context) {
  const optimizer = { beta1: 0.9, beta2: 0.99, epsilon: 1e-6, weightDecay: 0.1, maxGradNorm: 0.5 };
  return withModel(context, { optimizer }, async ({ learner, parameters, batch, gradient }) => {
    const weights = Array.from((await learner.snapshot()).weights);
    const [m, v] = [weights.map(() => 0), weights.map(() => 0)];
    const norms = [];
    for (const step of [1, 2]) {
      const g = await gradient();
      norms.push([(await learner.apply(0.01)).gradNorm, length(g)]);
      const scale = Math.min(1, 0.5 / length(g));
      g.forEach((value, i) => {
        m[i] = 0.9 * m[i] + 0.1 * value * scale;
        v[i] = 0.99 * v[i] + 0.01 * (value * scale) ** 2;
        weights[i] -=
          0.01 * (0.1 * weights[i] + m[i] / (1 - 0.9 ** step) / (Math.sqrt(v[i] / (1 - 0.99 ** step)) + 1e-6));
      });
    }
    const before = await learner.snapshot();
    await learner.accumulate(batch.slice(0, 1), 1, (logprobs) => logprobs.mul(Number.NaN).sum());
    const { skipped } = await learner.apply(0.01);
    const after = await learner.snapshot();
    const moved = Math.max(
      ...['weights', 'firstMoments', 'secondMoments'].map((name) => largestGap(before[name], after[name])),
    );
    return {
      error: largestGap(before.weights, weights),
      norms,
      skipped,
      moved,
      updates: after.updates,
      leftOver: length(await parameters.gradient()),
    };
  });
}

/** Log-probabilities of the same targets after two different replies. */
export function replyIsSeen(context) {
  return withModel(context, {}, async ({ learner }) => {
    const sequence = (reply) => ({
      tokens: Int32Array.of(5, 6, 7, 8, reply, 9, 10, 11),
      targets: Int32Array.of(2, 3, 6, 7),
    });
    return (await learner.score([sequence(42), sequence(43)], 1)).map(({ logprobs }) => [...logprobs]);
  });
}

/** A model on a quantised base, against the f32 model that has the same rounded numbers, and against the original. */
export async function quantisedBase(context, baseWeights) {
  const run = async ({ learner, sampler, batch, gradient }) => {
    const request = { tokens: batch[0].tokens.slice(0, 9), key: 2, temperature: 1, maxTokens: 8, stopTokens: [] };
    const [drawn] = await sampler.sample([request], signal);
    const [{ logprobs }] = await learner.score([batch[0]], 1);
    return { logprobs, gradient: await gradient([[0]]), drawn };
  };
  const { source } = context;
  const rounded = memorySource(await roundedModel(source, baseWeights));
  const either = (method) => (file) => (file.startsWith('expected') ? source : rounded)[method](file);
  const plain = { name: source.name, text: either('text'), stream: either('stream') };
  const engine = { cache: 'f32' };
  const ours = await withModel(context, { baseWeights, engine }, run);
  const same = await withModel({ ...context, source: plain }, { engine }, run);
  const { sequences } = JSON.parse(await source.text('expected.json'));
  return {
    logprobs: largestGap(ours.logprobs, same.logprobs),
    gradient: relativeGap(ours.gradient, same.gradient),
    drawn: largestGap([...ours.drawn.tokens, ...ours.drawn.logprobs], [...same.drawn.tokens, ...same.drawn.logprobs]),
    fromOriginal: largestGap(ours.logprobs, sequences[0].adapted.logprobs),
  };
}

function frozenIn(value) {
  if (value instanceof tf.Tensor) return value instanceof tf.Variable ? [] : [value];
  return typeof value === 'object' && value ? Object.values(value).flatMap(frozenIn) : [];
}

/** The frozen weights' hash and the scores: at first, after many updates, and with the first adapter loaded twice again. */
export function baseAcrossTraining(context) {
  const { backend } = context;
  return withModel(context, { optimizer: { weightDecay: 0.1 } }, async ({ sampler, learner, batch }) => {
    async function look() {
      const hash = sha256.create();
      const frozen = frozenIn(sampler.model);
      for (const tensor of frozen) hash.update(new Uint8Array(await backend.read(tensor)));
      return {
        tensors: frozen.length,
        hash: String(hash.digest()),
        scores: flat(await learner.score(batch, 1), 'logprobs'),
      };
    }
    const [first, adapter] = [await look(), await learner.snapshot()];
    const short = { tokens: batch[0].tokens.slice(0, 4), targets: Int32Array.of(3) };
    for (let step = 0; step < (backend.name === 'reference' ? 2 : 100); step++) {
      await learner.accumulate([short], 1, (logprobs) => logprobs.sum());
      await learner.apply(1e-3);
    }
    const trained = await look();
    learner.restore(adapter);
    learner.restore(adapter);
    return { first, trained, reloaded: await look() };
  });
}
