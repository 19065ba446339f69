/**
 * An adapter of the user's own environment and model folder, exported and imported on the command line.
 * @module-tag slow
 */
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { folderStore } from '../../../src/store/node/folder-store';
import { programIn } from '../../support/program';
import { writeTinyModel } from '../../support/tiny-folder';

const home = mkdtempSync(join(tmpdir(), 'rehearse-own-job-'));
const at = (path: string) => join(home, path);
const { run, attempt } = programIn(home);
afterAll(() => rmSync(home, { recursive: true }));

const SOURCE = `export default {
  tasks: Array.from({ length: 20 }, (_, n) => ({ n })),
  prompt: ({ task }) => 'Say ' + task.n,
  rewards: { short: ({ answer }) => 1 / (1 + answer.length) },
};`;
const SETTINGS = {
  backend: 'simd',
  workers: 1,
  steps: 1,
  tasksPerStep: 2,
  groupSize: 4,
  warmStart: { demonstrations: 0 },
  rollout: { maxTurnTokens: 8 },
  eval: { every: 1, devTasks: 2, testTasks: 3, test: false, temperature: 0.5 },
};
const configIn = async (folder: string) => (await folderStore(at(folder)).header()).config;

beforeAll(() => {
  writeTinyModel(at('tiny'));
  writeFileSync(at('say.js'), SOURCE);
  writeFileSync(at('small.json'), JSON.stringify(SETTINGS));
  run('train --env say.js --model tiny --config small.json --out run');
  run('export --run run --format peft --out adapter');
});

test('it comes back with its environment, and is evaluated as it was', async () => {
  run('import --adapter adapter --out back');
  expect(await configIn('back')).toMatchObject({ env: { name: 'own', source: SOURCE }, eval: SETTINGS.eval });
  run('train --out back --resume --steps 0 --backend simd --workers 1');
  const [before, after] = [
    await folderStore(at('run')).episodes(1, 'dev'),
    await folderStore(at('back')).episodes(0, 'dev'),
  ];
  expect(after.episodes).toHaveLength(2);
  expect(after.episodes).toEqual(before.episodes);
});

test('without its environment it is refused until --env names one', async () => {
  cpSync(at('adapter'), at('bare'), { recursive: true });
  rmSync(at('bare/environment.ts'));
  expect(attempt('import --adapter bare --out given')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--env FILE'),
  });
  rmSync(at('bare/rehearse.json'));
  run('import --adapter bare --env say.js --out given');
  expect(await configIn('given')).toMatchObject({ env: { source: SOURCE }, rollout: { maxTokens: 640 } });
});

test('a base folder that has changed since the export is refused, and a copy of the original is taken', () => {
  cpSync(at('tiny'), at('copy'), { recursive: true });
  const weights = readFileSync(at('tiny/model.safetensors'));
  weights[weights.length - 4] ^= 1;
  writeFileSync(at('tiny/model.safetensors'), weights);
  const refused = attempt('import --adapter adapter --out moved');
  cpSync(at('copy'), at('tiny'), { recursive: true });
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('has changed since the adapter') });
  expect(run('import --adapter adapter --model copy --out moved')[0].model).toMatch(/copy$/);
});

test('a SAGE adapter comes back with its skills', async () => {
  const small = '--backend simd --workers 1 --set syntheticTasks=0 --set warmStart.demonstrations=0';
  run(`train --preset skills ${small} --set eval.every=0 --set eval.test=false --steps 0 --out sage`);
  const store = folderStore(at('sage'));
  const skills = [{ name: 'hello', code: 'function hello() {}', instructions: ['Say hello.'] }];
  await store.commit({ ...(await store.checkpoint(0)), loop: { skills } }, [], []);
  run('export --run sage --format peft --out sage-adapter');
  run('import --adapter sage-adapter --out sage-back');
  expect((await folderStore(at('sage-back')).checkpoint(0)).loop).toEqual({ skills });
});
