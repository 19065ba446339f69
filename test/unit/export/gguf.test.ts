/** GGUF exports, read back here. test/interop/gguf.test.ts runs the same models in llama.cpp and Ollama. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GGMLQuantizationType, gguf } from '@huggingface/gguf';
import { Template } from '@huggingface/jinja';
import { describe, expect, test } from 'vitest';
import { withJob } from '../../../src/agent/spec';
import { encodingOf } from '../../../src/export/gguf/encodings';
import { folderSource } from '../../../src/store/node/folder-source';
import { widen } from '../../../src/tensor/formats';
import { AWKWARD, GGUF_MODELS, ggufRun, JOB } from '../../support/gguf-models';
import { roundToHalf } from '../../support/kernel-oracle';
import { readTensors } from '../../support/model-checks';
import { programIn } from '../../support/program';
import { fixture, idOf, user } from '../chat/fixtures';
import { scratchFolder } from '../store/folders';

async function exported(model, precision = 'f16') {
  const made = await ggufRun(scratchFolder(), model);
  const folder = await made.exported('gguf', precision);
  const path = join(folder, 'model.gguf');
  const { metadata, tensorInfos, tensorDataOffset } = await gguf(path, { allowLocalFile: true });
  const bytes = readFileSync(path);
  const info = (name: string) => tensorInfos.find((each) => each.name === name);
  function numbers(name: string) {
    const { shape, offset, dtype } = info(name);
    const [format, size] = dtype === GGMLQuantizationType.F16 ? ['f16', 2] : ['f32', 4];
    const start = Number(tensorDataOffset + offset);
    const end = start + size * Number(shape.reduce((a, b) => a * b));
    return [...widen(new Uint8Array(bytes.subarray(start, end)), format)];
  }
  async function merged(name: string) {
    const tensors = await readTensors(folderSource(await made.exported('merged')), 'model.safetensors');
    return [...tensors.get(name)].map(roundToHalf);
  }
  return { ...made, folder, metadata, info, numbers, merged };
}

const rowsOf = (values: number[], rows: number[]) => rows.flatMap((row) => values.slice(64 * row, 64 * row + 64));

describe('weights', () => {
  test('a Llama’s query rows are paired within each head, and a Qwen’s are left', async () => {
    const [name, ours] = ['blk.1.attn_q.weight', 'model.layers.1.self_attn.q_proj.weight'];
    const [llama, qwen] = [await exported(GGUF_MODELS.llama), await exported(GGUF_MODELS.qwen2)];
    expect(rowsOf(llama.numbers(name), [0, 1, 2, 15, 17])).toEqual(rowsOf(await llama.merged(ours), [0, 8, 1, 15, 24]));
    expect(qwen.numbers(name)).toEqual(await qwen.merged(ours));
    const factors = llama.numbers('rope_freqs.weight');
    expect([factors[0], factors.at(-1)]).toEqual([1, 8]);
    expect(qwen.info('rope_freqs.weight')).toBeUndefined();
  });

  test('Granite 4 has its scalars, a gate and an up of its own, and no head', async () => {
    const { metadata, numbers, merged, info } = await exported(GGUF_MODELS.granite4);
    expect(metadata).toMatchObject({
      'general.architecture': 'granite',
      'granite.embedding_scale': 3,
      'granite.residual_scale': Math.fround(0.4),
      'granite.attention.scale': Math.fround(0.6),
      'granite.logit_scale': 2,
      'granite.feed_forward_length': 128,
    });
    expect([...numbers('blk.0.ffn_gate.weight'), ...numbers('blk.0.ffn_up.weight')]).toEqual(
      await merged('model.layers.0.shared_mlp.input_linear.weight'),
    );
    expect(info('output.weight')).toBeUndefined();
  });

  test('a table that comes in pieces, stored only as the head, is whole', async () => {
    const change = (tensors) => {
      tensors['lm_head.weight'] = tensors['model.embed_tokens.weight'];
      delete tensors['model.embed_tokens.weight'];
    };
    const config = { ...GGUF_MODELS.smollm.config, vocab_size: 4100, hidden_size: 32 };
    const { numbers, merged } = await exported({ chat: 'chatml', config, change });
    expect(numbers('token_embd.weight').join()).toBe((await merged('model.embed_tokens.weight')).join());
  });

  test.each([
    ['f16', 64, 96, ['F16', 'F32', 'F32']],
    ['q8_0', 64, 96, ['Q8_0', 'Q8_0', 'F32']],
    ['q8_0', 48, 40, ['F16', 'F32', 'F32']],
  ])(
    'in %s at widths %i and %i, no f16 matrix takes inputs that can overflow',
    async (precision, width, inner, types) => {
      const config = { model_type: 'llama', hidden_size: width, intermediate_size: inner, head_dim: 16 };
      const { info } = await exported({ chat: 'chatml', config }, precision);
      const typeOf = (name: string) => GGMLQuantizationType[info(`blk.0.${name}.weight`).dtype];
      expect(['ffn_up', 'ffn_down', 'ffn_norm'].map(typeOf)).toEqual(types);
    },
  );

  test('numbers round as in ggml', () => {
    const [even, odd, least] = [1 + 2 ** -11, 1 + 3 * 2 ** -11, 2 ** -24];
    const halves = encodingOf({ name: 'a', shape: [1, 8] }, 'f16').encode(
      Float32Array.of(even, odd, -65504, least / 2, 1.5 * least, 2 ** -14 - least / 4, -0, 2 - 2 ** -12),
    );
    expect([...new Uint16Array(halves.buffer)]).toEqual([0x3c00, 0x3c02, 0xfbff, 0, 2, 0x400, 0x8000, 0x4000]);
    const values = new Float32Array(64);
    values.set([-254, 1, -1, 0.9, 5]);
    const blocks = new Int8Array(encodingOf({ name: 'a', shape: [1, 64] }, 'q8_0').encode(values).buffer);
    expect([...blocks]).toEqual([0, 0x40, -127, 1, -1, 0, 3, ...Array(61).fill(0)]);
  });
});

test.each([
  ['llama', 'llama-bpe', '<|eot_id|>'],
  ['smollm', 'smollm', '<|im_end|>'],
  ['qwen3', 'qwen2', '<|im_end|>'],
  ['granite3', 'dbrx', '<|end_of_text|>'],
])('%s names its tokenizer %s, stops at %s and opens with its job', async (name, pre, stop) => {
  const { metadata, format, agent, folder } = await exported(GGUF_MODELS[name]);
  const [tokens, types] = [metadata['tokenizer.ggml.tokens'], metadata['tokenizer.ggml.token_type']];
  expect(metadata['tokenizer.ggml.pre']).toBe(pre);
  expect(tokens[metadata['tokenizer.ggml.eos_token_id']]).toBe(stop);
  expect(metadata['tokenizer.ggml.eos_token_ids']).toEqual(format.stopTokens);
  expect([tokens.length, types[511], types[idOf(GGUF_MODELS[name].chat, stop)]]).toEqual([512, 5, 3]);
  const template = new Template(metadata['tokenizer.chat_template']);
  for (const messages of [[user('Hi')], [user('Task: "Hi" Go.')], [{ role: 'system', content: 'Mine.' }, user('Hi')]]) {
    expect(template.render({ messages, add_generation_prompt: true })).toBe(
      format.decode(format.begin(withJob(agent, messages), JOB.tools)),
    );
  }
  expect(JSON.parse(readFileSync(join(folder, 'tools.json'), 'utf8')).map((tool) => tool.function)).toEqual(JOB.tools);
});

test('the job’s text is only a string constant in the Modelfile', async () => {
  const { folder, agent } = await exported(GGUF_MODELS.granite4);
  const text = readFileSync(join(folder, 'Modelfile'), 'utf8');
  expect(text).toMatch(/^[\n -~]+$/);
  const [head, template, tail, ...more] = text.split('"""');
  expect([tail, more]).toEqual(['\n', []]);
  expect(head.match(/^\w.*/gm)).toEqual([
    'FROM ./model.gguf',
    'PARAMETER temperature 0',
    'PARAMETER repeat_penalty 1',
    `PARAMETER num_ctx ${agent.limits.maxTokens}`,
    `PARAMETER num_predict ${agent.limits.maxTurnTokens}`,
    'TEMPLATE ',
  ]);
  expect(template.replace(/"[^"\n]*"/g, '')).not.toMatch(/obey|raw/);
  const system = /or \.System "(.*)" -}}/
    .exec(template)[1]
    .replace(/\\(n|x\w{2}|u\w{4}|U\w{8})/g, (_, code) =>
      code === 'n' ? '\n' : String.fromCodePoint(Number.parseInt(code.slice(1), 16)),
    );
  expect(system).toBe(AWKWARD);
});

