import * as tf from '@tensorflow/tfjs';
import { describe, expect, test } from 'vitest';
import { createChatFormat } from '../../../src/chat';
import { exampleOf } from '../../../src/chat/example';
import { uniformStream } from '../../../src/core/seed';
import { describeModel, initialWeights, modelFiles, placesOf } from '../../../src/pretrain/model-files';
import { pretrain } from '../../../src/pretrain/pretrain';
import { changedRecipe } from '../../../src/pretrain/recipe';
import { trainTokenizer } from '../../../src/pretrain/tokenizer';
import { memoryStore } from '../../../src/store/memory-store';
import { openBackend } from '../../../src/tensor/backend';
import { widen } from '../../../src/tensor/formats';
import { orthogonalise } from '../../../src/tensor/ops/orthogonal';

const RECIPE = {
  seed: 1,
  width: 32,
  inner: 32,
  layers: 1,
  heads: 2,
  positions: 64,
  vocabulary: 400,
  tokenizerSample: 60,
  updates: 100,
  batchSize: 8,
  matrixRate: 0.02,
  otherRate: 0.01,
};
const NAMES = ['Ana', 'Ben', 'Cy', 'Dee', 'Eli', 'Fay'];

async function corpus(key) {
  const name = NAMES[key % NAMES.length];
  const messages = [
    { role: 'user', content: `Greet ${name} now.` },
    { role: 'assistant', content: `apis.chat.greet({ to: "${name}" })` },
  ];
  return { messages };
}

async function onBackend(name, work) {
  const backend = await openBackend(name);
  try {
    return await work(backend);
  } finally {
    await backend.dispose();
  }
}

async function run({ recipe = RECIPE, store = memoryStore(), stopAfter = recipe.updates }) {
  const events = [];
  const job = { recipe, corpus, store, stopAfter, engine: {}, signal: new AbortController().signal };
  const files = await onBackend('simd', (backend) => pretrain({ ...job, report: (e) => events.push(e) }, backend));
  return { files, events };
}

describe('the tokenizer', () => {
  const texts = ['Pay Ana 20 for "lunch".', 'apis.bank.pay({ to: "Ana", amount: 20, memo: "lunch" })'];
  const description = describeModel(RECIPE, trainTokenizer(texts, 400));
  const chat = createChatFormat(description, { format: 'auto', thinking: false });
  const tokensOf = (content) => chat.write({ role: 'assistant', content }).slice(0, -1);
  const pieces = (text) => [...tokensOf(text)].map((id) => chat.decode(Int32Array.of(id)));

  test('gives a value the same token in an instruction and in code', () => {
    expect(pieces(texts[0])).toEqual(['Pay', ' ', 'Ana', ' ', '20', ' for', ' "', 'lunch', '".']);
    expect(pieces(texts[1]).join('|')).toBe('apis.bank.pay|({ |to|: "|Ana|", |amount|: |20|, |memo|: "|lunch|" })');
  });

  test('spells any other text, by its merges and by bytes', () => {
    const text = 'lunches à 東京 🙂 <|end|>\n\t__proto__';
    expect(chat.decode(tokensOf(text))).toBe(text);
    expect(tokensOf('lunches').length).toBeLessThan(7);
    expect([...tokensOf(text)]).not.toContain(chat.stopTokens[0]);
  });

  test('keeps to its size, dropping the rarest words', () => {
    const words = Array.from({ length: 500 }, (_, i) => `Word${i}`);
    const { size, json } = trainTokenizer([...words, 'Word499'], 340);
    expect(size).toBe(340);
    expect(json.model.vocab).toHaveProperty('Word499');
    expect(json.model.vocab).not.toHaveProperty('Word498');
  });

  test('an example has the assistant’s tokens as its targets, and no others', () => {
    const turns = ['Pay', 'Ana', 'lunch', '20'];
    const messages = turns.map((content, i) => ({ role: i % 2 ? 'assistant' : 'user', content }));
    const { tokens, targets } = exampleOf({ messages }, chat);
    expect(chat.decode(tokens)).toBe(
      '<|user|>Pay<|end|><|assistant|>Ana<|end|><|user|>lunch<|end|><|assistant|>20<|end|>',
    );
    expect(chat.decode(targets.map((index) => tokens[index]))).toBe('Ana<|end|>20<|end|>');
  });

  test('weights are saved as the nearest bf16, and a tie as the even one', () => {
    const weights = initialWeights(placesOf(description), 1);
    weights.set([1 + 2 ** -8, 1 + 3 * 2 ** -8, -(1 + 2 ** -8 + 2 ** -20)]);
    const file = modelFiles(description, weights)['model.safetensors'];
    const saved = widen(file.subarray(file.length - 2 * weights.length), 'bf16');
    expect([...saved.subarray(0, 3)]).toEqual([1, 1 + 2 ** -6, -(1 + 2 ** -7)]);
  });
});

test.each([
  [8, 24],
  [24, 8],
])('a %i × %i matrix comes out nearly orthogonal, the same on simd and reference', async (rows, columns) => {
  const random = uniformStream(7);
  const values = Float32Array.from({ length: rows * columns }, () => (random() - 0.5) / 4);
  const results = [];
  for (const name of ['simd', 'reference'])
    results.push(
      await onBackend(name, () => tf.tidy(() => orthogonalise(tf.tensor2d(values, [rows, columns])).arraySync())),
    );
  const [ours, oracle] = results.map((result) => tf.tensor2d(result));
  expect(ours.sub(oracle).abs().max().arraySync()).toBeLessThan(1e-4);
  const gram = tf.matMul(ours, ours, rows > columns, rows <= columns);
  // The squares of singular values between 0.68 and 1.21.
  expect(gram.sub(tf.eye(8)).abs().max().arraySync()).toBeLessThan(0.54);
});

describe('pretraining', () => {
  test('learns to copy, and a stopped run ends with the same files', async () => {
    const whole = await run({});
    // Guessing the name would cost ln 6 in one token of seven.
    expect(whole.events.at(-1).loss).toBeLessThan(Math.log(6) / 7 / 4);
    const store = memoryStore();
    const part = await run({ store, stopAfter: 37 });
    expect(part.files).not.toEqual(whole.files);
    const resumed = await run({ store });
    expect(resumed.files).toEqual(whole.files);
    expect(resumed.events.at(-1)).toEqual(whole.events.at(-1));
    await expect(run({ store, recipe: { ...RECIPE, seed: 2 } })).rejects.toThrow(/begun with another recipe/);
  });

  test.each([
    [{ layer: 2 }, /no "layer". It has: seed, width/],
    [{ width: 30 }, /"width" cannot be 30/],
    [{ updates: 'many' }, /"updates" cannot be "many"/],
  ])('refuses the change %j', (change, message) => {
    expect(() => changedRecipe(RECIPE, change)).toThrow(message);
  });

  test('refuses a context that the corpus does not fit', async () => {
    await expect(run({ recipe: { ...RECIPE, positions: 8 } })).rejects.toThrow(/has 1\d tokens.*positions/);
  });
});
