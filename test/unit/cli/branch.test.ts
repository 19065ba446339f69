/** @module-tag slow */
import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { branch } from '../../../src/cli/branch';
import { programIn } from '../../support/program';

const home = mkdtempSync(join(tmpdir(), 'rehearse-branch-'));
afterAll(() => rmSync(home, { recursive: true }));
const { run, attempt } = programIn(home);

const contentsOf = (folder: string) =>
  readdirSync(join(home, folder), { recursive: true })
    .sort()
    .map((name) => [name, name.includes('.') && readFileSync(join(home, folder, name), 'base64')]);

let parent = { weights: '', contents: [] };
beforeAll(() => {
  const small = 'tasksPerStep=2 groupSize=6 eval.devTasks=2 eval.test=false engine.threads=1 keptCheckpoints=3';
  const events = run(
    `train --out parent --steps 3 --backend simd --workers 1 --set ${small.replaceAll(' ', ' --set ')}`,
  );
  parent = { weights: events.at(-1).weightsSha256, contents: contentsOf('parent') };
  symlinkSync(join(home, 'parent'), join(home, 'link'));
}, 60_000);

test('a branch with no changes trains on to its parent’s weights, and one with changes does not', () => {
  expect(run('branch --run parent --step 1 --out same')).toEqual([
    { event: 'branch', run: 'parent', step: 1, out: 'same', changes: {} },
  ]);
  const events = run('train --out same --resume');
  expect([events[0].resumedFrom, events.at(-1).weightsSha256]).toEqual([1, parent.weights]);

  const [{ changes }] = run('branch --run parent --step 2 --out new/other --set optimizer.learningRate=0.01');
  expect(changes).toEqual({ 'optimizer.learningRate': 0.01 });
  expect(run('train --out new/other --resume').at(-1).weightsSha256).not.toBe(parent.weights);
  expect(contentsOf('parent')).toEqual(parent.contents);
}, 60_000);

test('the command that it prints can be pasted', async () => {
  const print = vi.fn();
  const out = join(home, 'my branch');
  await branch.run({ flags: { run: join(home, 'parent'), step: '1', out }, output: { print } });
  expect(print.mock.calls[0][1]).toContain(`rehearse train --out '${out}' --resume`);
});

test.each([
  ['--step 7 --steps 9 --out a/b', /no checkpoint of step 7 .* Choose one of: 0, 1, 2, 3/],
  ['--out a --steps 2', /from step 3 cannot stop at step 2/],
  ['--out a --set lora.rank=2', /cannot change lora.rank/],
  ['--out a --set columns=question=Q', /cannot change columns/],
  ['--out a --set method=ppo', /cannot go from loop to ppo/],
  ['--out a --set method=distill --set teacher.run=gone', /gone holds no run/],
  ['--out link/inside', /never changes its parent/],
  ['--out .', /is not empty/],
])('%s is refused, and leaves nothing behind', (flags, message) => {
  const before = readdirSync(home);
  expect(attempt(`branch --run parent ${flags}`)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  expect([readdirSync(home), contentsOf('parent')]).toEqual([before, parent.contents]);
});
