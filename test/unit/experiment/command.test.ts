/**
 * The built program, run as a user would. Each test goes on with the folder that the one before it left.
 * @module-tag slow
 */
import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, expect, test } from 'vitest';
import { parseResults } from '../../../src/experiment/results';

const home = mkdtempSync(join(tmpdir(), 'rehearse-experiment-'));
afterAll(() => rmSync(home, { recursive: true }));

const read = (path: string) => readFileSync(join(home, path), 'utf8');
const storedRuns = () => parseResults(read('out/results.json'), 'results.json').runs;
const settings = { steps: 2, tasksPerStep: 2, groupSize: 2, eval: { every: 2, devTasks: 2, testTasks: 2 } };

function experiment(variants: object, flags = '--out out', onEvent = (_event, _child) => {}, more = {}) {
  const design = { title: 'Tiny', preset: 'search', settings, seeds: [5], variants, ...more };
  writeFileSync(join(home, 'e.json'), `\uFEFF${JSON.stringify(design)}`, 'utf16le');
  const args = `experiment e.json --json --backend simd --workers 1 --set engine.threads=1 ${flags}`.split(' ');
  const child = spawn(process.execPath, [resolve('bin/rehearse.js'), ...args], { cwd: home });
  const [events, errors] = [[], []];
  child.stderr.on('data', (chunk) => errors.push(String(chunk)));
  createInterface({ input: child.stdout }).on('line', (line) => {
    events.push(JSON.parse(line));
    onEvent(events.at(-1), child);
  });
  return new Promise((done) =>
    child.on('close', (code) => {
      const runs = events.filter(({ event }) => event === 'run').map(({ variant, status }) => `${variant} ${status}`);
      done({ code, events, runs, stderr: errors.join('') });
    }),
  );
}

test('Ctrl-C ends the child, frees its folder and leaves readable results', async () => {
  const { code, runs } = await experiment({ base: {}, later: {} }, '--out out --set steps=9999', (event, child) => {
    if (event.event === 'eval' && event.split === 'dev' && event.step === 0) child.kill('SIGINT');
  });
  expect([code, runs]).toEqual([130, ['base started']]);
  expect(readdirSync(join(home, 'out/runs/base/seed-5')).sort()).toEqual(['checkpoints', 'events.jsonl', 'run.json']);
  expect(storedRuns().map(({ status }) => status)).toEqual(['unfinished', 'unfinished']);
  expect(read('out/results.md')).toContain('Finished runs: 0 of 2.');
}, 120_000);

const taughtBy = (run: string) => ({ settings: { method: 'distill', teacher: { run } } });

test('it goes on, a student waits for its teacher, and a failure stops only those who need it', async () => {
  const broken = { settings: { method: 'distill', teacher: { model: './nowhere' } } };
  const variants = { '../student': taughtBy('@base'), base: {}, broken, orphan: taughtBy('@broken') };
  const { code, events, runs, stderr } = await experiment(variants, '--out out --jobs 2');
  expect([code, stderr]).toEqual([2, expect.stringContaining('2 of 4 runs failed')]);
  expect(runs.slice(0, 2)).toEqual(['base started', 'broken started']);
  expect(runs.indexOf('../student started')).toBeGreaterThan(runs.indexOf('base finished'));
  expect(events.find(({ event, variant }) => event === 'start' && variant === 'base').resumedFrom).toBeTypeOf('number');

  const [base, student, ...failed] = storedRuns();
  expect(base.steps.map(({ step }) => step)).toEqual([1, 2]);
  expect(base.settings).toMatchObject({ seed: 5, workers: 1, backend: 'simd' });
  expect([base.status, student.status]).toEqual(['finished', 'finished']);
  expect(failed.map(({ error }) => error)).toEqual([
    expect.stringContaining('nowhere'),
    'Its teacher "broken" did not finish.',
  ]);
  expect(read('out/results.md')).toContain('| Episodes played | ../student |  | 8 | 8 |  |');
  expect(read('out/charts/1-tiny.svg')).toContain('../student');
  expect(readdirSync(home).sort()).toEqual(['e.json', 'out']);
}, 120_000);