const { qwen2, qwen3, llama, smollm } = GGUF_MODELS;
const { model: bpe, added_tokens: added } = fixture('chatml/tokenizer.json');
const NORM = 'model.norm.weight';

test('a byte-level tokenizer needs no merges', async () => {
  const { folder } = await exported({ ...smollm, tokenizer: { model: { ...bpe, ignore_merges: false, merges: [] } } });
  const { metadata } = await gguf(join(folder, 'model.gguf'), { allowLocalFile: true });
  expect(metadata['tokenizer.ggml.merges']).toEqual([]);
});

test.each([
  ['is not a byte-level BPE', { ...smollm, chat: 'pieces' }],
  ['rewrites text (Lowercase)', { ...smollm, tokenizer: { normalizer: { type: 'Lowercase' } } }],
  ['whole words', { ...smollm, tokenizer: { model: { ...bpe, ignore_merges: true, merges: bpe.merges.slice(0, 9) } } }],
  [
    'the spaces beside it',
    { ...smollm, tokenizer: { added_tokens: added.map((each) => ({ ...each, rstrip: true })) } },
  ],
  ['only for a Llama', { ...qwen2, config: { ...qwen2.config, rope_scaling: llama.config.rope_scaling } }],
  ['no Qwen3 with attention_bias', { ...qwen3, config: { ...qwen3.config, attention_bias: true } }],
  ['do not add up', { ...qwen2, config: { ...qwen2.config, head_dim: 32 } }],
  ['holds 70000, which f16 cannot', { ...llama, change: (tensors) => tensors['lm_head.weight'].values.set([7e4]) }],
  [`its weights lack ${NORM}`, { ...llama, change: (tensors) => delete tensors[NORM] }],
])('a model is refused, and nothing is left: %s', async (cause, model) => {
  const home = scratchFolder();
  await expect((await ggufRun(home, model)).exported()).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(cause),
  });
  expect(readdirSync(home).sort()).toEqual(['base', 'run']);
});

test('the command takes a precision, and refuses a bundled model', { tags: 'slow' }, async () => {
  const home = scratchFolder();
  const { run, attempt } = programIn(home);
  await ggufRun(home, GGUF_MODELS.granite4);
  run('export --run run --format gguf --precision Q8_0 --out out');
  expect((await gguf(join(home, 'out/model.gguf'), { allowLocalFile: true })).metadata['general.file_type']).toBe(7);
  expect(readFileSync(join(home, 'out/README.md'), 'utf8')).toContain('llama-server -m model.gguf');
  expect(attempt('export --run run --format gguf --precision q4_0 --out no').stderr).toContain('one of: f16, q8_0');
  expect(attempt('export --run run --format merged --precision f16 --out no').stderr).toContain('only with --format');
  run(
    'train --preset search --steps 0 --backend simd --workers 1 --set eval.devTasks=1 --set eval.test=false --out demo',
  );
  expect(attempt('export --run demo --format gguf --out no').stderr).toContain('a rule that llama.cpp does not have');
  expect(existsSync(join(home, 'no'))).toBe(false);
});
