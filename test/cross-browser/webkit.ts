/** WebKitGTK's MiniBrowser over WebDriver, on a display of its own since it has no headless mode. */
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { vi } from 'vitest';
import { scratchFolder } from '../unit/store/folders';
import { findProgram, startProgram, type Tab, unwrap, wrap } from './programs';

/** The driver cannot pick one itself. */
async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export async function openWebKit({ sharedMemory }: { sharedMemory: boolean }): Promise<Tab> {
  const driver = findProgram(['WebKitWebDriver'], 'WEBKIT_DRIVER_PATH', 'webkit2gtk-driver');
  const display = startProgram(findProgram(['Xvfb'], 'XVFB_PATH', 'xvfb'), ['-displayfd', '1', '-nolisten', 'tcp']);
  const env = {
    DISPLAY: `:${await vi.waitUntil(() => /^(\d+)\n/m.exec(display())?.[1], 120_000)}`,
    HOME: scratchFolder(),
    JSC_useSharedArrayBuffer: sharedMemory ? '1' : '0',
    // Drawing through a software GPU would cost more than the training.
    WEBKIT_DISABLE_COMPOSITING_MODE: '1',
  };
  const port = await freePort();
  const output = startProgram(driver, [`--port=${port}`], env);
  const address = `http://127.0.0.1:${port}`;
  await vi.waitFor(() => fetch(`${address}/status`), 120_000);

  async function post(path: string, body: object) {
    const response = await fetch(address + path, { method: 'POST', body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`WebKit failed ${path}: ${value.error} ${value.message}\n${output()}`);
    return value;
  }

  // The driver starts the MiniBrowser that was built with it.
  const { sessionId } = await post('/session', { capabilities: { alwaysMatch: { timeouts: { script: 240_000 } } } });
  return {
    goto: (url) => post(`/session/${sessionId}/url`, { url }),
    async evaluate(expression) {
      const script = `${wrap(expression)}.then(arguments[0])`;
      return unwrap(await post(`/session/${sessionId}/execute/async`, { script, args: [] }));
    },
  };
}
