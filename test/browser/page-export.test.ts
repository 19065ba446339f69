/**
 * Export and import, on the page as it is shipped.
 * @module-tag slow
 */
import { readFileSync } from 'node:fs';
import { strFromU8, unzipSync } from 'fflate';
import { expect, test } from 'vitest';
import { Visitors } from './page/visitors';

const visitors = new Visitors();

test('a run exports in each format, and its adapter comes back as step 0 of another', async () => {
  const user = await visitors.visit();
  const { page } = user;
  const settings = { tasksPerStep: 4, 'eval.devTasks': 8, 'eval.testTasks': 8 };
  await user.start({ job: 'search', steps: 1, settings });
  await user.rested();
  await user.go('Runs');
  const dialog = page.getByRole('dialog');
  async function exported(run: RegExp, format: string) {
    await page.getByRole('button', { name: run }).click();
    await dialog.getByLabel('Format').selectOption(format);
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      dialog.getByRole('button', { name: 'Download' }).click(),
    ]);
    const buffer = readFileSync(await download.path());
    await dialog.getByRole('button', { name: 'Close' }).click();
    await dialog.waitFor({ state: 'detached' });
    return { buffer, files: unzipSync(buffer) };
  }

  const peft = await exported(/^Export/, 'peft');
  const merged = await exported(/^Export/, 'merged');
  const [weights, base] = [merged.files['model.safetensors'], peft.files['base/model.safetensors']];
  expect(weights.length).toBe(base.length);
  expect(Buffer.compare(weights, base)).not.toBe(0);
  const trl = (await exported(/^Export/, 'trl')).files;
  expect(trl['adapter/adapter_model.safetensors']).toEqual(peft.files['adapter_model.safetensors']);
  expect(strFromU8(trl['train.py'])).toBe(readFileSync('src/export/trl/folder/train.py', 'utf8'));
  expect(JSON.parse(strFromU8(trl['tasks.jsonl']).split('\n')[0]).prompt).toContain('?');
  const chats = Object.values((await exported(/^Export/, 'chat')).files).flatMap((file) =>
    strFromU8(file).trim().split('\n'),
  );
  expect(JSON.parse(chats[0]).tools[0].function.name).toBe('search');

  await page.getByRole('button', { name: 'Import an adapter' }).click();
  const pick = (name: string, buffer: Buffer) =>
    dialog.getByLabel('Adapter files').setInputFiles({ name, mimeType: 'application/zip', buffer });
  await pick('merged.zip', merged.buffer);
  expect(await dialog.getByRole('alert').textContent()).toContain('merged.zip has no adapter_config.json');
  await pick('mine.zip', peft.buffer);
  expect(await dialog.getByLabel('Base model').inputValue()).toBe('bundled:search-v1');
  await dialog.getByRole('button', { name: 'Make the run' }).click();
  await dialog.waitFor({ state: 'detached' });
  const again = await exported(/^Export mine/, 'peft');
  expect(Buffer.compare(again.files['adapter_model.safetensors'], peft.files['adapter_model.safetensors'])).toBe(0);
  expect(JSON.parse(strFromU8(again.files['rehearse.json']))).toMatchObject({ preset: 'search', step: 0 });
});
