import * as tf from '@tensorflow/tfjs';
import { describe, expect, test } from 'vitest';
import { AgentModel, PromptTooLong } from '../../../src/agent/model';
import { loadPolicy } from '../../../src/model/policy';
import { policySettings, startBackend } from '../../../src/run/session';
import { presetSettings } from '../../../src/settings/presets';
import { resolveConfig } from '../../../src/settings/resolve';
import { memoryStore } from '../../../src/store/memory-store';
import { bundledPlatform, jobOf } from '../../support/agent';

const configWith = (settings = {}) => resolveConfig([presetSettings('assistant'), { backend: 'simd' }, settings]);
const asking = (content) => [{ role: 'user', content }];
const PROMPT = Int32Array.from({ length: 12 }, (_, i) => 300 + 7 * i);

/** A run whose weights are disturbed, with what the trainer's own sampler writes before and after. */
async function trained(config) {
  const backend = await startBackend(config, bundledPlatform);
  const before = tf.memory().numBytes;
  const policy = await loadPolicy(await bundledPlatform.openModel(config.model), policySettings(config), backend, {
    episodes: 1,
  });
  const bytes = tf.memory().numBytes - before;
  const request = { tokens: PROMPT, maxTokens: 6, temperature: 0, key: 0, stopTokens: [0] };
  async function sample() {
    const [{ logprobs }] = await policy.sampler.sample([request], new AbortController().signal);
    policy.sampler.release();
    return logprobs;
  }
  const base = await sample();
  const first = await policy.learner.snapshot();
  const learner = { ...first, weights: first.weights.map((weight, i) => weight + 0.01 * Math.sin(i)) };
  policy.learner.restore(learner);
  const tuned = await sample();
  policy.dispose();
  await backend.dispose();
  const store = memoryStore();
  await store.setHeader({ config, dataSha256: '' });
  await store.commit({ step: 1, learner, loop: {} }, [], []);
  return { run: { store, step: 'last' }, base, tuned, bytes, trainedBytes: learner.weights.byteLength };
}

describe('a model for inference', () => {
  test.each([{}, { method: 'ppo' }, { tuning: 'full' }, { engine: { arithmetic: 'int8' } }, { baseWeights: 'int4' }])(
    'writes the trainer’s very bits, trained and untrained, with %j',
    async (settings) => {
      const config = configWith(settings);
      const { run, base, tuned } = await trained(config);
      expect(tuned).not.toEqual(base);
      const tensors = tf.memory().numTensors;
      const model = await AgentModel.load(jobOf(config), { run, withUntrained: true });
      const turns = await Promise.all(
        [false, true].map((untrained) => model.write(PROMPT, [], { maxTokens: 6, untrained })),
      );
      await model.close();
      expect(turns.map(({ logprobs }) => logprobs)).toEqual([tuned, base]);
      expect(tf.memory().numTensors).toBe(tensors);
    },
  );

  test('holds the base once, and the adapter without a gradient or moments', async () => {
    const config = configWith();
    const { run, bytes, trainedBytes } = await trained(config);
    const before = tf.memory().numBytes;
    const model = await AgentModel.load(jobOf(config), { run, withUntrained: true });
    const held = tf.memory().numBytes - before;
    await model.close();
    expect(held).toBe(bytes - 4 * trainedBytes);
  });
});

describe('requests', () => {
  const QUESTIONS = [
    'Like the song Blue Moon.',
    'In "logs", trash each file.',
    'Pay Umber 5.',
    'Like the song Blue Moon.',
  ];
  async function withModel(rows, use) {
    const model = await AgentModel.load(jobOf(configWith()), { rows });
    await use(model).finally(() => model.close());
  }

  test('get what they get alone, with more of them than rows', () =>
    withModel(3, async (model) => {
      const alone = [];
      for (const question of QUESTIONS) alone.push((await model.complete(asking(question), [])).text);
      const streamed = QUESTIONS.map(() => []);
      const together = await Promise.all(
        QUESTIONS.map((question, i) =>
          model.complete(asking(question), [], { onText: (piece) => streamed[i].push(piece) }),
        ),
      );
      expect(together.map(({ text }) => text)).toEqual(alone);
      expect(streamed.map((pieces) => pieces.join(''))).toEqual(alone);
      expect(streamed[0].length).toBeGreaterThan(3);
      expect(together[0].usage.completionTokens).toBe(together[0].tokens.length);
    }));

  test('that are aborted give their row to the next, and leave their twins unharmed', () =>
    withModel(2, async (model) => {
      const [question, other] = QUESTIONS.map(asking);
      const stopping = new AbortController();
      const order = [];
      const onDraft = () => order.push('dropped') === 3 && stopping.abort(new Error('left'));
      const [dropped, twin] = await Promise.allSettled([
        model.complete(question, [], { signal: stopping.signal, onDraft }),
        model.complete(question, []).finally(() => order.push('twin ended')),
        model.complete(other, [], { maxTokens: 2 }).finally(() => order.push('next ended')),
      ]);
      expect(dropped.reason.message).toBe('left');
      expect(order).toEqual(['dropped', 'dropped', 'dropped', 'next ended', 'twin ended']);
      expect(twin.value.logprobs).toEqual((await model.complete(question, [])).logprobs);
    }));

  test('fail alone if their listener throws or their prompt is too long, and all when the model closes', async () => {
    const model = await AgentModel.load(jobOf(configWith()), { rows: 2 });
    const onText = () => {
      throw new Error('mine');
    };
    const [thrown, long, sound] = await Promise.allSettled([
      model.complete(asking(QUESTIONS[0]), [], { onText }),
      model.complete(asking('song '.repeat(400)), []),
      model.complete(asking(QUESTIONS[1]), []),
    ]);
    expect([thrown.reason.message, sound.value.stop]).toEqual(['mine', 'stop']);
    expect(long.reason).toBeInstanceOf(PromptTooLong);
    const late = Promise.allSettled(QUESTIONS.map((question) => model.complete(asking(question), [])));
    await model.close();
    expect((await late).map(({ reason }) => reason.message)).toEqual(
      QUESTIONS.map(() => expect.stringContaining('closed')),
    );
  });
});
