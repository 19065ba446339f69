import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { joinBytes } from '../../../src/core/bytes';
import { safetensors } from '../../../src/core/safetensors';
import { mergeInto } from '../../../src/export/merge';
import { readPeftConfig } from '../../../src/export/peft-config';
import { readPeftWeights } from '../../../src/export/peft-weights';
import { tensorsIn } from '../../../src/export/tensors';
import { WeightFiles } from '../../../src/export/weight-files';
import { loraLayout } from '../../../src/model/layout';
import { parseShape } from '../../../src/model/shape';
import { sourceOf } from '../../../src/pretrain/model-files';
import { folderSource } from '../../../src/store/node/folder-source';

const FOLDER = 'test/fixtures/models/qwen2';
const shape = parseShape(readFileSync(`${FOLDER}/config.json`, 'utf8'), 'qwen2');
const specs = loraLayout(shape, 2);
const configured = (more) =>
  readPeftConfig(
    sourceOf('it', { 'adapter_config.json': JSON.stringify({ peft_type: 'LORA', r: 4, lora_alpha: 6, ...more }) }),
  );

test.each([
  [{ use_dora: true }, 'DoRA'],
  [{ rank_pattern: { q_proj: 2 } }, 'rank_pattern'],
  [{ modules_to_save: ['lm_head'] }, 'modules_to_save'],
  [{ bias: 'all' }, 'trained biases'],
  [{ use_something_new: true }, 'use_something_new'],
  [{ init_lora_weights: 'pissa_niter_4' }, 'pissa_niter_4'],
  [{ peft_type: 'IA3' }, 'IA3'],
  [{ r: 512 }, 'r is not supported'],
])('%j is refused by name', (more, name) => expect(configured(more)).rejects.toThrow(name));

test('options that are off pass, and rsLoRA becomes the alpha of the same scale', async () => {
  const off = { use_dora: false, rank_pattern: {}, modules_to_save: null, bias: 'none' };
  expect(await configured({ ...off, use_rslora: true })).toMatchObject({ rank: 4, alpha: 12 });
});

const Q = 'model.layers.0.self_attn.q_proj';
const filled = (size: number[], value = 0.5) => ({
  shape: size,
  values: new Float32Array(size[0] * size[1]).fill(value),
});
const [down, up] = [filled([2, shape.width]), filled([shape.heads.query * shape.heads.size, 2])];
function weightsOf(tensors: Record<string, typeof down>, cut = 0) {
  const bytes = joinBytes(
    safetensors(new Map(Object.entries(tensors).map(([name, each]) => [`base_model.model.${name}.weight`, each]))),
  );
  return readPeftWeights(
    sourceOf('it', { 'adapter_model.safetensors': bytes.slice(0, bytes.length - cut) }),
    specs,
    0,
    1,
  );
}

test('a layer that the adapter leaves alone changes nothing, and can learn', async () => {
  const tensors = tensorsIn(await weightsOf({ [`${Q}.lora_A`]: down, [`${Q}.lora_B`]: up }), specs, 0);
  expect(tensors.get(`${Q}.lora_B.weight`)).toEqual(up);
  const moved = (side: string) => tensors.get(`model.layers.1.mlp.up_proj.lora_${side}.weight`)?.values.some(Boolean);
  expect([moved('A'), moved('B')]).toEqual([true, false]);
});

test.each([
  ['lm_head.lora_A.weight has no place', { 'lm_head.lora_A': down }, 0],
  [`lacks base_model.model.${Q}.lora_B`, { [`${Q}.lora_A`]: down }, 0],
  ['has shape [3,', { [`${Q}.lora_A`]: filled([3, shape.width]) }, 0],
  ['not finite', { [`${Q}.lora_A`]: filled(down.shape, Number.NaN) }, 0],
  ['cut off', { [`${Q}.lora_A`]: down }, 4],
  ['holds no tensor', {}, 0],
])('bad weights: %s', (cause, tensors, cut) => expect(weightsOf(tensors, cut)).rejects.toThrow(cause));

test('shards hold what one file does', async () => {
  async function rewritten(source, shardBytes?: number) {
    const files = {};
    const weights = new WeightFiles(async (name, parts) => {
      files[name] = name.endsWith('.json') ? new TextDecoder().decode(parts[0]) : joinBytes(parts);
    }, shardBytes);
    await mergeInto(weights, source, shape);
    await weights.close();
    return files;
  }
  const shards = await rewritten(folderSource(FOLDER), 20_000);
  expect(Object.keys(shards).length).toBeGreaterThan(2);
  const [again, whole] = [await rewritten(sourceOf('shards', shards)), await rewritten(folderSource(FOLDER))];
  expect(Buffer.compare(again['model.safetensors'], whole['model.safetensors'])).toBe(0);
});
