/** An adapter's own template and a model's own head, through an import and an export. */
import { expect, test } from 'vitest';
import { createChatFormat } from '../../../src/chat';
import { readChatFiles } from '../../../src/chat/read-files';
import { joinBytes } from '../../../src/core/bytes';
import { exportModel } from '../../../src/export/export-model';
import { adapterPlan, startFrom } from '../../../src/export/import-adapter';
import { configOf, planOf } from '../../../src/settings/plan';
import { memoryStore } from '../../../src/store/memory-store';
import { readTensors } from '../../support/model-checks';
import { llamaConfig, memorySource, randomTensors, safetensors } from '../../support/random-model';
import { tinyChatFiles } from '../../support/tiny-chat';

const { tokenizer, tokenizerConfig } = tinyChatFiles();
const tensors = randomTensors(llamaConfig());
const BASE = {
  'config.json': llamaConfig({ tie_word_embeddings: true }),
  'model.safetensors': safetensors(tensors),
  'tokenizer.json': tokenizer,
  'tokenizer_config.json': tokenizerConfig,
};
const platform = { openModel: async () => memorySource(BASE) };
const factor = (side: string, shape: number[]) => ({
  [`base_model.model.model.layers.0.self_attn.q_proj.lora_${side}.weight`]: { shape, values: new Float32Array(32) },
});
const ADAPTER = {
  'adapter_config.json': JSON.stringify({ peft_type: 'LORA', r: 1, lora_alpha: 1, base_model_name_or_path: 'toy' }),
  'adapter_model.safetensors': safetensors({ ...factor('A', [1, 32]), ...factor('B', [32, 1]) }),
};
const template = (mark: string) =>
  `{% for m in messages %}{{ '${mark}' + m.role + ' ' + m.content + eos_token }}{% endfor %}{% if add_generation_prompt %}${mark}assistant {% endif %}\n`;

async function imported(files, preset?: string) {
  const adapter = memorySource({ ...ADAPTER, ...files });
  return startFrom(adapter, configOf(await adapterPlan(adapter, preset)), platform);
}

async function exported(files, format: 'peft' | 'merged') {
  const { config, checkpoint } = await imported(files);
  const store = memoryStore();
  await store.setHeader({ config, dataSha256: '0'.repeat(64) });
  await store.commit(checkpoint, [], []);
  const written = {};
  const sink = async (name: string, parts) => {
    written[name] = name.endsWith('.safetensors') ? joinBytes(parts) : new TextDecoder().decode(joinBytes(parts));
  };
  await exportModel({ config, store, platform, sink }, format, 0);
  return written;
}

async function promptOf(files, tools = []) {
  const format = createChatFormat(await readChatFiles(memorySource(files)), { format: 'auto', thinking: false });
  return format.decode(format.begin([{ role: 'user', content: 'Go' }], tools));
}

test.each([
  [{ 'chat_template.jinja': template('#') }, '#user Go<|im_end|>#assistant '],
  [
    { 'tokenizer_config.json': JSON.stringify({ chat_template: template('#'), eos_token: '<|endoftext|>' }) },
    '#user Go<|endoftext|>#assistant ',
  ],
  [{}, '<|im_start|>user\nGo<|im_end|>\n<|im_start|>assistant\n'],
])('the merged model has the adapter’s template, or else the base’s (%#)', async (files, prompt) => {
  expect(await promptOf(await exported(files, 'merged'))).toBe(prompt);
});

test('a template for tools is read from its folder, in a model and in an adapter', async () => {
  const files = { 'chat_template.jinja': template('#'), 'additional_chat_templates/tool_use.jinja': template('@') };
  const tools = [{ name: 'wait', description: '', parameters: {} }];
  expect(await promptOf({ ...BASE, ...files })).toMatch(/^#user/);
  expect(await promptOf({ ...BASE, ...files }, tools)).toMatch(/^@system Tools:/);
  const { chat } = (await imported(files)).config;
  const format = createChatFormat(await readChatFiles(memorySource(BASE)), chat);
  expect(format.decode(format.begin([{ role: 'user', content: 'Go' }], tools))).toMatch(/^@system Tools:/);
});

test.each([{}, { 'chat_template.jinja': ` ${template('#')}` }])(
  'a run’s template survives an export, an import and a link (%#)',
  async (files) => {
    const { config } = await imported(files);
    expect(config.chat.template === undefined).toBe(Object.keys(files).length === 0);
    const again = await exported(files, 'peft');
    for (const preset of [undefined, 'assistant'])
      expect((await imported(again, preset)).config.chat).toEqual(config.chat);
    expect(configOf(planOf(config)).chat).toEqual(config.chat);
  },
);

test('a template that uses a token which the base lacks is refused', async () => {
  const own = JSON.parse(tokenizer);
  own.added_tokens.push({ id: 287, content: '<|turn|>', special: true });
  const files = { 'chat_template.jinja': template('<|turn|>'), 'tokenizer.json': JSON.stringify(own) };
  await expect(imported(files)).rejects.toThrow('uses the token <|turn|>, which the base model lacks');
});

test('the merged model keeps a head that its base’s config calls tied', async () => {
  const merged = await exported({}, 'merged');
  expect(JSON.parse(merged['config.json']).tie_word_embeddings).toBe(false);
  const written = await readTensors(memorySource(merged), 'model.safetensors');
  expect(written.get('lm_head.weight')).toEqual(tensors['lm_head.weight'].values);
});
