import { strToU8, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { pickedAdapter } from '../../../src/ui/workers/picked-adapter';

const zip = Buffer.from(zipSync({ 'mine/adapter_config.json': strToU8('{"r": 8}') }, { level: 0 }));
const pick = (bytes) => pickedAdapter([new File([bytes], 'mine.zip')]);

test('an adapter is found in a folder of a zip', async () => {
  expect(await (await pick(zip)).text('adapter_config.json')).toBe('{"r": 8}');
});

test('its templates are found too, and not those of the base beside it', async () => {
  const texts = {
    'chat_template.jinja': 'own',
    'additional_chat_templates/tool_use.jinja': 'tools',
    'base/chat_template.jinja': 'base',
  };
  const adapter = await pick(
    zipSync(Object.fromEntries(Object.entries(texts).map(([path, text]) => [path, strToU8(text)]))),
  );
  expect(await adapter.text('chat_template.jinja')).toBe('own');
  expect(await adapter.text('additional_chat_templates/tool_use.jinja')).toBe('tools');
});

test('a zip in which one character has changed is refused', async () => {
  const changed = Buffer.from(zip.toString('latin1').replace('"r": 8', '"r": 4'), 'latin1');
  await expect(pick(changed)).rejects.toMatchObject({ name: 'InputError', message: expect.stringMatching(/damaged/) });
});

test('files that claim over 1 GiB together are refused before any is unpacked', async () => {
  const two = Buffer.from(zipSync({ 'adapter_config.json': strToU8('{}'), 'adapter_model.safetensors': strToU8('x') }));
  for (const entry of [two.indexOf('PK\x01\x02'), two.lastIndexOf('PK\x01\x02')])
    two.writeUInt32LE(600 * 2 ** 20, entry + 24);
  await expect(pick(two)).rejects.toMatchObject({ name: 'InputError', message: expect.stringMatching(/1 GiB/) });
});

test.each(['zip', 'folder'])('the base model beside an adapter is found in a %s, and no other', async (kind) => {
  const files = {
    'job/adapter/adapter_config.json': '{}',
    'job/adapter/base/config.json': 'base',
    'job/adapter/base/model.safetensors': 'weights',
    'job/base/config.json': 'another',
  };
  const parts = Object.entries(files).map(([path, text]) => [path, strToU8(text)]);
  const adapter = await (kind === 'zip'
    ? pick(zipSync(Object.fromEntries(parts)))
    : pickedAdapter(parts.map(([path, bytes]) => new File([bytes], path))));
  expect(await Promise.all((await adapter.base()).map((file) => file.text()))).toEqual(['base', 'weights']);
  expect((await pick(zip)).base).toBeUndefined();
});
