/**
 * What a person typed or waited for survives a change of view and a reload, and a second tab does no harm.
 * @module-tag slow
 */
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PAGE_ROWS } from '../../src/speed/rows';
import { expectAccessible } from './page/checks';
import type { PageDriver } from './page/driver';
import { dataFile, TINY } from './page/inputs';
import { Visitors } from './page/visitors';

const visitors = new Visitors();
const QUIET = 'workers=1&engine.threads=1&tasksPerStep=1&groupSize=2&eval.every=0&eval.test=false';
const link = (query: string) => `${visitors.site.isolated}#/train?v=1&${QUIET}&${query}`;
const secondTab = async ({ page }: PageDriver, address = visitors.site.isolated) =>
  visitors.drive(await page.context().newPage(), address);
const shows = (user: PageDriver, text: string | RegExp) => user.page.getByText(text).first().waitFor();

/** Requests that match wait for ever, until the returned function is called. */
async function stall({ page }: PageDriver, pattern: RegExp) {
  await page.context().route(pattern, () => {});
  return () => page.context().unroute(pattern);
}

async function downloaded(user: PageDriver, button: string) {
  const [download] = await Promise.all([user.page.waitForEvent('download'), user.press(button)]);
  return readFileSync(await download.path());
}

test('a chat template keeps its line breaks in its field, and over a reload', async () => {
  const template = '{% for m in messages %}{{ m.role }}:\n{{ m.content }}{{ eos_token }}\n{% endfor %}';
  const user = await visitors.visit();
  await user.fill({ settings: { 'chat.template': template } });
  await user.page.reload();
  await user.button('Undo chat.template').waitFor();
  await user.fill({ settings: { seed: '2' } });
  expect(await user.field('chat.template').inputValue()).toBe(template);
});

test('a wrong value is flagged in its field and in Share, and a student can undo it though it is hidden', async () => {
  const lecturer = await visitors.visit();
  await lecturer.fill({ settings: { 'rollout.temperature': '.7', seed: 'one' } });
  await shows(lecturer, '"seed" cannot be "one". Give a whole number from 0 to 4294967295.');
  const invalid = (path: string) => lecturer.field(path).getAttribute('aria-invalid');
  expect([await invalid('seed'), await invalid('rollout.temperature')]).toEqual(['true', 'false']);
  await expectAccessible(lecturer);
  await lecturer.press('Share');
  await lecturer.field('All settings').check();
  await lecturer.page.reload();
  await lecturer.press('Share');
  expect(await lecturer.field('All settings').isChecked()).toBe(true);
  expect(await lecturer.alert.innerText()).toMatch(/cannot train with it.*"seed" cannot be "one"/s);

  const student = await visitors.visit(await lecturer.field('Link').inputValue());
  await student.press('Train');
  await student.alert.getByText('"seed" cannot be "one"').waitFor();
  await student.press('Undo seed');
  expect([await student.alert.count(), await student.button('Undo rollout.temperature').count()]).toEqual([0, 0]);

  await student.field('Job').selectOption('search-qa');
  await student.field('Model').selectOption('folder');
  await student.field('Job').selectOption('sql');
  expect(await student.field('Model').inputValue()).toBe('ibm-granite/granite-4.0-350m');
  await student.page.goto(link(`job=sql&model=${TINY}`));
  await student.press('Undo model');
  expect(await student.field('Model').inputValue()).toBe('ibm-granite/granite-4.0-350m');
  await student.page.reload();
  await student.field('Job').selectOption('assistant');
  await shows(student, 'rollout.temperature=.7');
});

