/** PEFT's adapters for the tiny Granites, through `import` and each `export`. */
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { folderSource } from '../../../src/store/node/folder-source';
import { largestGap, readTensors } from '../../support/model-checks';
import { programIn, scoresOf } from '../../support/program';
import { safetensors } from '../../support/random-model';
import { tinyChatFiles } from '../../support/tiny-chat';

const ATTENTION = ['q_proj', 'k_proj', 'v_proj', 'o_proj'];

describe.each([
  ['granite3', [...ATTENTION, 'gate_proj', 'up_proj', 'down_proj']],
  ['granite4', [...ATTENTION, 'input_linear', 'output_linear']],
])('%s', (model, modules) => {
  const home = mkdtempSync(join(tmpdir(), 'rehearse-granite-'));
  const at = (path: string) => join(home, path);
  const { run } = programIn(home);
  const fixture = `test/fixtures/models/${model}`;
  const { lora, sequences } = JSON.parse(readFileSync(`${fixture}/expected.json`, 'utf8'));
  const [{ tokens, targets, base, adapted }] = sequences;
  const tensorsIn = (folder: string) => readTensors(folderSource(at(folder)), 'adapter_model.safetensors');
  afterAll(() => rmSync(home, { recursive: true }));

  beforeAll(async () => {
    cpSync(fixture, at('base'), { recursive: true });
    const { tokenizer, tokenizerConfig } = tinyChatFiles();
    writeFileSync(at('base/tokenizer.json'), tokenizer);
    writeFileSync(at('base/tokenizer_config.json'), tokenizerConfig as string);
    const tensors = [...(await readTensors(folderSource(fixture), 'expected.safetensors'))]
      .filter(([name]) => name.startsWith('adapter/'))
      .map(([name, values]) => {
        const shape = [lora.rank, values.length / lora.rank];
        const tensor = { values, shape: name.includes('lora_A') ? shape : shape.toReversed() };
        return [name.replace('adapter/', 'base_model.model.'), tensor];
      });
    mkdirSync(at('theirs'));
    writeFileSync(at('theirs/adapter_model.safetensors'), safetensors(Object.fromEntries(tensors)));
    const config = { peft_type: 'LORA', r: lora.rank, lora_alpha: lora.alpha };
    writeFileSync(at('theirs/adapter_config.json'), JSON.stringify(config));
    run(`import --adapter theirs --model ${at('base')} --out run`);
  });

  test('merged, it scores as it does in PEFT', async () => {
    run('export --run run --format merged --out merged');
    const scores = await scoresOf({ model: at('merged') }, tokens);
    const ours = targets.map((target) => scores[target - 1]);
    expect(largestGap(ours, adapted.logprobs)).toBeLessThan(1e-4);
    expect(largestGap(ours, base.logprobs)).toBeGreaterThan(0.1);
  });

  test.each([
    ['peft', 'peft'],
    ['trl', 'trl/adapter'],
  ])('exported for %s, it has the modules and the tensors that PEFT gave it', async (format, folder) => {
    run(`export --run run --format ${format} --out ${format}`);
    expect(JSON.parse(readFileSync(at(`${folder}/adapter_config.json`), 'utf8')).target_modules).toEqual(modules);
    expect(await tensorsIn(folder)).toEqual(await tensorsIn('theirs'));
  });
});
