import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { servePage } from '../../../src/cli/page-server';
import { scratchFolder } from '../scripts/scratch';

async function serve() {
  const root = scratchFolder({ 'web/index.html': 'page', 'web/assets/a b.wasm': 'code', 'beside.txt': 'not served' });
  const server = await servePage(join(root, 'web'), 0);
  onTestFinished(() => server.close().closeAllConnections());
  const { address, port } = server.address();
  return { root, address, port, get: (path, init?) => fetch(`http://127.0.0.1:${port}${path}`, init) };
}

test('serves the page isolated, on loopback, and nothing else', async () => {
  const { address, get } = await serve();
  expect(address).toBe('127.0.0.1');
  const page = await get('/?any');
  expect(await page.text()).toBe('page');
  expect(page.headers.get('Cross-Origin-Opener-Policy')).toBe('same-origin');
  expect(page.headers.get('Cross-Origin-Embedder-Policy')).toBe('require-corp');
  expect((await get('/assets/a b.wasm')).headers.get('Content-Type')).toBe('application/wasm');
  for (const path of ['/missing', '/assets', '/..%2Fbeside.txt', '/%']) expect((await get(path)).status).toBe(404);
  expect((await get('/', { method: 'POST' })).status).toBe(405);
});

test('says why it cannot serve', async () => {
  const { root, port } = await serve();
  await expect(servePage(join(root, 'web'), port)).rejects.toThrow(`port ${port}: another program is using it`);
  await expect(servePage(join(root, 'web'), 65536)).rejects.toThrow('There is no port 65536');
  await expect(servePage(join(root, 'dist'), 0)).rejects.toThrow('holds no built page');
});
