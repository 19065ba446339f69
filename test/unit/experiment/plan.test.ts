import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { configFrom } from '../../../src/cli/flags';
import { presetForFile } from '../../../src/cli/own-preset';
import { parseDesign } from '../../../src/experiment/design';
import { planRuns } from '../../../src/experiment/node/experiment-plan';
import { folderStore } from '../../../src/store/node/folder-store';
import { scratchFolder } from '../store/folders';

async function plan(design, overrides: object[] = [], home = '/home', out = '/out', tell = (_note: string) => {}) {
  const file = join(home, 'e.json');
  const text = typeof design === 'string' ? design : JSON.stringify({ title: 'T', variants: { a: {} }, ...design });
  return planRuns(parseDesign(text, file), {
    file,
    out,
    overrides,
    presetForFile: (env, given) => presetForFile(env, given, { forTraining: true }, tell),
    tell,
  });
}
const taughtBy = (run: string) => ({ settings: { method: 'distill', teacher: { run } } });

test.each([
  ['{"title": ', /e.json is not valid JSON/],
  [{ seed: 1 }, /Nothing is called "seed" here/],
  [{ seeds: [1, 1] }, /at seeds: Give each only once/],
  [{ variants: {} }, /at variants: Give at least one/],
  [{ threshold: 70 }, /at threshold: Give a number that is above 0 and at most 1/],
  [{ title: undefined }, /at title: It is missing. Give text/],
  [{ variants: { a: 3 } }, /at variants.a: Give its parts: preset, settings/],
  [{ seeds: 3 }, /at seeds: Give a list/],
  [{ comparisons: [{ title: 'C', variants: ['a', 'toString'] }] }, /no variant "toString". Choose from: a/],
  [{ comparisons: [{ title: 'C', variants: ['a'], metrics: ['success'] }] }, /metrics\[0\]: .*SPLIT:NAME/],
  [{ variants: { a: {}, b: { settings: { groupsize: 2 } } } }, /variant "b": .*Did you mean "groupSize"/],
  [{ variants: { a: { preset: 'nope' } } }, /variant "a": There is no preset/],
  [{ settings: { seed: 4 } }, /"seed" would be ignored/],
  [{ settings: { method: 'distill' } }, /There is no teacher/],
  [{ preset: 'search-qa', settings: { data: ['gone.jsonl'] } }, /gone.jsonl: there is no such file/],
  [{ variants: { a: taughtBy('@b') } }, /teacher.run: There is no variant "b"/],
  [{ variants: { a: taughtBy('@b'), b: taughtBy('@a') } }, /circle: a → b → a/],
  [{ variants: undefined }, /at variants: It is missing. Give the variants to compare, or a grid/],
  [{ variants: { a: { settings: { env: { tables: 'x' } } } } }, /would ignore env.tables/],
  [{ grid: {} }, /at grid: Give at least one list/],
  [{ grid: { groupSize: 4 } }, /at grid.groupSize: Give a list of the values/],
  [{ grid: { optimizer: { learningRate: [] } } }, /at grid.optimizer.learningRate: Give a list/],
  [{ variants: { a: { grid: { kl: [1, 1.0] } } } }, /at variants.a.grid.kl: Give each only once/],
  [{ grid: { 'lora.rank': [1], lora: { rank: [2] } } }, /grid.lora.rank: It is there twice/],
  [{ grid: { 'optimizer.learningrate': [1e-3] } }, /Did you mean "optimizer.learningRate"/],
  [{ grid: { kl: [0, -1] } }, /variant "a \(kl=-1\)": The setting "kl" cannot be -1/],
  [{ grid: { groupSize: [2, 1], method: ['ppo', 'grpo'] } }, /"a \(groupSize=1, method=grpo\)": .*would learn nothing/],
  [{ grid: { seed: [1, 2] } }, /"seed" would be ignored/],
  [{ grid: { kl: [...Array(20).keys()], steps: [...Array(20).keys()] } }, /400 combinations, and the limit is 256/],
  [{ grid: { kl: [0] }, settings: { eval: { every: 0 } } }, /ranked on dev, which eval.every=0 never evaluates/],
  [{ variants: { a: { settings: { kl: 1 }, grid: { kl: [0] } } } }, /kl is in both its settings and its grid/],
  [{ grid: { kl: [0] }, variants: { a: { settings: { kl: 1 } } } }, /at grid: Every variant sets these values itself/],
  [{ gridSeeds: [9] }, /at gridSeeds: There is no grid/],
  [{ variants: { a: { grid: { kl: [0] } }, 'a (kl=0)': {} } }, /would be called "a \(kl=0\)"/],
  [{ grid: { kl: [0] }, variants: { a: {}, b: taughtBy('@a') } }, /"a" has a grid, so it is no single run/],
])('%j is refused', async (design, message) => {
  await expect(plan(design)).rejects.toMatchObject({ name: 'InputError', message: expect.stringMatching(message) });
});

