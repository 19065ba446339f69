import { mkdirSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Output } from '../../../src/cli/output';
import { runs } from '../../../src/cli/runs';
import { lockFolder } from '../../../src/store/node/lock-folder';
import { filesIn, scratchFolder } from '../store/folders';
import { checkpointAt } from '../store/samples';
import { stepAt, writeRun } from './samples';

async function listed(files, json = false) {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  try {
    await runs.run({ flags: { json }, files, output: new Output(json) });
    return json ? log.mock.calls.map(([line]) => JSON.parse(line)) : log.mock.calls.join('\n');
  } finally {
    log.mockRestore();
  }
}

test('runs at any depth are listed in order with their state, and damaged ones hide no other', async () => {
  const home = scratchFolder();
  const at = (path) => join(home, path);
  for (const name of ['cut', 'garbled', 'lost', 'no-weights', 'grid/runs/a/seed-10']) await writeRun(at(name), 4);
  await writeRun(at('grid/runs/a/seed-2'), 1);
  await (await writeRun(at('in-last-evaluation'), 3)).commit(checkpointAt(4), [stepAt(4)], []);
  await writeRun(at('live'), 2);
  for (const name of ['live', 'loading', 'grid/.lock']) onTestFinished(await lockFolder(at(name)));
  truncateSync(at('cut/events.jsonl'), 200);
  writeFileSync(at('garbled/run.json'), '{"form');
  rmSync(at('lost/run.json'));
  rmSync(at('no-weights/checkpoints'), { recursive: true });
  mkdirSync(at('other'));
  writeFileSync(at('other/run.json'), '{"tool":"another"}');
  symlinkSync(home, at('other/loop'));
  symlinkSync(at('nowhere'), at('other/dangling'));

  const found = await listed([home], true);
  expect(found.map(({ folder, state }) => [folder.slice(home.length + 1), state])).toEqual([
    ['cut', 'unreadable'],
    ['garbled', 'unreadable'],
    ['grid/runs/a/seed-2', 'stopped'],
    ['grid/runs/a/seed-10', 'finished'],
    ['in-last-evaluation', 'stopped'],
    ['live', 'running'],
    ['loading', 'starting'],
    ['lost', 'unreadable'],
    ['no-weights', 'unreadable'],
  ]);
  expect(found[0].error).toMatch(/events\.jsonl is damaged: it has 1 of its 12 events/);
  expect(found[3]).toMatchObject({
    event: 'run',
    step: 4,
    steps: 4,
    model: 'acme/tiny',
    dev: { first: { success: 0.2 }, last: { step: 4, success: 0.7 }, best: { step: 2, success: 0.9 } },
    test: { last: { success: 0.75, tasks: 28, faults: 2 } },
  });
  expect(found[5].secondsLeft).toBe(2 * 60 + 6 * (10 + 30));
});

test('the best is a step that the run still has, as it is for --step best', async () => {
  const dir = scratchFolder();
  await (await writeRun(dir, 4)).commit(checkpointAt(5), [stepAt(5)], [0, 4]);
  expect((await listed([dir], true))[0].dev.best).toMatchObject({ step: 4, success: 0.7 });
});

test('the table has the scores with their counts, a name stays text, and a dead lock is left alone', async () => {
  const home = scratchFolder();
  await writeRun(join(home, 'a'), 4);
  const odd = join(home, 'b\x1b[2J\n\u202e得');
  await writeRun(odd, 3);
  const release = await lockFolder(odd);
  const [lock] = Object.keys(filesIn(odd)).filter((name) => name.startsWith('lock-'));
  await release();
  writeFileSync(join(odd, lock.replace(`-${process.pid}-`, '-99999999-')), '');
  const before = filesIn(home);
  expect((await listed([home])).replaceAll(home, '.').split('\n')).toEqual([
    'state     step  left   dev                       best on dev  test                              folder',
    'finished  4/4   -      0.200 → 0.700 on 10       0.900 at 2   0.100 → 0.750 (2 left out) on 28  ./a',
    'stopped   3/4   5 min  0.200 → 0.900 at 2 on 10  0.900 at 2   0.100 → - on 30                   ./b�[2J��得',
  ]);
  expect(filesIn(home)).toEqual(before);
});

test('it says when there is no run, or no folder', async () => {
  const home = scratchFolder();
  expect(await listed([home])).toBe(`No run is in ${home}.`);
  await expect(listed([join(home, 'typo')])).rejects.toThrow('There is no folder');
  await expect(listed([])).rejects.toThrow('Name the folder');
});
