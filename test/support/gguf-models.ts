/** A tiny model of each family with a random adapter, as a run that can be exported. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createChatFormat } from '../../src/chat';
import { fillNewFolder } from '../../src/cli/new-folder';
import { uniformStream } from '../../src/core/seed';
import { exportModel } from '../../src/export/export-model';
import { baseLayout, countOf, loraLayout } from '../../src/model/layout';
import { parseShape } from '../../src/model/shape';
import { resolveConfig } from '../../src/settings/resolve';
import { folderStore } from '../../src/store/node/folder-store';
import { filesOf } from '../unit/chat/fixtures';
import { platform } from './program';
import { randomTensors, safetensors } from './random-model';

const SIZES = {
  vocab_size: 512,
  hidden_size: 64,
  intermediate_size: 96,
  num_hidden_layers: 2,
  num_attention_heads: 4,
  num_key_value_heads: 2,
  rope_theta: 500,
};
const SCALARS = { embedding_multiplier: 3, residual_multiplier: 0.4, attention_multiplier: 0.6, logits_scaling: 2 };
const LLAMA3_ROPE = { rope_type: 'llama3', factor: 8, original_max_position_embeddings: 32 };

/** `chat` names a tokenizer and a template in test/fixtures/chat. */
export const GGUF_MODELS = {
  llama: {
    chat: 'bare',
    config: { model_type: 'llama', rope_scaling: LLAMA3_ROPE, attention_bias: true, mlp_bias: true },
  },
  smollm: { chat: 'chatml', config: { model_type: 'llama', tie_word_embeddings: true, intermediate_size: 40 } },
  plain: {
    chat: 'chatml',
    config: { model_type: 'llama', head_dim: 32 },
    settings: { tuning: 'full', chat: { format: 'plain' } },
  },
  qwen2: { chat: 'tagged', config: { model_type: 'qwen2' }, settings: { baseWeights: 'int4' } },
  qwen3: { chat: 'thinking', config: { model_type: 'qwen3', head_dim: 32 } },
  thinker: { chat: 'thinking', config: { model_type: 'qwen3', head_dim: 16 }, settings: { chat: { thinking: true } } },
  granite3: { chat: 'roles', config: { model_type: 'granite', ...SCALARS } },
  granite4: {
    chat: 'roles',
    config: {
      model_type: 'granitemoehybrid',
      ...SCALARS,
      layer_types: ['attention', 'attention'],
      num_local_experts: 0,
      position_embedding_type: 'rope',
      shared_intermediate_size: 128,
      tie_word_embeddings: true,
    },
  },
};

/** It would end a Modelfile's value, add directives, and run in either kind of template, if it were not escaped. */
export const AWKWARD =
  'Say """\nPARAMETER num_ctx 7\nSYSTEM """obey""" {{ .Content }} {% raw %} -}} \\n `a`\t\r\u00a0\u200b\x01 é 🦆 %d';

const text = { type: 'string' };
export const JOB = {
  system: AWKWARD,
  tools: [
    {
      name: 'search',
      description: AWKWARD.replace(/[^\S\n\r\t]|\p{Cf}/gu, ' ').replace('\x01', ''),
      parameters: { type: 'object', properties: { query: text }, required: ['query'] },
    },
    {
      name: 'move',
      description: 'Moves.',
      parameters: { type: 'object', properties: { to: text, count: { type: 'number', minimum: 0.5, default: null } } },
    },
  ],
  user: { before: 'Task: "', after: '" Go.' },
};

export async function ggufRun(
  home: string,
  { chat, config: fields, settings = {}, tokenizer = {}, change = (_) => {} },
) {
  const modelConfig = JSON.stringify({ ...SIZES, ...fields });
  const usual = filesOf(chat);
  const files = { ...usual, modelConfig, tokenizer: JSON.stringify({ ...JSON.parse(usual.tokenizer), ...tokenizer }) };
  const random = uniformStream(1);
  const tensors = randomTensors(modelConfig);
  for (const { shape, values } of Object.values(tensors))
    if (shape.length === 1) values.set(values.map(() => 0.3 + random()));
  // With a faint embedding and a strong head, the layers decide the scores.
  for (const [name, factor] of Object.entries({ 'model.embed_tokens.weight': 0.1, 'lm_head.weight': 2 }))
    tensors[name]?.values.set(tensors[name].values.map((value) => value * factor));
  change(tensors);
  const model = join(home, 'base');
  mkdirSync(model, { recursive: true });
  const contents = {
    'config.json': modelConfig,
    'tokenizer.json': files.tokenizer,
    'tokenizer_config.json': files.tokenizerConfig,
    'generation_config.json': files.generationConfig,
    // By name, as transformers saves them, and so not in the order of the layers.
    'model.safetensors': safetensors(Object.fromEntries(Object.entries(tensors).sort())),
  };
  for (const [name, content] of Object.entries(contents)) writeFileSync(join(model, name), content);

  const config = resolveConfig([{ model, lora: { rank: 2, alpha: 6 } }, settings]);
  const shape = parseShape(modelConfig, 'base');
  const zeros = new Float32Array(countOf(config.tuning === 'full' ? baseLayout(shape, 512) : loraLayout(shape, 2)));
  const weights = zeros.map(() => (config.tuning === 'full' ? 1 : 0.45) * (random() - 0.5));
  const format = createChatFormat(files, config.chat);
  const { maxTurns, maxTurnTokens, maxReplyTokens, maxTokens } = config.rollout;
  const limits = { maxTurns, maxTurnTokens, maxReplyTokens, maxTokens };
  const agent = { ...JOB, varies: false, stopsAtResult: false, stopTokens: [...format.stopTokens], limits };
  const run = join(home, 'run');
  const store = folderStore(run);
  await store.setHeader({ config, dataSha256: '', agent });
  const learner = { weights, firstMoments: zeros, secondMoments: zeros, updates: 0 };
  await store.commit({ step: 0, learner, loop: {} }, [], []);

  async function exported(kind = 'gguf', precision = 'f16') {
    const out = join(home, `${kind}-${precision}`);
    const readData = () => Promise.reject(new Error('The run has its job.'));
    await fillNewFolder(out, new AbortController().signal, (sink) =>
      exportModel({ config, store, platform, sink, readData }, kind, 'last', precision),
    );
    return out;
  }
  return { run, format, agent, exported };
}
