import { expect, onTestFinished, test } from 'vitest';
import { openBrowser } from '../support/browser';
import { RUNAWAYS } from '../unit/sandbox/runaways';
import { play } from '../unit/sandbox/world';

test('a shell in a worker shows exactly what it shows under Node', async () => {
  const browser = await openBrowser({ webgpu: false });
  onTestFinished(() => browser.close());
  const turns = [
    'const files = await apis.files.list({}); print(Date(), Math.random())',
    'for (let i = 0; ; i++) if (i % 1000 === 0) print(i)',
    // A worker has a smaller stack than Node.
    ...RUNAWAYS.filter(([budget]) => budget === 'stack').map(([, code]) => code),
    'files.length',
  ];
  const observations = await browser.call<unknown[]>('test/browser/pages/sandbox.ts', 'playInWorker', turns);
  expect(observations).toEqual(await play(turns));
  expect(observations.at(-1)).toEqual({ output: '300' });
});
