/** Stops a commit at each of its file operations in turn. */
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { afterEach, expect, test, vi } from 'vitest';
import type { RunStore } from '../../../src/core/run-store';
import { folderStore } from '../../../src/store/node/folder-store';
import { filesIn, scratchFolder } from './folders';
import { checkpointAt, commitStep, contentsOf, HEADER, refusal, stepEvent } from './samples';

const disk = vi.hoisted(() => ({ before: undefined as ((operation: string, args: unknown[]) => void) | undefined }));

vi.mock('node:fs/promises', async (original) => {
  const fs = await original<typeof import('node:fs/promises')>();
  const watched =
    <Args extends unknown[], Result>(name: string, operation: (...args: Args) => Promise<Result>) =>
    async (...args: Args) => {
      disk.before?.(name, args);
      return operation(...args);
    };
  const open = async (path: string, flags: string) => {
    const file = await fs.open(path, flags);
    const append = watched('write', file.appendFile.bind(file));
    // In two halves, so that a write can also be stopped in its middle.
    const write = async (data: string | Uint8Array) => {
      const bytes = Buffer.from(data);
      await append(bytes.subarray(0, bytes.length >> 1));
      await append(bytes.subarray(bytes.length >> 1));
    };
    return Object.assign(file, { writeFile: write, appendFile: write, sync: watched('sync', async () => {}) });
  };
  return {
    ...fs,
    open: watched('open', open),
    mkdir: watched('mkdir', fs.mkdir),
    rename: watched('rename', fs.rename),
    rm: watched('rm', fs.rm),
    truncate: watched('truncate', fs.truncate),
    readFile: (path: string) => {
      if (path.endsWith('events.jsonl')) disk.before?.('read the log', []);
      return fs.readFile(path);
    },
  };
});
afterEach(() => {
  disk.before = undefined;
});

async function savedRun(dir: string): Promise<RunStore> {
  const store = folderStore(dir);
  await store.setHeader(HEADER);
  for (const step of [0, 1]) await commitStep(store, step);
  return store;
}

test.each([
  ['the first commit', async (dir: string) => folderStore(dir), 0],
  ['a commit that drops a step', savedRun, 2],
  ['a commit that replaces a step', savedRun, 1],
])('a kill anywhere in %s leaves the run as before or as after, and it goes on', async (_name, start, step) => {
  const [dir, copies] = [scratchFolder(), scratchFolder()];
  const store = await start(dir);
  const before = await contentsOf(store);
  let moments = 0;
  disk.before = () => cpSync(dir, join(copies, String(moments++)), { recursive: true });
  await commitStep(store, step, 9);
  disk.before = undefined;
  const after = await contentsOf(store);

  const outcomes = new Set<boolean>();
  for (let moment = 0; moment < moments; moment++) {
    const copy = join(copies, String(moment));
    const found = await contentsOf(folderStore(copy));
    expect([before, after]).toContainEqual(found);
    outcomes.add(isDeepStrictEqual(found, after));

    await folderStore(copy).commit(checkpointAt(5), [stepEvent(5)], []);
    const files = filesIn(copy);
    expect(Object.keys(files)).toEqual([expect.stringContaining('step-5'), 'events.jsonl', 'run.json']);
    expect(files['events.jsonl']).toBe(
      [...found.events, stepEvent(5)].map((event) => `${JSON.stringify(event)}\n`).join(''),
    );
  }
  expect([...outcomes]).toEqual([false, true]);
});

test('a disk that fills anywhere in a commit changes no file, and the commit can be made again', async () => {
  let failures = 0;
  for (; ; failures++) {
    const dir = scratchFolder();
    const store = await savedRun(dir);
    const before = filesIn(dir);
    let room = failures;
    disk.before = (operation) => {
      if (operation !== 'write' && operation !== 'rename') return;
      if (room-- <= 0) throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
    };
    const outcome = await refusal(commitStep(store, 2));
    disk.before = undefined;
    if (outcome === 'not refused') break;
    expect(outcome).toContain(`InputError: Could not save ${dir}: there is no space left`);
    expect(filesIn(dir)).toEqual(before);
    await commitStep(store, 2);
    expect(await store.events()).toEqual([0, 1, 2].map(stepEvent));
  }
  expect(failures).toBeGreaterThanOrEqual(6); // two halves of each of three files
});

test('a commit neither reads nor rewrites a long log', async () => {
  const store = await savedRun(scratchFolder());
  await store.append(Array.from({ length: 10_000 }, (_, step) => stepEvent(step)));
  let written = 0;
  disk.before = (operation, [bytes]) => {
    expect(operation).not.toBe('read the log');
    if (operation === 'write') written += (bytes as Buffer).length;
  };
  await commitStep(store, 2);
  expect(written).toBeGreaterThan(0);
  expect(written).toBeLessThan(10_000);
});
