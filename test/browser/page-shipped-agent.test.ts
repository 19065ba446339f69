/** "Ask a trained agent". In this file's copy of the site, a tiny adapter and database stand in for the real ones. */
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { safetensors } from '../../src/core/safetensors';
import { SHIPPED_AGENT } from '../../src/platform/shipped-agent';
import { LISTING } from '../support/mock-hub';
import { expectAccessible } from './page/checks';
import type { PageDriver } from './page/driver';
import { TINY, tinyModel } from './page/inputs';
import { Visitors } from './page/visitors';

const visitors = new Visitors();
const { folder, files } = SHIPPED_AGENT;
const RIVERS = 'test/fixtures/sql/rivers.sqlite';
const REAL_SHA256 = '98955372123cd9a8e761b00c2c67fbf221f1b8699927add538b53154c702dd3c';
const ADDRESS =
  'https://raw.githubusercontent.com/jkkummerfeld/text2sql-data/5050bad2309a93636ea4788d3660c9202bf11e0e/data/geography-db.added-in-2020.sqlite';

function standIn() {
  const write = (name: string, content) => writeFileSync(join(visitors.site.folder, folder, name), content);
  const read = (name: string) => JSON.parse(readFileSync(join(folder, name), 'utf8'));
  const tiny = { base_model_name_or_path: TINY, revision: undefined, r: 1, target_modules: ['o_proj'] };
  write('adapter_config.json', JSON.stringify({ ...read('adapter_config.json'), ...tiny }));
  const values = Float32Array.from({ length: 32 }, (_, index) => Math.sin(index));
  const tensors = [0, 1].flatMap((layer) =>
    Object.entries({ A: [1, 32], B: [32, 1] }).map(([part, shape]) => [
      `base_model.model.model.layers.${layer}.self_attn.o_proj.lora_${part}.weight`,
      { shape, values },
    ]),
  );
  write('adapter_model.safetensors', Buffer.concat(safetensors(new Map(tensors))));
  write('chat_template.jinja', JSON.parse(tinyModel()['tokenizer_config.json']).chat_template);
  const sha256 = createHash('sha256').update(readFileSync(RIVERS)).digest('hex');
  for (const name of readdirSync(join(visitors.site.folder, 'assets')).filter((each) => each.endsWith('.js'))) {
    const path = join(visitors.site.folder, 'assets', name);
    writeFileSync(path, readFileSync(path, 'utf8').replaceAll(REAL_SHA256, sha256));
  }
}

/** Answers for GitHub with each of `replies` in turn, and gives the addresses that were asked for. */
async function mockGitHub({ page }: PageDriver, replies: object[]) {
  const asked: string[] = [];
  await page.context().route(
    ({ hostname }) => hostname !== '127.0.0.1',
    (route) => {
      asked.push(route.request().url());
      return route.fulfill({ ...replies.shift(), headers: { 'access-control-allow-origin': '*' } });
    },
  );
  return asked;
}

test('the site serves the adapter, and the offer names its model and its size', async () => {
  let bytes = 0;
  for (const name of files) {
    const served = Buffer.from(await (await fetch(`${visitors.site.isolated}${folder}/${name}`)).arrayBuffer());
    expect(served.equals(readFileSync(join(folder, name)))).toBe(true);
    bytes += served.length;
  }
  expect(SHIPPED_AGENT.bytes.adapter / 1e6).toBeCloseTo(bytes / 1e6, 1);
  expect(readFileSync(join(folder, 'adapter_config.json'), 'utf8')).toContain(`"${SHIPPED_AGENT.model}"`);
});

test('nothing is fetched before the click, and after it the agent answers, also after a reload and in another tab', async () => {
  standIn();
  const user = await visitors.visit(`${visitors.site.isolated}favicon.svg`, { serviceWorkers: 'allow' });
  const { page } = user;
  const asked = await mockGitHub(user, [{ path: RIVERS }]);
  const requests: string[] = [];
  page.context().on('request', (request) => requests.push(request.url()));
  const keptFiles = () =>
    page.evaluate(async () => (await (await caches.open((await caches.keys())[0])).keys()).map(({ url }) => url));
  const offer = page.getByRole('region', { name: 'A trained agent' });
  await page.goto(`${visitors.site.isolated}#/chat/geoquery`);
  await offer.waitFor();
  await page.waitForFunction(() => navigator.serviceWorker.controller !== null);
  await user.go('Train');
  expect(await offer.innerText()).toMatch(/Hugging Face \(712 MB\).*this site \(13\.4 MB\).*GitHub \(66 kB\)/);
  expect([...requests, ...(await keptFiles())].filter((url) => url.includes(folder))).toEqual([]);
  expect([asked, visitors.hub.requests]).toEqual([[], []]);

  await user.press('Ask a trained agent');
  await user.button('Which rivers cross Oregon?').waitFor();
  const round = await user.chat('Which rivers are there?');
  const turns = await round.locator('.action:first-child').allInnerTexts();
  expect(new Set(turns).size).toBe(2);
  expect((await keptFiles()).filter((url) => url.includes(folder))).toHaveLength(files.length);
  await expectAccessible(user);

  await user.go('Runs');
  expect(await user.savedRuns.count()).toBe(0);
  await user.go('Chat');
  await page.reload();
  await round.waitFor();
  const other = await visitors.drive(await page.context().newPage(), page.url());
  const again = await other.chat('Which rivers are there?');
  expect(await again.locator('.action:first-child').allInnerTexts()).toEqual(turns);
  expect(asked).toEqual([ADDRESS]);
});

test('a database that cannot be fetched, or is another, can be given by hand', { tags: 'slow' }, async () => {
  standIn();
  const user = await visitors.visit();
  await mockGitHub(user, [{ status: 404 }, { body: '<html>Sign in' }]);
  await user.press('Ask a trained agent');
  await user.alert.getByText('the server answered 404').waitFor();
  await user.press('Try again');
  await user.alert.getByText('geography-db.added-in-2020.sqlite is not GeoQuery’s database').waitFor();
  await expectAccessible(user);
  const picker = user.page.getByLabel('pick the database');
  await picker.setInputFiles('test/fixtures/sql/shop.sqlite');
  await user.alert.getByText('shop.sqlite is not GeoQuery’s database').waitFor();

  visitors.hub.inject(LISTING, { status: 404 });
  await picker.setInputFiles(RIVERS);
  await user.alert.getByText(TINY).waitFor();
  await user.press('Which rivers cross Oregon?');
  await user.answered();
  expect(await user.page.locator('.action:first-child').count()).toBe(2);
});
