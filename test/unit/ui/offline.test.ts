import { expect, onTestFinished, test, vi } from 'vitest';
import { workerPlatform } from '../../../src/platform/browser/worker-platform';

test.each([
  ['the network', () => Promise.reject(new TypeError('Failed to fetch')), /^The site cannot be reached.*Go online/],
  ['the site’s folder', async () => new Response('', { status: 404 }), /404.*models folder/],
])('a bundled model that cannot be fetched blames %s when that is the cause', async (_, fetch, message) => {
  onTestFinished(() => void vi.unstubAllGlobals());
  for (const [name, value] of Object.entries({ fetch, navigator: {}, crossOriginIsolated: false }))
    vi.stubGlobal(name, value);
  const model = await workerPlatform({ publicUrl: (path) => path }).openModel('bundled:assistant-large-v1');
  await expect(model.text('config.json')).rejects.toThrow(message);
});
