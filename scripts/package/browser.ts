/** Opens the Vite app in Chromium: built and cross-origin isolated, then on the development server and not. */
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { launchChromium } from '../../test/support/browser';

const VITE = 'node_modules/vite/bin/vite.js';
const { NODE_ENV: _mode, ...inherited } = process.env;
const env = { ...inherited, NO_COLOR: '1' };

async function addressIn(output: NodeJS.ReadableStream): Promise<string> {
  for await (const line of createInterface(output)) {
    const [address] = /http:\/\/127\.0\.0\.1:\d+\//.exec(line) ?? [];
    if (address) return address;
  }
  throw new Error('Vite ended without serving the app.');
}

export async function checkLibraryInBrowser(app: string): Promise<void> {
  execFileSync(process.execPath, [VITE, 'build'], { cwd: app, env, stdio: 'inherit' });
  const browser = await launchChromium(false);
  const hashes: string[] = [];
  try {
    for (const command of ['preview', 'dev']) {
      const args = [VITE, command, '--host', '127.0.0.1'];
      const server = spawn(process.execPath, args, { cwd: app, env, stdio: ['pipe', 'pipe', 'inherit'] });
      try {
        const page = await browser.newPage();
        const failed = new Promise<never>((_, reject) => page.on('pageerror', reject));
        await Promise.race([failed, page.goto(await addressIn(server.stdout), { waitUntil: 'commit' })]);
        const shown = await Promise.race([failed, page.getByText('weightsSha256').innerText({ timeout: 600_000 })]);
        console.log(`vite ${command}: ${shown}`);
        const { step, weightsSha256, reply } = JSON.parse(shown);
        assert.equal(step, 1);
        assert.equal(reply.role, 'assistant');
        assert.equal(await page.evaluate(() => crossOriginIsolated), command === 'preview');
        hashes.push(weightsSha256);
        await page.close();
      } finally {
        server.kill();
      }
    }
  } finally {
    await browser.close();
  }
  assert.equal(hashes[0], hashes[1], 'The built app and the development server trained other weights.');
}