test('a run is found by its link, and Try it and Runs keep what was done with it', async () => {
  const address = link('steps=1&optimizer.learningRate=1e-3&seed=&rollout.maxReplyTokens=16');
  const first = await visitors.visit(address);
  await first.press('Train');
  expect(await first.rested()).toBe('Finished at step 1');
  const student = await secondTab(first, `${address}&hide=settings`);
  await student.button('Resume, up to step 11').waitFor();
  await student.page.close();
  const user = await secondTab(first, address);
  expect(await user.rested()).toBe('Finished at step 1');

  await user.go('Try it');
  await shows(user, 'house rules that no task states');
  await user.field('Task').selectOption({ index: 2 });
  const task = await user.field('Task').inputValue();
  const episode = user.page.getByRole('region', { name: 'The episode' });
  await user.field('Your turn').fill('print("a b ".repeat(50))');
  await user.press('Send');
  await shows(user, 'too long for the agent');
  await user.field('Your turn').fill('print(2)');
  await user.go('Speed');
  await user.page.reload();
  await user.go('Try it');
  expect(await user.field('Your turn').inputValue()).toBe('print(2)');
  expect([await user.field('Task').inputValue(), await episode.locator('.action').count()]).toEqual([task, 1]);

  await user.press('Let the agent go on');
  await user.go('Runs');
  await user.go('Try it');
  await episode.locator('output .verdict').waitFor();
  await user.field('Agent').selectOption('0');
  const speakers = () => episode.locator('.action .speaker').allTextContents();
  expect(await speakers()).toEqual(['YouFork', 'YouFork', 'Agent, step 1Fork']);
  await user.press('Let the agent try again');
  await expect.poll(speakers, { timeout: 60_000 }).toEqual(['YouFork', 'YouFork', 'Agent, step 0Fork']);
  await expectAccessible(user);

  await user.go('Runs');
  const buffer = await downloaded(user, 'Save assistant-v1, seed 1');
  const good = { name: 'good.rehearse.zip', mimeType: 'application/zip', buffer };
  await user.field('Open a run file').setInputFiles([good, dataFile('bad.zip', 'no zip'), good]);
  expect(await user.alert.innerText()).toMatch(/^bad\.zip .*Opened the other 2 files\.$/s);
  await user.field('Compare assistant-v1, seed 1 (3)').uncheck();
  await user.page.reload();
  await user.savedRuns.nth(2).waitFor();
  expect(await user.savedRuns.getByRole('checkbox', { checked: true }).count()).toBe(2);

  await user.press('Branch assistant-v1, seed 1');
  await user.field('steps').fill('many');
  await user.page.reload();
  await user.press('Branch assistant-v1, seed 1');
  await user.press('Make the branch');
  await user.alert.getByText('"steps" cannot be "many"').waitFor();
  await user.field('steps').fill('05');
  expect(await user.alert.count()).toBe(0);
  await user.press('Make the branch');
  await user.status.getByText('Paused at step 1 of 5').waitFor();
});

test('a second tab follows a run without harming it, and a reload goes on only while steps finish', async () => {
  const user = await visitors.visit(link('steps=1'));
  const bystander = await secondTab(user);
  await bystander.form.waitFor();
  await user.press('Train');
  await user.rested();
  await bystander.page.reload();
  await bystander.idle();
  expect(await bystander.form.count()).toBe(1);
  await bystander.page.close();

  // This tab's clock stands still, so it does not hear of what the first does next.
  const stale = await user.page.context().newPage();
  await stale.addInitScript(`{
    const wait = setTimeout;
    setTimeout = (work, ms) => (ms === 2000 ? 0 : wait(work, ms));
    addEventListener('focus', (event) => event.target === window && event.stopImmediatePropagation());
  }`);
  const behind = await visitors.drive(stale, visitors.site.isolated);
  expect(await behind.rested()).toBe('Finished at step 1');

  let release = await stall(user, /trainer-worker/);
  await user.field('Up to step').fill('9000');
  await user.press('Resume');
  await shows(user, 'Starting the trainer…');
  await user.page.goto('about:blank');
  await release();
  await user.page.goBack();
  await user.reach(2);

  const other = await secondTab(user);
  expect(await other.refusal()).toMatch(/^Another tab is training/);
  expect(await other.status.innerText()).toMatch(/^Training in another tab, at step \d+ of 9000$/);
  await other.page.reload();
  await other.press('Reset');
  await other.form.waitFor();
  await other.page.close();

  release = await stall(user, /model\.safetensors/);
  await user.page.reload();
  await user.page.locator('main[data-activity=training]').waitFor();
  await user.page.reload();
  await user.alert.getByText('interrupted again before it finished a step').waitFor();
  const step = Number(/^Paused at step (\d+) of 9000$/.exec(await user.status.innerText())?.[1]);
  await release();

  expect(await behind.status.innerText()).toBe('Finished at step 1');
  await behind.field('Resume on').selectOption('simd');
  await behind.press('One step');
  expect(await behind.rested()).toBe(`Paused at step ${step + 1} of 9000`);
  expect(await behind.fact('Backend')).toContain('chosen in the settings');
});

