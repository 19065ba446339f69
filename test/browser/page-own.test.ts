/** An environment written in the page, as it is shipped. */
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { expectAccessible } from './page/checks';
import { dataFile, TINY } from './page/inputs';
import { Visitors } from './page/visitors';

const visitors = new Visitors();

const file = (answer: string) => `import { defineEnvironment } from 'rehearse/env';
export default defineEnvironment({
  tasks: Array.from({ length: 10 }, (_, n: number) => ({ n })),
  prompt: ({ task }) => 'Say <b>' + task.n,
  rewards: { right: ({ task, answer }) => answer === ${answer} },
  solve: (task) => [String(task.n)],
});`;

const SETTINGS = `model=${TINY}&steps=1&workers=1&engine.threads=1&tasksPerStep=2&groupSize=2&rollout.maxTokens=96&rollout.maxTurnTokens=4&warmStart.demonstrations=2`;

const CLIPBOARD = { permissions: ['clipboard-read', 'clipboard-write'] };

/** Through the clipboard, because the editor draws only the lines in view. */
function editorOf(user) {
  const field = user.field('Environment, in JavaScript or TypeScript');
  return {
    field,
    async text() {
      for (const key of ['a', 'c']) await field.press(`ControlOrMeta+${key}`);
      return user.page.evaluate(() => navigator.clipboard.readText());
    },
    async fill(text: string) {
      await user.page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
      for (const key of ['a', 'v']) await field.press(`ControlOrMeta+${key}`);
    },
  };
}

test('the editor takes typing, undoes it, lets Tab pass, and follows the chosen example', async () => {
  const user = await visitors.visit(`${visitors.site.isolated}#/train?v=1&job=own&${SETTINGS}`, CLIPBOARD);
  const editor = editorOf(user);
  const example = (name: string) => readFileSync(`examples/${name}`, 'utf8');
  await editor.field.waitFor();
  await expectAccessible(user);

  await editor.field.press('ControlOrMeta+a');
  await user.page.keyboard.type('// <b>mine');
  expect(await editor.text()).toBe('// <b>mine');
  await user.field('Example').selectOption('order-desk.ts');
  expect(await editor.text()).toBe(example('order-desk.ts'));
  await editor.field.press('Delete');
  expect(await user.field('Example').inputValue()).toBe('');
  await editor.field.press('ControlOrMeta+z');
  expect(await user.field('Example').inputValue()).toBe('order-desk.ts');
  await user.press('Put the earlier text back');
  expect(await editor.text()).toBe('// <b>mine');

  await editor.field.press('Tab'); // to the folder's input
  await user.page.keyboard.press('Tab'); // to the addresses
  await user.page.keyboard.press('Tab');
  expect(await user.page.evaluate(() => document.activeElement.textContent)).toBe('Check');
});

test('each job opens with an example that suits it, and her own text follows her to the other', async () => {
  const user = await visitors.visit(`${visitors.site.isolated}#/train?v=1&job=own`, CLIPBOARD);
  const example = () => user.field('Example').inputValue();
  expect(await example()).toBe('calendar.js');
  await user.field('Job').selectOption('tools');
  await expect.poll(example).toBe('order-desk.ts');
  await user.page.getByText('Check downloads the tokenizer of ibm-granite/').waitFor();
  await user.field('Job').selectOption('own');
  await expect.poll(example).toBe('calendar.js');

  const unsolved = file('1').replace(/ {2}solve: .*\n/, '');
  await editorOf(user).fill(unsolved);
  await user.press('Train');
  await user.alert.getByText(/has no solve .* the job “Your own tools, from reward alone”/).waitFor();
  await user.field('Job').selectOption('tools');
  await expect.poll(editorOf(user).text).toBe(unsolved);
});