test('a variant overrides the shared settings, and the command line overrides both', async () => {
  const variants = { a: {}, b: { preset: 'search', settings: { steps: 5, groupSize: 5 } } };
  const runs = await plan({ seeds: [7], settings: { steps: 4, groupSize: 4 }, variants }, [{ groupSize: 6 }]);
  expect(runs.map(({ config }) => [config.env.name, config.steps, config.groupSize, config.seed])).toEqual([
    ['assistant', 4, 6, 7],
    ['encyclopedia', 5, 6, 7],
  ]);
});

test('paths are relative to the file, and a hub id is left alone', async () => {
  const home = scratchFolder();
  mkdirSync(join(home, 'models/mine'), { recursive: true });
  writeFileSync(join(home, 'q.jsonl'), '{"question":"q","answers":["a"],"ctxs":[{"title":"t","text":"a"}]}');
  const settings = { data: ['q.jsonl'], model: 'models/mine', method: 'distill' };
  const variants = { a: { settings: { teacher: { model: 'owner/name' } } }, b: taughtBy('old') };
  const [a, b] = await plan({ preset: 'search-qa', settings, variants }, [], home);
  expect(a.config).toMatchObject({
    data: [join(home, 'q.jsonl')],
    model: join(home, 'models/mine'),
    teacher: { model: 'owner/name' },
  });
  expect(b.config.teacher.run).toBe(join(home, 'old'));
});

test('an environment’s file is read from beside the experiment’s, and its text is part of the plan', async () => {
  const home = scratchFolder();
  writeFileSync(join(home, 'mine.js'), 'export default {};\r\n');
  const [{ config }] = await plan({ preset: 'own', settings: { env: { file: 'mine.js' } } }, [], home);
  expect(config.env).toMatchObject({ name: 'own', file: join(home, 'mine.js'), source: 'export default {};\n' });
  await expect(plan({ settings: { env: { file: 'gone.js' } } }, [], home)).rejects.toThrow('gone.js: there is no such');
});

test('a student follows the teacher of its own seed', async () => {
  const runs = await plan({ seeds: [1, 2], variants: { student: taughtBy('@teacher'), teacher: {} } });
  expect(runs.map(({ variant, config }) => [variant, config.teacher.run])).toEqual([
    ['teacher', undefined],
    ['student', '/out/runs/teacher/seed-1'],
    ['teacher', undefined],
    ['student', '/out/runs/teacher/seed-2'],
  ]);
});

test('any name gets a folder of its own inside the experiment', async () => {
  const names = ['a', 'A', 'a b', 'a-b', '..', '../../x', '/etc', 'C:\\x', 'nul', '日本', '中国', 'x'.repeat(400)];
  const runs = await plan({ seeds: [1], variants: Object.fromEntries(names.map((name) => [name, {}])) });
  for (const { folder } of runs) expect(folder).toMatch(/^runs\/(?!nul\/)[a-z0-9_-]{1,60}\/seed-1$/);
  expect(new Set(runs.map(({ folder }) => folder)).size).toBe(names.length);
});

test('a variant that cannot learn is refused, unless one of its runs has already taken a step', async () => {
  const out = scratchFolder();
  const planning = () => plan({ seeds: [1, 2], settings: { groupSize: 1 } }, [], '/home', out);
  const [store, zeros] = [folderStore(join(out, 'runs/a/seed-2')), new Float32Array(2)];
  const learner = { weights: zeros, firstMoments: zeros, secondMoments: zeros, updates: 0 };
  await store.commit({ step: 0, learner, loop: {} }, [], []);
  await expect(planning()).rejects.toThrow('would learn nothing');
  await store.commit({ step: 1, learner, loop: {} }, [], []);
  expect(await planning()).toHaveLength(2);
});

