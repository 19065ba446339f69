/** `npm run screenshots -- FOLDER`: trains the demo, and pictures every view at two widths in both themes. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { PageDriver } from '../test/browser/page/driver';
import { buildSite } from '../test/browser/page/site';
import { launchChromium } from '../test/support/browser';

const folder = process.argv[2] ?? 'dist/screenshots';
mkdirSync(folder, { recursive: true });
const [site, browser] = [await buildSite(), await launchChromium(false)];
const page = await browser.newPage();
page.setDefaultTimeout(600_000);
const user = new PageDriver(page);

async function picture(name: string, fullPage = true): Promise<void> {
  for (const width of [390, 1440]) {
    await page.setViewportSize({ width, height: 900 });
    for (const colorScheme of ['dark', 'light'] as const) {
      await page.emulateMedia({ colorScheme });
      await page.waitForTimeout(200);
      await page.screenshot({ path: join(folder, `${name}-${width}-${colorScheme}.png`), fullPage });
    }
  }
}

try {
  await page.goto(site.isolated);
  await user.unfold('Settings');
  await picture('first');
  await user.press('Train');
  await user.reach(4);
  await picture('training');
  await user.rested();
  await page.getByRole('region', { name: 'Before and after' }).waitFor();
  await picture('finished');
  await user.button('Fork at turn 2').last().click();
  await user.field('Your turn').waitFor();
  await user.unfold('How to use the tools');
  await picture('try');
  await user.go('Chat');
  await page.getByRole('list', { name: 'Things to ask' }).getByRole('button').first().click();
  await user.answered();
  await picture('chat');
  await user.go('Inspect');
  await user.field('Step').selectOption('2');
  await user.unfold('The group as a graph');
  await picture('inspect');
  await page.getByLabel('How the update moved it').check();
  await picture('tokens');
  await user.go('Lessons');
  await picture('lessons');
  await page.getByRole('link', { name: 'Reward hacking' }).click();
  await user.press('Run the experiment');
  await page.getByRole('heading', { name: 'See why' }).waitFor();
  await picture('lesson');
  await user.go('Speed');
  await picture('speed');
  await user.go('Runs');
  await page.locator('.chart').waitFor();
  await picture('runs');
  await user.press('Share');
  await picture('share', false);
} finally {
  await browser.close();
  await site.close();
}
