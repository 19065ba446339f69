import { createHash } from 'node:crypto';
import { beforeEach, expect, test, vi } from 'vitest';
import { importedSource, importFolder, importFolderFor } from '../../../src/store/browser/imported-models';
import { opfsCache } from '../../../src/store/browser/opfs-cache';
import { folderCache } from '../../../src/store/node/folder-cache';
import { scratchFolder } from './folders';

vi.mock('../../../src/store/browser/opfs-cache');

function newProfile() {
  vi.mocked(opfsCache).mockReturnValue(folderCache(scratchFolder()));
}
beforeEach(newProfile);

const TEMPLATE = 'additional_chat_templates/tool_use.jinja';
const MODEL = { 'config.json': '{}', 'tokenizer.json': '[]', 'model.safetensors': 'weights' };
const folder = (changes = {}) =>
  Object.entries({ ...MODEL, [TEMPLATE]: 'tools', ...changes }).map(([path, text]) => new File([text], `mine/${path}`));

const sha256 = (text) => createHash('sha256').update(text).digest('hex');
const parts = Object.entries(MODEL).flatMap(([path, text]) => [path, sha256(text)]);
/** What the first release called the folder. Its copy had no tool template. */
const RELEASED_NAME = `local:mine-${sha256(parts.join('\n')).slice(0, 12)}`;

test('a run of the first release takes its folder again, and still does without the tool template', async () => {
  const header = { config: { model: RELEASED_NAME } };
  expect(await importFolderFor(header, folder())).toBe(RELEASED_NAME);
  const copy = await importedSource(RELEASED_NAME);
  expect([await copy.text('model.safetensors'), await copy.text(TEMPLATE)]).toEqual(['weights', undefined]);

  // A resume gives the run the hashes of that copy.
  const resumed = { ...header, modelHashes: await copy.hashes() };
  newProfile();
  expect(await importFolderFor(resumed, folder())).toBe(RELEASED_NAME);
});

test('a run of the first release refuses other weights', async () => {
  const given = importFolderFor({ config: { model: RELEASED_NAME } }, folder({ 'model.safetensors': 'others' }));
  await expect(given).rejects.toThrow('mine is not the model that this run was trained on');
});

test('a run that had the tool template gets it again, and refuses another', async () => {
  const model = await importFolder(folder());
  const header = { config: { model }, modelHashes: await (await importedSource(model)).hashes() };
  newProfile();
  await expect(importFolderFor(header, folder({ [TEMPLATE]: 'changed' }))).rejects.toThrow(`${TEMPLATE} differs`);
  expect(await importFolderFor(header, folder())).toBe(model);
  expect(await (await importedSource(model)).text(TEMPLATE)).toBe('tools');
});