test('the editor gives code back after Reset, an example and a reload, and Check keeps its findings', async () => {
  const code = (note: string) => `// ${note}
import { defineEnvironment } from 'rehearse/env';
export default defineEnvironment({
  tasks: Array.from({ length: 10 }, (_, n) => ({ n })),
  prompt: ({ task }) => 'Say ' + task.n,
  rewards: { right: ({ task, answer }) => answer === String(task.n) },
  solve: (task) => [String(task.n)],
});`;
  const user = await visitors.visit(
    link(`job=own&model=${TINY}&steps=0&rollout.maxTokens=96&rollout.maxTurnTokens=4&warmStart.demonstrations=0`),
  );
  const open = async (note: string) => {
    await user.field('Or open a file').setInputFiles(dataFile('mine.js', code(note)));
    await user.field('Environment, in JavaScript or TypeScript').getByText(note).waitFor();
  };
  const text = async () => String(await downloaded(user, 'Download'));
  await open('older');
  await user.press('Train');
  await user.rested();
  await user.press('Reset');
  await open('newer');
  await user.go('Runs');
  await user.savedRuns.getByRole('button', { name: /^Open / }).click();
  await user.press('Reset');
  expect(await text()).toBe(code('older'));
  await user.field('Example').selectOption('order-desk.ts');
  await user.go('Runs');
  await user.page.reload();
  await user.go('Train');
  await user.field('Example').selectOption({ label: 'Earlier text 2, 8 lines: // newer' });
  expect(await text()).toBe(code('newer'));

  await user.press('Check');
  await shows(user, 'No check failed.');
  await user.go('Try it');
  await user.page.reload();
  await user.press('Run the environment');
  await user.field('Your turn').waitFor();
  await user.go('Train');
  await shows(user, 'No check failed.');
  await expectAccessible(user);
});

test('Speed keeps its ticks and its results', async () => {
  const user = await visitors.visit(`${visitors.site.isolated}#/speed`);
  // With no adapter, this row ends at once.
  for (const { name } of PAGE_ROWS) await user.page.getByLabel(name).setChecked(name === 'matmul/webgpu');
  await user.press('Measure');
  const results = user.field('Result');
  await results.waitFor();
  await user.button('Measure').waitFor();
  const measured = await results.inputValue();
  expect(measured).toContain('matmul/webgpu');
  await user.go('Runs');
  await user.page.reload();
  await user.go('Speed');
  expect(await results.inputValue()).toBe(measured);
  expect(await user.page.getByRole('checkbox', { checked: true }).count()).toBe(1);
});

test('a lesson goes on to its second run after a reload, and keeps its prediction, its seeds and its renamed runs', async () => {
  const user = await visitors.visit(`${visitors.site.isolated}#/lessons/reward`);
  const guess = user.page.getByRole('radio').first();
  const findings = user.page.getByRole('list', { name: 'What your runs show' });
  await guess.check();
  await user.press('Run the experiment');
  await user.page.locator('main[data-activity=training]').waitFor();
  await user.page.reload();
  const found = await findings.innerText({ timeout: 400_000 });
  expect(found).toMatch(/With earned rewards.*With shuffled rewards/s);
  await shows(user, 'The shuffled run may rise at first');
  expect([await guess.isChecked(), await guess.isDisabled()]).toEqual([true, true]);

  await user.press('Set up another seed');
  await user.go('Runs');
  await user.savedRuns
    .getByRole('button', { name: /^Rename / })
    .first()
    .click();
  await user.field('Name').fill('Mine');
  await user.press('Done');
  await user.button('Rename Mine').waitFor();
  await user.page.reload();
  await user.go('Lessons');
  await user.page.getByRole('link', { name: 'An episode and a checkable reward' }).click();
  expect(await user.field('Seed').inputValue()).toBe('2');
  await user.field('Seed').selectOption('1');
  expect(await findings.innerText()).toBe(found);
  await expectAccessible(user);
});