test('a grid is the product of its lists, unless a variant has a list or a value of its own', async () => {
  const grid = { optimizer: { learningRate: [0.1, 0.2] }, groupSize: [2, 3] };
  const variants = { a: {}, b: { settings: { groupSize: 5 }, grid: { 'optimizer.learningRate': [0.3] } } };
  const runs = await plan({ seeds: [1], settings: { groupSize: 9 }, grid, variants });
  expect(runs.map(({ variant, config }) => [variant, config.groupSize, config.optimizer.learningRate])).toEqual([
    ['a (groupSize=2, optimizer.learningRate=0.1)', 2, 0.1],
    ['a (groupSize=2, optimizer.learningRate=0.2)', 2, 0.2],
    ['a (groupSize=3, optimizer.learningRate=0.1)', 3, 0.1],
    ['a (groupSize=3, optimizer.learningRate=0.2)', 3, 0.2],
    ['b (optimizer.learningRate=0.3)', 5, 0.3],
  ]);
  expect(new Set(runs.map(({ folder }) => folder)).size).toBe(5);
  expect((await plan({ seeds: [1], grid: { kl: [0, 1] }, variants: undefined })).map(({ variant }) => variant)).toEqual(
    ['kl=0', 'kl=1'],
  );
  await expect(plan({ grid }, [{ groupSize: 4 }])).rejects.toThrow('A flag sets groupSize');
});

test('the grid’s own seed plays no test, and only what a grid needs', async () => {
  const variants = { plain: {}, student: { ...taughtBy('@teacher'), grid: { kl: [0] } }, teacher: {} };
  const runs = await plan({ seeds: [1], gridSeeds: [9], variants });
  expect(runs.map((run) => [run.variant, run.seed, run.config.eval.test, run.onlyIfBest, run.teacher?.seed])).toEqual([
    ['teacher', 9, false, false, undefined],
    ['student (kl=0)', 9, false, false, 9],
    ['plain', 1, true, false, undefined],
    ['teacher', 1, true, false, undefined],
    ['student (kl=0)', 1, true, true, 1],
  ]);
});

const ownFile = (solve: string) =>
  `export default { tasks: [1], prompt: () => 'p', onText: () => 'r', rewards: { r: () => 1 }, ${solve} };`;

test.each([
  ['own', "solve: () => ['a']"],
  ['tools', ''],
])('with a file and no preset, it starts from %s, as train does', async (preset, solve) => {
  const file = join(scratchFolder(), 'mine.js');
  writeFileSync(file, ownFile(solve));
  const [run] = await plan({ settings: { env: { file } } });
  expect(run.preset).toBe(preset);
  expect(run.config).toEqual(await configFrom({ env: file }, undefined, { forTraining: true }));
});

test('with a server and no preset, it starts from what train does', async () => {
  const url = 'http://127.0.0.1:9';
  const [run] = await plan({ settings: { env: { name: 'openenv', url } } });
  expect(run.config).toEqual(await configFrom({ env: url }));
});

test.each([
  ['file', { env: { file: 'mine.js' } }],
  ['server', { env: { name: 'openenv', url: 'http://127.0.0.1:9' } }],
])('with a %s, a model and no preset, it has the settings of the first release, and says so', async (_, job) => {
  const [home, notes] = [scratchFolder(), []];
  writeFileSync(join(home, 'mine.js'), ownFile("solve: () => ['a']"));
  const settings = { model: 'owner/name', ...job };
  const [run] = await plan({ settings }, [], home, '/out', (note) => notes.push(note));
  expect(run).toEqual((await plan({ preset: 'assistant', settings }, [], home))[0]);
  expect(notes).toEqual([expect.stringContaining('names a model and no preset')]);
});

test('a run that the first release began on the default preset keeps it', async () => {
  const [home, out] = [scratchFolder(), scratchFolder()];
  writeFileSync(join(home, 'mine.js'), ownFile("solve: () => ['a']"));
  const settings = { env: { file: 'mine.js' } };
  const [{ config, folder }] = await plan({ preset: 'assistant', settings }, [], home, out);
  await folderStore(join(out, folder)).setHeader({ config, dataSha256: '' });
  const runs = await plan({ seeds: [1], settings, variants: { a: {}, added: {} } }, [], home, out);
  expect(runs.map(({ preset }) => preset)).toEqual(['assistant', 'own']);
  expect(runs[0].config).toEqual(config);
});