test('finished runs are skipped, and one that failed runs once it is mended', async () => {
  const { code, runs } = await experiment({ base: {}, broken: {} });
  expect([code, runs]).toEqual([0, ['base skipped', 'broken started', 'broken finished']]);
}, 120_000);

test.each([
  [{ base: { settings: { groupSize: 3 } } }, /"base" has changed.*groupSize=2/],
  [{ base: { settings: { steps: 1 } } }, /"base" has changed.*past steps=1/],
  [{ base: { settings: { steps: 3 } }, '../student': taughtBy('@base') }, /teacher "base" would be trained further/],
])(
  'a changed variant is refused before anything runs: %j',
  async (variants, message) => {
    const before = read('out/results.json');
    const { code, runs, stderr } = await experiment({ fresh: {}, ...variants });
    expect([code, runs, stderr]).toEqual([2, [], expect.stringMatching(message)]);
    expect(read('out/results.json')).toBe(before);
  },
  60_000,
);

test('someone else’s results are not overwritten', async () => {
  mkdirSync(join(home, 'theirs'));
  writeFileSync(join(home, 'theirs/results.json'), '{}');
  const { code, stderr } = await experiment({ base: {} }, '--out theirs');
  expect([code, stderr]).toEqual([2, expect.stringContaining('Cannot use theirs')]);
  expect([read('theirs/results.json'), existsSync(join(home, 'theirs/runs'))]).toEqual(['{}', false]);
}, 60_000);

test('a grid is tried on its own seed, and only its best is trained on the others', async () => {
  const variants = { tuned: { grid: { 'optimizer.learningRate': [0.9, 1e-5] } } };
  const more = {
    preset: 'assistant',
    gridSeeds: [9],
    settings: { ...settings, steps: 1, groupSize: 8, eval: { devTasks: 6, testTasks: 2 } },
  };
  const [ruined, best] = ['0.9', '0.00001'].map((rate) => `tuned (optimizer.learningRate=${rate})`);
  const { code, events } = await experiment(variants, '--out grid', undefined, more);
  expect(code).toBe(0);
  const started = events.filter(({ status }) => status === 'started').map(({ variant, seed }) => [variant, seed]);
  expect(started).toEqual([
    [ruined, 9],
    [best, 9],
    [best, 5],
  ]);
  expect(events.filter(({ split }) => split === 'test').map(({ seed }) => seed)).toEqual([5, 5]);
  expect(events.slice(-2)).toMatchObject([
    { event: 'best', variant: 'tuned', name: best, values: { 'optimizer.learningRate': 1e-5 } },
    { event: 'results', runs: 3 },
  ]);
  expect(parseResults(read('grid/results.json'), 'results.json').comparisons[0].variants).toEqual([best]);
  expect(read('grid/results.md')).toContain(`| dev:success | 1. ${best} |`);
  const again = await experiment(variants, '--out grid', undefined, more);
  expect(again.runs).toEqual([ruined, best, best].map((name) => `${name} skipped`));

  const claims = [{ title: 'Tuning helps', higher: 'tuned', lower: 'idle' }];
  const claimed = await experiment({ ...variants, idle: { settings: { steps: 0 } } }, '--out grid', undefined, {
    ...more,
    claims,
  });
  expect(claimed.events.at(-2)).toMatchObject({
    event: 'claim',
    higher: best,
    lower: 'idle',
    verdict: 'too close to tell',
  });
}, 120_000);

test('an environment that imports from Node runs only with --trust', async () => {
  const parts = "tasks: () => [EOL], prompt: () => 'p', onText: () => 'r', rewards: { r: () => 1 }";
  writeFileSync(join(home, 'mine.js'), `import { EOL } from 'node:os';\nexport default { ${parts} };`);
  const variants = { own: { settings: { steps: 0, eval: { every: 0, test: false }, env: { file: 'mine.js' } } } };
  expect((await experiment(variants, '--out own')).code).toBe(2);
  const { code, stderr } = await experiment(variants, '--out own --trust');
  expect([code, stderr]).toEqual([0, '']);
}, 120_000);
