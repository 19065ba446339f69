import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { sha256Hex } from '../../../src/core/bytes';
import { memoryStore } from '../../../src/store/memory-store';
import { folderStore } from '../../../src/store/node/folder-store';
import { scratchFolder } from './folders';
import { STORE_CASES } from './store-cases';

describe.each(Object.entries(STORE_CASES))('%s', (_name, { run, expected }) => {
  test('in memory', async () => {
    const store = memoryStore();
    expect(await run(store, () => store)).toEqual(expected);
  });

  test('in a folder', async () => {
    const dir = `${scratchFolder()}/runs/first`;
    expect(await run(folderStore(dir), () => folderStore(dir))).toEqual(expected);
  });
});

test('the checksum is SHA-256, also where there is no native digest', async () => {
  const known = 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad';
  expect(await sha256Hex(new TextEncoder().encode('abc'))).toBe(known);
  vi.stubGlobal('crypto', {});
  onTestFinished(() => void vi.unstubAllGlobals());
  expect(await sha256Hex(new TextEncoder().encode('abc'))).toBe(known);
});
