/**
 * `npm run bench:soak-page [-- PATH=VALUE…]`: as `bench:soak`, on the production page in Chromium. It reads the memory of
 * the browser's processes from Linux's /proc.
 */
import { readFileSync } from 'node:fs';
import { PageDriver } from '../test/browser/page/driver';
import { buildSite } from '../test/browser/page/site';
import { launchChromium } from '../test/support/browser';
import { Growth, mib } from './growth';

const query = new URLSearchParams({ v: '1', steps: '1000', backend: 'simd' });
for (const [path, value] of new URLSearchParams(process.argv.slice(2).join('&'))) query.set(path, value);
const steps = Number(query.get('steps'));
const [site, browser] = [await buildSite(), await launchChromium(query.get('backend') === 'webgpu')];

/** What the processes of one type have written to, which leaves out the program's own files. */
async function memoryOf(type: string): Promise<number> {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send('SystemInfo.getProcessInfo');
  await session.detach();
  const kib = (id: number): number => Number(/RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, 'utf8'))?.[1]);
  return mib(processInfo.reduce((sum, each) => sum + (each.type === type ? 1024 * kib(each.id) : 0), 0));
}

try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(3_600_000);
  const user = new PageDriver(page);
  await page.goto(`${site.isolated}#/train?${query}`);
  await user.press('Train');
  const growth = new Growth();
  const tenth = Math.ceil(steps / 10);
  // The last step is left out, since the workers end with it.
  for (let step = tenth; step < steps; step += tenth) {
    await user.reach(step);
    await page.requestGC();
    const { usage = 0 } = await page.evaluate(() => navigator.storage.estimate());
    growth.note(step, { tabMiB: await memoryOf('renderer'), gpuMiB: await memoryOf('GPU') }, { storedMiB: mib(usage) });
  }
  await user.rested();
  console.log(
    JSON.stringify({ event: 'test', rows: (await user.evaluations()).filter(([, split]) => split === 'test') }),
  );
  process.exitCode = growth.verdict();
} finally {
  await browser.close();
  await site.close();
}
