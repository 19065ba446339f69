/** A stock Firefox over WebDriver BiDi. Playwright drives only a patched build of its own. */
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import WebSocket from 'ws';
import { scratchFolder } from '../unit/store/folders';
import { findProgram, startProgram, type Tab, unwrap, wrap } from './programs';

/** The tests' servers have numeric addresses, so this stops only Firefox's own traffic. */
const OFFLINE = { 'network.dns.disabled': true };
const WEBGPU = { 'dom.webgpu.enabled': true, 'dom.webgpu.workers.enabled': true, 'gfx.webgpu.ignore-blocklist': true };
const SWIFTSHADER = '/usr/lib/chromium';

/** Chromium's software adapter, unless the caller has chosen a Vulkan driver. */
function vulkanDriver(): NodeJS.ProcessEnv {
  if (process.env.VK_ICD_FILENAMES) return {};
  const manifest = join(SWIFTSHADER, 'vk_swiftshader_icd.json');
  if (existsSync(manifest)) return { VK_ICD_FILENAMES: manifest, LD_LIBRARY_PATH: SWIFTSHADER };
  throw new Error(
    `WebGPU in Firefox needs a Vulkan driver, and ${manifest} does not exist. ` +
      'Install it (on Debian: apt-get install chromium), or name another driver in VK_ICD_FILENAMES.',
  );
}

export async function openFirefox({ webgpu }: { webgpu: boolean }): Promise<Tab> {
  const firefox = findProgram(['firefox-esr', 'firefox'], 'FIREFOX_PATH', 'firefox-esr');
  const profile = scratchFolder();
  const preferences = Object.entries({ ...OFFLINE, ...(webgpu && WEBGPU) });
  writeFileSync(join(profile, 'user.js'), preferences.map(([name, on]) => `user_pref("${name}", ${on});\n`).join(''));
  const args = ['--headless', '--no-remote', '--profile', profile, '--remote-debugging-port', '0'];
  const output = startProgram(firefox, args, { HOME: profile, ...(webgpu && vulkanDriver()) });
  const socket = new WebSocket(`${await vi.waitUntil(() => /ws:\S+(?=\s)/.exec(output())?.[0], 120_000)}/session`);
  await once(socket, 'open');

  const waiting = new Map();
  socket.on('message', (text) => {
    const reply = JSON.parse(String(text));
    waiting.get(reply.id)?.(reply);
  });
  socket.on('close', () => {
    for (const answer of waiting.values()) answer({ error: 'closed', message: 'the browser went away' });
  });
  async function send(method: string, params: object) {
    const id = waiting.size;
    socket.send(JSON.stringify({ id, method, params }));
    const { result, error, message } = await new Promise((answer) => waiting.set(id, answer));
    if (error) throw new Error(`Firefox failed ${method}: ${message}`);
    return result;
  }

  await send('session.new', { capabilities: {} });
  const { context } = await send('browsingContext.create', { type: 'tab' });
  return {
    goto: (url) => send('browsingContext.navigate', { context, url, wait: 'complete' }),
    async evaluate(expression) {
      const call = { expression: wrap(expression), target: { context }, awaitPromise: true };
      return unwrap((await send('script.evaluate', call)).result.value);
    },
  };
}
