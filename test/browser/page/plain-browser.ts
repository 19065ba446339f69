/** Chromium driven without Playwright, which pretends that every tab is in front and turns throttling off. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished, vi } from 'vitest';
import WebSocket from 'ws';
import { findOrInstallChromium } from '../../support/chromium';
import { scratchFolder } from '../../unit/store/folders';

const FLAGS = '--headless --no-sandbox --disable-gpu --disable-background-networking --disable-component-update';

/** Gives a function that opens a tab in front of the others. The browser ends with the test. */
export async function plainBrowser() {
  const own = ['--remote-debugging-port=0', `--user-data-dir=${scratchFolder()}`, 'about:blank'];
  const browser = spawn(findOrInstallChromium(), [...FLAGS.split(' '), ...own]);
  const closed = once(browser, 'close');
  onTestFinished(async () => {
    browser.kill();
    await closed;
  });
  let log = '';
  browser.stderr.on('data', (text) => {
    log += text;
  });
  const socket = new WebSocket(await vi.waitUntil(() => /ws:\S+(?=\s)/.exec(log)?.[0], 120_000));
  await once(socket, 'open');
  const waiting = new Map();
  socket.on('message', (text) => {
    const { id, result } = JSON.parse(String(text));
    waiting.get(id)?.(result);
  });
  const send = (method: string, params: object, sessionId?: string) =>
    new Promise((resolve) => {
      socket.send(JSON.stringify({ id: waiting.size, method, params, sessionId }));
      waiting.set(waiting.size, resolve);
    });

  return async function openTab(url: string) {
    const { targetId } = await send('Target.createTarget', { url });
    const { sessionId } = await send('Target.attachToTarget', { targetId, flatten: true });
    return async (expression: string) =>
      (await send('Runtime.evaluate', { expression, returnByValue: true }, sessionId))?.result.value;
  };
}
