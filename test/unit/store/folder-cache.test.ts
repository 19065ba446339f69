import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { readJsonEntry, writeJsonEntry } from '../../../src/store/file-cache';
import { folderCache } from '../../../src/store/node/folder-cache';
import { filesIn, scratchFolder } from './folders';

afterEach(() => vi.unstubAllEnvs());

test('an entry appears only when it is finished, and writers do not mix', async () => {
  const dir = scratchFolder();
  const cache = folderCache(dir);
  const [kept, dropped] = [await cache.write(['a']), await cache.write(['a'])];
  await kept.write(Buffer.from('12'));
  await dropped.write(Buffer.from('xx'));
  await kept.write(Buffer.from('3'));
  expect(await cache.read(['a'])).toBeUndefined();
  await kept.finish();
  await Promise.all([kept.discard(), dropped.discard()]);
  expect(filesIn(dir)).toEqual({ 'v1/a': '123' });
});

test('any key stays inside the cache', async () => {
  const dir = scratchFolder();
  const cache = folderCache(join(dir, 'a/b/cache'));
  await writeJsonEntry(cache, ['..', '..', '../x:*'], 1);
  expect(Object.keys(filesIn(dir))).toEqual([expect.stringMatching(/^a\/b\/cache\/v1\/[^:*]+$/)]);
  expect(await readJsonEntry(cache, ['..', '..', '../x:*'])).toBe(1);
});

test('the partial file of a killed download is cleared later', async () => {
  const dir = scratchFolder();
  await writeJsonEntry(folderCache(dir), ['a'], 1);
  writeFileSync(join(dir, 'v1/b.1.partial'), 'half');
  for (const name of ['v1/a', 'v1/b.1.partial']) utimesSync(join(dir, name), 1, 1);
  await writeJsonEntry(folderCache(dir), ['b'], 2);
  expect(filesIn(dir)).toEqual({ 'v1/a': '1', 'v1/b': '2' });
});

test('the default folder is REHEARSE_CACHE, else under XDG_CACHE_HOME, else under the home', async () => {
  const dir = scratchFolder();
  vi.stubEnv('REHEARSE_CACHE', '').stubEnv('XDG_CACHE_HOME', '');
  for (const name of ['HOME', 'XDG_CACHE_HOME', 'REHEARSE_CACHE']) {
    vi.stubEnv(name, join(dir, name));
    await writeJsonEntry(folderCache(), ['a'], 1);
  }
  const expected = ['HOME/.cache/rehearse/v1/a', 'REHEARSE_CACHE/v1/a', 'XDG_CACHE_HOME/rehearse/v1/a'];
  expect(Object.keys(filesIn(dir))).toEqual(expected);
});
