/**
 * The household is drawn on the first screen, beside a run, and in Try it.
 * @module-tag slow
 */
import { expect, test } from 'vitest';
import { expectAccessible } from './page/checks';
import { Visitors } from './page/visitors';

const visitors = new Visitors();
const SMALL = { steps: 1, tasksPerStep: 2, groupSize: 2, 'eval.every': 1, 'eval.devTasks': 4, 'eval.test': false };

test('a visitor watches the recorded episode, a pair before and after, and her own moves', async () => {
  const link = new URLSearchParams({ v: '1', job: 'household', ...SMALL } as never);
  const user = await visitors.visit(`${visitors.site.isolated}#/train?${link}`);
  const { page } = user;
  const [captions, here] = [page.locator('.house-replay figcaption'), page.locator('.floor-plan [aria-current]')];
  await captions.getByText('turn 16 of 16').waitFor();
  await expectAccessible(user);
  await user.field('Turn to show').fill('14');
  await user.press('Watch');
  await captions.getByText('turn 16 of 16').waitFor();
  await user.button('Watch').waitFor();

  await user.press('Train');
  await user.reach(1);
  await user.rested();
  await user.field('Turn to show').fill('0');
  expect(await captions.allInnerTexts()).toEqual(['Before, at the start', 'After, at the start']);

  await user.go('Try it');
  await user.field('Your turn').fill('go laundry');
  await user.press('Send');
  await captions.getByText('turn 1 of 1: go laundry → laundry').waitFor();
  expect(await here.locator('.room').innerText()).toBe('laundry');
});
