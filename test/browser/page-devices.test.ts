/**
 * The built site in Chromium, made to behave as a phone, a tablet or an older Safari.
 * @module-tag slow
 */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { devices } from 'playwright-core';
import { expect, test, vi } from 'vitest';
import { scratchFolder } from '../unit/store/folders';
import { dataFile, QUICK, questions, TINY, tinyModel } from './page/inputs';
import { Visitors } from './page/visitors';

const visitors = new Visitors();
const data = dataFile('boxes.jsonl', questions());
const settings = new URLSearchParams(Object.entries(QUICK).map(([path, value]) => [path, String(value)]));
const visit = (device?: object) =>
  visitors.visit(`${visitors.site.isolated}#/train?v=1&job=search-qa&steps=1&${settings}`, device);

/** Its config describes 1.4 GiB of weights. The file is the tiny model's, so a download that starts ends soon. */
async function startLargeModel(device?: object) {
  const { hub } = visitors;
  hub.publish('acme/large', tinyModel({ hidden_size: 2048, intermediate_size: 8192, num_hidden_layers: 15 }));
  hub.requests.splice(0);
  const user = await visit(device);
  await user.start({ model: 'acme/large', data });
  await user.alert.waitFor();
  return { user, error: await user.refusal(), asked: hub.requests.map(({ file }) => file) };
}

test.each([
  ['a phone', devices['iPhone 15']],
  ['an iPad, which says that it is a Mac,', { userAgent: devices['Desktop Safari'].userAgent, hasTouch: true }],
])('%s refuses a large model before it asks for the weights, and trains a small one', async (_name, device) => {
  const { user, error, asked } = await startLargeModel(device);
  expect(error).toMatch(/acme\/large is too large.*may use 1,228 MiB on this phone or tablet/);
  expect(asked).toContain('config.json');
  expect(asked).not.toContain('model.safetensors');
  await user.start({ model: TINY });
  await user.reach(1);
  expect(await user.rested()).toBe('Finished at step 1');
});

test('a computer asks for the weights of that model, and tells the hub no referrer', async () => {
  const { asked } = await startLargeModel();
  expect(asked).toContain('model.safetensors');
  expect(visitors.hub.requests.filter(({ referer }) => referer)).toEqual([]);
});

test('a model folder trains where workers have no createWritable and no webkitRelativePath', async () => {
  const folder = join(scratchFolder(), 'boxer');
  mkdirSync(join(folder, 'onnx'), { recursive: true });
  // Only its path tells the second config.json from the model's.
  for (const [name, content] of Object.entries({ ...tinyModel(), 'onnx/config.json': '{}' }))
    writeFileSync(join(folder, name), content);
  const user = await visit();
  await user.fill({ folder, data });
  await user.page.getByText('Train will use the folder boxer.').waitFor();
  const manager = await vi.waitUntil(() => user.page.workers().find((each) => /manager/.test(each.url())), 60_000);
  await manager.evaluate(
    'delete FileSystemFileHandle.prototype.createWritable; delete File.prototype.webkitRelativePath',
  );
  await user.press('Train');
  await user.reach(1);
  expect(await user.rested()).toBe('Finished at step 1');
  expect(await user.fact('Model')).toMatch(/^local:boxer-/);
});
