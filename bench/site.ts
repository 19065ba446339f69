/** `npm run bench:page`: the production page in Chromium, on `simd`. See docs/reference/performance.md. */
import type { PageDriver } from '../test/browser/page/driver';
import { withProductionPage } from './production-page';

/** As many steps, evaluations and metrics as a long run has, with few episodes so that it takes minutes. */
const LONG_RUN =
  'v=1&steps=1000&tasksPerStep=2&groupSize=4&optimizer.learningRate=0.0005&eval.every=10&eval.devTasks=8';
const OPENINGS = 5;

/** The browser reports tasks of 50 ms and more. */
function watchTasks(): void {
  const durations: number[] = [];
  Object.assign(window, { durations });
  new PerformanceObserver((list) => durations.push(...list.getEntries().map(({ duration }) => duration))).observe({
    type: 'longtask',
  });
}

async function train(name: string, user: PageDriver): Promise<PageDriver> {
  const { page } = user;
  await page.evaluate(watchTasks);
  const began = performance.now();
  await user.press('Train');
  await user.rested();
  const seconds = (performance.now() - began) / 1000;
  const durations = await page.evaluate<number[]>('durations');
  const tasks = durations.length > 0 ? `${durations.length}, the longest ${Math.max(...durations)} ms` : 'none';
  const onTest = (await user.evaluations()).filter(([, split]) => split === 'test').map(([, , success]) => success);
  console.log(`${name}: ${seconds.toFixed(0)} s from Train to the end; test ${onTest.join(' to ')}`);
  console.log(`  ${await user.fact('Backend')}\n  main-thread tasks of 50 ms or more: ${tasks}`);
  return user;
}

await withProductionPage(false, async (open) => {
  await (await train('The default run', await open('v=1'))).page.close();
  const { page } = await train('A run of 1,000 steps', await open(LONG_RUN));
  const times: number[] = [];
  for (let opening = 0; opening < OPENINGS; opening++) {
    await page.reload({ waitUntil: 'commit' });
    const drawn = await page.waitForFunction(() => document.querySelector('[data-series]') && performance.now());
    times.push(Math.round(Number(await drawn.jsonValue())));
  }
  console.log(`  from a reload to its curve, in ms: ${times.join(', ')}`);
});