test('it is checked, kept over a reload and trained, and Try it runs it only on a click', async () => {
  const user = await visitors.visit(`${visitors.site.isolated}#/train?v=1&job=own&${SETTINGS}`, CLIPBOARD);
  const { page } = user;
  const editor = editorOf(user);
  const check = page.getByRole('region', { name: 'Check before training' });
  expect(await editor.text()).toBe(readFileSync('examples/calendar.js', 'utf8'));

  await editor.fill(file('task.no.such'));
  await user.press('Check');
  await check.getByText(/checks failed/).waitFor();
  expect(await check.getByRole('listitem').first().innerText()).toContain('environment.ts:5: in rewards.right');

  await editor.fill(file('String(task.n)'));
  await page.reload();
  expect(await editor.text()).toBe(file('String(task.n)'));
  await user.press('Check and try the model');
  await check.getByText('No check failed.').waitFor();
  expect(await check.getByRole('listitem').last().innerText()).toContain('A step takes');

  await user.press('Train');
  await user.reach(1);
  await user.rested();
  expect(page.url()).not.toContain('defineEnvironment');
  await user.go('Try it');
  await user.button('Run the environment').waitFor();
  expect(await user.field('Task').count()).toBe(0);
  await user.press('Run the environment');
  await user.field('Task').getByText('Say <b>').first().waitFor({ state: 'attached' });
});

test('dropped rows are its tasks, and stay with the run over a reload and in its file', async () => {
  const user = await visitors.visit(`${visitors.site.isolated}#/train?v=1&job=own&${SETTINGS}`, CLIPBOARD);
  const { page } = user;
  await editorOf(user).fill(file('task.n').replace(/ {2}tasks: .*\n/, ''));
  const csv = (name: string) => dataFile('numbers.csv', `${name};Fold\n1;train\n2;train\n3;dev\n<i>4;test\n`);
  await page.getByLabel('pick data files').setInputFiles(csv('N'));
  await user.press('Check');
  await user.alert.getByText('the data has no column "n". Its columns are "N", "Fold".').waitFor();

  await page.getByLabel('pick data files').setInputFiles(csv('n'));
  await user.unfold('CSV with semicolons: 4 rows');
  await user.field('Split column').selectOption('Fold');
  await page.getByText('4 rows: 2 in train, 1 in dev and 1 in test').waitFor();
  await expectAccessible(user);
  await user.press('Train');
  await user.reach(1);
  await user.rested();

  await page.reload();
  await user.go('Runs');
  const [saved] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: /^Save / }).click(),
  ]);
  const other = await visitors.visit();
  await other.go('Runs');
  await other.field('Open a run file').setInputFiles(await saved.path());
  await other.savedRuns.getByRole('button', { name: /^Open / }).click();
  await other.press('Reset');
  await other.page.getByText('4 rows: 2 in train, 1 in dev and 1 in test').waitFor();
  await other.page.getByText('{"n":"1","split":"train"}').waitFor({ state: 'attached' });

  // Its adapter has the environment but not the rows, which the import asks for.
  await page.getByRole('button', { name: /^Export / }).click();
  const [exported] = await Promise.all([page.waitForEvent('download'), user.press('Download')]);
  await other.go('Runs');
  await other.press('Import an adapter');
  const zip = { name: 'mine.zip', mimeType: 'application/zip', buffer: readFileSync(await exported.path()) };
  await other.field('Adapter files').setInputFiles(zip);
  await other.field('Environment file').waitFor();
  await other.press('Make the run');
  expect(await other.alert.innerText()).toContain('No rows were given.');
  await other.page.getByLabel('pick data files').setInputFiles(csv('n'));
  await other.unfold('CSV with semicolons: 4 rows');
  await other.field('Split column').selectOption('Fold');
  await other.page.getByText('4 rows: 2 in train, 1 in dev and 1 in test').waitFor();
  await other.press('Make the run');
  await other.page.getByRole('button', { name: 'Open mine' }).click();
  await other.field('Up to step').fill('0');
  await other.press('Resume');
  await other.page.locator('main:not([data-activity=idle])').waitFor();
  expect(await other.rested()).toBe('Finished at step 0');
  expect(await other.transcript('Step 0: evaluation on dev')).toContain('Say <b>3');
});
