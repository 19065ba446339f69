/**
 * `npm run bench:soak-page [-- PATH=VALUE…]`: as `bench:soak`, on the production page in Chromium. It reads the memory of
 * the browser's processes from Linux's /proc.
 */
import { readFileSync } from 'node:fs';
import type { Browser, Page } from 'playwright-core';
import { Growth, mib } from './growth';
import { withProductionPage } from './production-page';

const query = new URLSearchParams({ v: '1', steps: '1000', backend: 'simd' });
for (const [path, value] of new URLSearchParams(process.argv.slice(2).join('&'))) query.set(path, value);
const steps = Number(query.get('steps'));

/** What a process has written to, which leaves out the program's own files. */
function bytesOf(id: number): number {
  const kib = /RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, 'utf8'));
  if (!kib) throw new Error('This system’s /proc does not give RssAnon.');
  return 1024 * Number(kib[1]);
}

async function memoryOf(page: Page, type: string): Promise<number> {
  const session = await (page.context().browser() as Browser).newBrowserCDPSession();
  const { processInfo } = await session.send('SystemInfo.getProcessInfo');
  await session.detach();
  return mib(processInfo.reduce((sum, each) => sum + (each.type === type ? bytesOf(each.id) : 0), 0));
}

await withProductionPage(query.get('backend') === 'webgpu', async (open) => {
  const user = await open(String(query));
  const { page } = user;
  await user.press('Train');
  const growth = new Growth();
  const tenth = Math.ceil(steps / 10);
  // The last step is left out, since the workers end with it.
  for (let step = tenth; step < steps; step += tenth) {
    await user.reach(step);
    await page.requestGC();
    const { usage = 0 } = await page.evaluate(() => navigator.storage.estimate());
    growth.note(
      step,
      { tabMiB: await memoryOf(page, 'renderer'), gpuMiB: await memoryOf(page, 'GPU') },
      { storedMiB: mib(usage) },
    );
  }
  await user.rested();
  console.log(
    JSON.stringify({ event: 'test', rows: (await user.evaluations()).filter(([, split]) => split === 'test') }),
  );
  process.exitCode = growth.verdict();
});
