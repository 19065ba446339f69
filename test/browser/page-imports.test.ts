/** An environment with imports, given to the page as a folder. */
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ownEnvironmentIn } from '../../src/platform/node/own-file';
import { folderWith, SAYING } from '../support/project';
import { expectAccessible } from './page/checks';
import { TINY } from './page/inputs';
import { Visitors } from './page/visitors';

const visitors = new Visitors();

const SETTINGS = `model=${TINY}&steps=1&workers=1&engine.threads=1&tasksPerStep=2&groupSize=2&rollout.maxTokens=96&rollout.maxTurnTokens=4&warmStart.demonstrations=2`;
const address = () => `${visitors.site.isolated}#/train?v=1&job=own&${SETTINGS}`;
const SUMMARY = 'environment.ts is bundled with lib/words.ts; tasks.json; the package shout.';

const editorOf = (user) => user.field('Environment, in JavaScript or TypeScript');
const choose = (user, folder) => user.page.getByLabel('choose the environment’s folder').setInputFiles(folder);

async function addLine(user, text) {
  await editorOf(user).press('ControlOrMeta+End');
  await user.page.keyboard.insertText(`\n${text}`);
}

async function downloaded(user, button) {
  const [file] = await Promise.all([user.page.waitForEvent('download'), button.click()]);
  return file.path();
}

async function passesCheck(user) {
  await user.press('Check');
  await user.page.getByText('No check failed.').waitFor();
}

test('a dropped folder is bundled as under Node, and the bundler is fetched only for it', {
  tags: 'slow',
}, async () => {
  const user = await visitors.visit(address());
  const { page } = user;
  const fetched = [];
  page.context().on('request', (request) => fetched.push(request.url()));
  await addLine(user, "import './gone';");
  await user.press('Check');
  await user.alert.getByText(/"\.\/gone" cannot be imported\. Choose or drop the folder/).waitFor();
  expect(fetched.join()).not.toContain('esbuild');

  const folder = folderWith(SAYING);
  const zone = page.getByText('choose the environment’s folder');
  await zone.scrollIntoViewIfNeeded();
  const { x, y } = await zone.boundingBox();
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop'])
    await session.send('Input.dispatchDragEvent', { type, x: x + 5, y: y + 5, data });
  await page.getByText(SUMMARY).waitFor();
  expect(fetched.join()).toContain('esbuild');
  await expectAccessible(user);
  const { source } = await ownEnvironmentIn({ name: 'own', file: join(folder, 'environment.ts') });
  expect(readFileSync(await downloaded(user, user.button('Download the bundle')), 'utf8')).toBe(source);
});

test('a chosen folder outlasts a reload, a second tab, a run and its files', { tags: 'slow' }, async () => {
  const user = await visitors.visit(address());
  const { page } = user;
  const folder = folderWith({ ...SAYING, 'lib/words.ts': SAYING['lib/words.ts'].replace('task.n', 'task.m') });
  await choose(user, folder);
  await page.getByText(SUMMARY).waitFor();
  await user.press('Check');
  await page
    .getByText(/lib\/words\.ts:3: in prompt: TypeError/)
    .first()
    .waitFor();

  await addLine(user, '// my edit');
  writeFileSync(join(folder, 'lib/words.ts'), SAYING['lib/words.ts']);
  await choose(user, folder);
  await page.getByText('Changed since the last check.').waitFor();
  await passesCheck(user);
  rmSync(folder, { recursive: true });
  await page.reload();
  await page.getByText(SUMMARY).waitFor();
  expect(await editorOf(user).innerText()).toContain('// my edit');

  const second = await visitors.drive(await page.context().newPage(), address());
  await passesCheck(second);
  await addLine(second, "import './unused.json';");
  await second.alert.getByText(/There is no file unused\.json\. .*choose the folder again/).waitFor();
  await second.page.close();

  await user.press('Train');
  await user.reach(1);
  await user.rested();
  expect(page.url()).not.toMatch(/words|import/);
  await user.go('Runs');
  const saved = await downloaded(user, page.getByRole('button', { name: /^Save / }));
  await user.go('Train');
  await user.press('Reset');
  await user.button('Download the bundle').waitFor();
  await addLine(user, '// after the run');
  await passesCheck(user);

  // Her own folder is open there, and the run's code must not be joined with it.
  const other = await visitors.visit(address());
  await choose(other, folderWith({ ...SAYING, 'tasks.json': [{ n: 99 }] }));
  await other.page.getByText(SUMMARY).waitFor();
  await other.go('Runs');
  await other.field('Open a run file').setInputFiles(saved);
  await other.savedRuns.getByRole('button', { name: /^Open / }).click();
  await other.press('Reset');
  await other.page.getByText(`${SUMMARY} To edit it, first choose its folder.`).waitFor();
  await passesCheck(other);
  await addLine(other, "import './unused.json';");
  await other.press('Check');
  await other.alert.getByText(/cannot be imported\. Choose or drop the folder/).waitFor();
});
