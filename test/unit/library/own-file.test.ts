/** Which text the library uses for a saved run of one's own environment. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { service } from '../../../src/library/service';
import { namedEnvironment } from '../../../src/platform/node/own-file';
import { presetSettings } from '../../../src/settings/presets';
import { resolveConfig } from '../../../src/settings/resolve';
import { memoryStore } from '../../../src/store/memory-store';
import { folderWith } from '../../support/project';

/** Stops where the data would be read. */
async function textFor(call, stored, env, readEnvironment = namedEnvironment) {
  const [store, events] = [memoryStore(), []];
  await store.setHeader({ config: resolveConfig([presetSettings('own'), { env: stored }]), dataSha256: '' });
  const home = { find: async () => store, read: (config) => Promise.reject(config), readEnvironment };
  const request = { run: 'saved', settings: { env }, ...(call === 'train' && { resume: true }) };
  const config = await service(home, (event) => events.push(event))
    [call](request)
    .catch((thrown) => thrown);
  return [config.env.source, ...events.map(({ message }) => message)];
}

test.each(['train', 'evaluate'])('%s reads a file that is named now, and no other', async (call) => {
  const folder = folderWith({ 'old.js': '// edited', 'new.js': '// new' });
  const [file, other] = ['old.js', 'new.js'].map((name) => join(folder, name));
  const stored = { file, source: '// stored' };
  expect(await textFor(call, stored, { file: other })).toEqual(['// new']);
  expect(await textFor(call, stored, { file })).toEqual(['// edited']);
  expect(await textFor(call, stored, { file: other, source: '// given' })).toEqual(['// given']);
  expect(await textFor(call, stored, {})).toEqual(['// stored']);
  expect(await textFor(call, { file }, {})).toEqual([undefined]);
  expect(await textFor(call, stored, { file: other }, null)).toEqual([
    '// stored',
    expect.stringContaining('env.file is not read, because a browser has no files'),
  ]);
  rmSync(file);
  expect(await textFor(call, stored, { file })).toEqual(['// stored']);
});
