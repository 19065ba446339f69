/** What a TRL export holds. The interop tests train with it. */
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { differences, trainerSettings } from '../../../src/export/trl/settings';
import { METHODS } from '../../../src/rl/registry';
import { presetSettings } from '../../../src/settings/presets';
import { resolveConfig } from '../../../src/settings/resolve';
import { programIn } from '../../support/program';
import { connect, startServer } from '../../support/served';

const configWith = (settings) => resolveConfig([presetSettings(), { eval: { every: 0 } }, settings]);
const grpoOf = (settings) => trainerSettings(configWith(settings), METHODS[settings.method ?? 'loop']).grpo;

test('settings go over by TRL’s names', () => {
  expect(grpoOf({ minibatches: 2, kl: 0.04, optimizer: { warmupSteps: 3 } })).toMatchObject({
    num_generations: 8,
    generation_batch_size: 128,
    num_iterations: 2,
    learning_rate: 3e-3,
    warmup_steps: 12,
    beta: 0.04,
    scale_rewards: 'none',
    epsilon: 0.0909091,
    epsilon_high: 0.1,
  });
  expect(grpoOf({ method: 'dapo' })).toMatchObject({ loss_type: 'dapo', epsilon: 0.2, epsilon_high: 0.28 });
  expect(grpoOf({ method: 'gspo' })).toMatchObject({ importance_sampling_level: 'sequence', epsilon: 3e-4 });
  expect(grpoOf({ method: 'dr-grpo' })).toMatchObject({ loss_type: 'dr_grpo', max_completion_length: 288 });
  expect(grpoOf({ method: 'rloo' })).toMatchObject({ epsilon: 0.2, epsilon_high: 0.2 });
  expect(grpoOf({ clip: false })).toMatchObject({ epsilon: 1, epsilon_high: 1e9 });
});

test('what TRL cannot express is named, and nothing else', () => {
  expect(differences(configWith({ method: 'grpo' }))).toEqual([]);
  const lost = differences(configWith({ method: 'ppo', curriculum: 'hard', reward: { shuffle: true } }));
  expect(lost.map((line) => line.split('`')[1])).toEqual(['method=ppo', 'reward.shuffle=true', 'curriculum=hard']);
  expect(differences(configWith({ method: 'grpo', steps: 31 }))).toEqual([expect.stringMatching(/decayAfter=30/)]);
});

test('the folder has the scripts, the tasks without their answers, and settings that serve the same job', async () => {
  const home = mkdtempSync(join(tmpdir(), 'rehearse-trl-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const read = (path: string) => readFileSync(join(home, 'out', path), 'utf8');
  const { run, attempt } = programIn(home);
  const rows = (answer: string) =>
    Array.from({ length: 40 }, (_, i) =>
      JSON.stringify({
        question: `Who is ${i}?`,
        answers: [answer],
        ctxs: [{ title: `${i}`, text: `It is ${answer}.` }],
      }),
    ).join('\n');
  writeFileSync(join(home, 'rows.jsonl'), rows('Zanzibar'));
  writeFileSync(join(home, 'other.jsonl'), rows('Oslo'));
  const settings =
    'warmStart.demonstrations=0 eval.test=false eval.every=0 trainTasks=5 env.results=2 engine.threads=1';
  run(
    `train --preset search-qa --model bundled:search-v1 --data rows.jsonl --backend simd --workers 1 --steps 0 --out run --set ${settings.replaceAll(' ', ' --set ')}`,
  );
  expect(attempt('export --run run --format trl --data other.jsonl --out out').status).toBe(2);
  run('export --run run --format trl --out out');

  const source = 'src/export/trl/folder';
  for (const name of readdirSync(source, { recursive: true }).filter((name) => /\.(?!pyc)\w+$/.test(name)))
    expect(read(name), name).toBe(readFileSync(join(source, name), 'utf8'));
  const written = ['tasks.jsonl', 'environment.json', 'trainer.json', 'README.md'].map(read).join();
  for (const secret of ['Zanzibar', home]) expect(written).not.toContain(secret);
  const tasks = read('tasks.jsonl').trim().split('\n');
  expect(tasks.length).toBe(5);

  const server = await startServer('--config out/environment.json --data rows.jsonl --workers 1', { cwd: home });
  onTestFinished(async () => void (await server.stop()));
  const client = await connect(server.url);
  const { prompt, ...task } = JSON.parse(tasks[4]);
  expect((await client.reset(task)).observation.messages.at(-1).content).toBe(prompt);
  expect((await client.ask('state')).environment_sha256).toBe(JSON.parse(read('trainer.json')).environment_sha256);
});
