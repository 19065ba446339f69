/** An environment written in the page, as it is shipped. */
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TINY } from './page/inputs';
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

test('it is checked, kept over a reload and trained, and Try it runs it only on a click', async () => {
  const user = await visitors.visit(`${visitors.site.isolated}#/train?v=1&job=own&${SETTINGS}`);
  const { page } = user;
  const editor = user.field('Environment, in JavaScript or TypeScript');
  const check = page.getByRole('region', { name: 'Check before training' });
  expect(await editor.inputValue()).toBe(readFileSync('examples/calendar.js', 'utf8'));

  await editor.fill(file('task.no.such'));
  await user.press('Check');
  await check.getByText(/checks failed/).waitFor();
  expect(await check.getByRole('listitem').first().innerText()).toContain('environment.ts:5: in rewards.right');

  await editor.fill(file('String(task.n)'));
  await page.reload();
  expect(await editor.inputValue()).toBe(file('String(task.n)'));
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
