/** A tiny chat model and a few questions, for training in the page. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT } from '../../support/server';
import { tinyChatFiles } from '../../support/tiny-chat';

export const TINY = 'acme/tiny';
export const PADDED = 'acme/padded';
export const UNSUPPORTED = 'acme/mamba';

/** The Llama fixture with the tiny tokenizer, and that tokenizer's stop tokens in place of the fixture's. */
export function tinyModel(changes: object = {}): Record<string, string | Uint8Array> {
  const fixture = (name: string) => readFileSync(join(CHECKOUT, 'test/fixtures/models/llama', name));
  const { tokenizer, tokenizerConfig = '', generationConfig = '', modelConfig } = tinyChatFiles();
  const { eos_token_id } = JSON.parse(modelConfig);
  return {
    'config.json': JSON.stringify({ ...JSON.parse(String(fixture('config.json'))), eos_token_id, ...changes }),
    'model.safetensors': fixture('model.safetensors'),
    'tokenizer.json': tokenizer,
    'tokenizer_config.json': tokenizerConfig,
    'generation_config.json': generationConfig,
  };
}

/** With a megabyte that no layer uses, because the tiny file comes in one piece and so has no progress to show. */
function paddedModel() {
  const model = tinyModel();
  const file = Buffer.from(model['model.safetensors']);
  const start = 8 + Number(file.readBigUInt64LE());
  const [data, padding] = [file.subarray(start), Buffer.alloc(1_000_000)];
  const unused = {
    dtype: 'BF16',
    shape: [padding.length / 2],
    data_offsets: [data.length, data.length + padding.length],
  };
  const header = Buffer.from(JSON.stringify({ ...JSON.parse(String(file.subarray(8, start))), unused }));
  const length = Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer);
  return { ...model, 'model.safetensors': Buffer.concat([length, header, data, padding]) };
}

export function hubModels() {
  return { [TINY]: tinyModel(), [PADDED]: paddedModel(), [UNSUPPORTED]: tinyModel({ model_type: 'mamba' }) };
}

export function dataFile(name: string, text: string) {
  return { name, mimeType: 'application/octet-stream', buffer: Buffer.from(text) };
}

/** There are only two answers, so a model that has learnt the format earns mixed rewards, and RL moves its weights. */
export function questions(wording = (box: number) => `box ${box}`): string {
  const rows = Array.from({ length: 60 }, (_, box) => {
    const colour = box % 3 === 0 ? 'red' : 'tan';
    return { question: wording(box), answers: [colour], ctxs: [{ title: `${box}`, text: `It is ${colour}.` }] };
  });
  return rows.map((row) => `${JSON.stringify(row)}\n`).join('');
}

/** Whatever decides the amount of work is set here, so that tuning a preset cannot slow these tests. */
const SMALL = {
  tasksPerStep: 2,
  groupSize: 4,
  epochs: 1,
  minibatches: 1,
  'lora.rank': 8,
  'lora.alpha': 16,
  'optimizer.learningRate': 0.001,
  'rollout.temperature': 1,
  'rollout.maxTurns': 2,
  'rollout.maxTurnTokens': 20,
  'rollout.maxReplyTokens': 64,
  'rollout.maxTokens': 320,
  'warmStart.batchSize': 2,
  'env.results': 1,
  'env.passageWords': 20,
};

/** Long enough a warm start to teach the format. */
export const LEARNING = {
  ...SMALL,
  tuning: 'full',
  'eval.every': 4,
  'eval.devTasks': 6,
  'eval.testTasks': 8,
  'warmStart.demonstrations': 32,
  'warmStart.epochs': 5,
  'warmStart.learningRate': 0.02,
};

/** The least that goes through every phase. */
export const QUICK = {
  ...SMALL,
  workers: 1,
  'engine.threads': 1,
  tasksPerStep: 1,
  groupSize: 2,
  'eval.every': 0,
  'eval.test': false,
  'warmStart.demonstrations': 2,
  'warmStart.learningRate': 0.01,
};
