import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { folderSource } from '../../../src/store/node/folder-source';
import { scratchFolder } from './folders';
import { LFS_POINTER, noise, refusal } from './samples';

test('reads text and streams, and knows what is absent', async () => {
  const dir = scratchFolder();
  const [text, weights] = ['ñ€'.repeat(300_000), noise(2_500_000)];
  writeFileSync(join(dir, 'tokenizer.json'), `\ufeff${text}`);
  writeFileSync(join(dir, 'model.safetensors'), weights);
  const source = folderSource(dir);
  expect((await source.text('tokenizer.json')) === text).toBe(true);
  const stream = await source.stream('model.safetensors');
  expect(stream?.size).toBe(weights.length);
  expect(stream && (await buffer(stream.chunks)).equals(weights)).toBe(true);
  expect([await source.text('absent.json'), await source.stream('absent')]).toEqual([undefined, undefined]);
});

test("follows links to blobs, as in Hugging Face's cache", async () => {
  const dir = scratchFolder();
  mkdirSync(join(dir, 'snapshot'));
  writeFileSync(join(dir, 'blob'), '{}');
  symlinkSync('../blob', join(dir, 'snapshot/config.json'));
  expect(await folderSource(join(dir, 'snapshot')).text('config.json')).toBe('{}');
});

test('a file name cannot leave the folder', async () => {
  const dir = scratchFolder();
  mkdirSync(join(dir, 'model'));
  writeFileSync(join(dir, 'outside'), 'text');
  for (const name of ['../outside', 'a/../../outside', '..\\outside', join(dir, 'outside'), 'C:outside', 'a\0', '']) {
    expect(await refusal(folderSource(join(dir, 'model')).stream(name))).toMatch(/^InputError.*not a path inside/);
  }
});

test('a Git LFS pointer is named as such', async () => {
  const dir = scratchFolder();
  writeFileSync(join(dir, 'model.safetensors'), LFS_POINTER);
  expect(await refusal(folderSource(dir).stream('model.safetensors'))).toMatch(
    /^InputError.*LFS pointer.*git lfs pull/,
  );
});

test('a path that is no folder is refused', async () => {
  const dir = scratchFolder();
  writeFileSync(join(dir, 'file'), '');
  for (const name of ['absent', 'file']) {
    expect(await refusal(folderSource(join(dir, name)).text('config.json'))).toMatch(/^InputError.*is not a folder/);
  }
});
