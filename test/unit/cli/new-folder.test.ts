import { lstatSync, mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fillNewFolder } from '../../../src/cli/new-folder';
import { filesIn, scratchFolder } from '../store/folders';

const fill = (path, after = () => {}) =>
  fillNewFolder(path, new AbortController().signal, async (sink) => {
    for (const name of ['a.txt', 'base/b.txt']) await sink(name, [Buffer.from(name)]);
    after();
  });
const WRITTEN = { 'a.txt': 'a.txt', 'base/b.txt': 'base/b.txt' };

test('an empty folder is filled and not replaced, as a mount point must be', async () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, 'lost+found'));
  const { ino } = statSync(folder);
  await fill(folder);
  expect(statSync(folder).ino).toBe(ino);
  expect(readdirSync(folder)).toEqual(['a.txt', 'base', 'lost+found']);
  expect(filesIn(folder)).toEqual(WRITTEN);
});

test('a link to an empty folder is followed, and stays a link', async () => {
  const [folder, link] = [scratchFolder(), join(scratchFolder(), 'link')];
  symlinkSync(folder, link);
  await fill(link);
  expect(filesIn(folder)).toEqual(WRITTEN);
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
});

test('a file that appears meanwhile is kept, and nothing is added', async () => {
  const folder = scratchFolder();
  await expect(fill(folder, () => writeFileSync(join(folder, 'a.txt'), 'mine'))).rejects.toThrow('is not empty');
  expect(filesIn(folder)).toEqual({ 'a.txt': 'mine' });
});
