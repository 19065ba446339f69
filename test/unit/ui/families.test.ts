import { expect, onTestFinished, test, vi } from 'vitest';
import { contentsOf } from '../../../src/settings/fingerprints';
import { differences, familiesOf } from '../../../src/ui/runs/families';
import { RunManager } from '../../../src/ui/workers/manager';

async function views(...sources) {
  vi.stubGlobal('navigator', {});
  onTestFinished(() => vi.unstubAllGlobals());
  const manager = new RunManager();
  const all = [];
  for (const [index, text] of sources.entries()) {
    const source = `export default { tasks: [1, 2, 3], prompt: () => '${text}', rewards: { r: () => 1 } };`;
    all.push(
      await manager.view(await manager.create({ preset: 'own', settings: { seed: `${index}` }, source, data: [] })),
    );
  }
  return all;
}

test('runs whose own environments differ are not seeds of one experiment, and the difference is named', async () => {
  const runs = await views('Hi', 'Hello', 'Hi');
  const families = familiesOf(runs);
  expect(families).toEqual([[runs[0], runs[2]], [runs[1]]]);
  const [, [path, values]] = differences(families);
  expect([path, new Set(values).size]).toEqual(['env.file', 2]);
});

test('nor are runs on different weights at the same path', async () => {
  const runs = (await views('Hi', 'Hi')).map((run, i) => ({
    ...run,
    contents: contentsOf(run.config, { 'model.safetensors': `${i}` }),
  }));
  expect(differences(familiesOf(runs)).map(([path]) => path)).toEqual(['model', 'seed']);
});

test('nor are runs in different arithmetic, though runs on more threads are', async () => {
  const engines = [{}, { 'engine.arithmetic': 'int8' }, { 'engine.threads': '4' }];
  const runs = (await views('Hi', 'Hi', 'Hi')).map((run, i) => ({
    ...run,
    settings: { ...run.settings, ...engines[i] },
  }));
  expect(familiesOf(runs)).toEqual([[runs[0], runs[2]], [runs[1]]]);
});
