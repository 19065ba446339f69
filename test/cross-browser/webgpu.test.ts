import { expect, onTestFinished, test } from 'vitest';
import { MAX_IN_FLIGHT } from '../../src/tensor/webgpu/submissions';
import { BLANK_PAGE, serveCheckout } from '../support/server';
import { openFirefox } from './firefox';

test('Firefox finishes a long pass, and is polled only while a readback waits', async () => {
  const server = await serveCheckout();
  onTestFinished(() => server.close());
  const tab = await openFirefox({ webgpu: true });
  await tab.goto(server.url + BLANK_PAGE);
  const run = (...args: string[]) =>
    tab.evaluate<Record<string, number>>(
      `(await import('/test/browser/pages/webgpu-in-worker.ts')).run(...${JSON.stringify(args)})`,
    );

  expect(await run('manySubmissions')).toEqual({ total: [5050], peak: MAX_IN_FLIGHT });
  // Headless Chromium loses a software device in a synchronous read, so only Firefox can try one.
  expect(await run('synchronousRead')).toEqual([5050]);
  const polled = await run('readbacks');
  expect(polled.during).toBeGreaterThan(0);
  expect(polled.after).toBe(0);
  const unpolled = await run('readbacks', 'Another browser');
  console.log(`A readback in Firefox takes ${polled.ms.toFixed(1)} ms, and ${unpolled.ms.toFixed(1)} ms unpolled.`);
});
