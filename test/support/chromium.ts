/** Finds the browser that tests and benchmarks run in, and installs one where there is none. */
import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync, readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { chromium } from 'playwright-core';

export function findOrInstallChromium(): string {
  const found = findChromium();
  if (found) return found;
  console.error('No Chrome or Chromium was found. Installing Chromium.');
  // Debian's package brings the system libraries that Playwright's download would lack.
  if (isRootOnDebian()) installWithApt();
  if (!findChromium()) installWithPlaywright();
  const installed = findChromium();
  if (installed) return installed;
  throw new Error('Chromium could not be installed. Install Chrome or Chromium, and put it on PATH or in CHROME_PATH.');
}

export function findChromium(env: NodeJS.ProcessEnv = process.env): string | undefined {
  if (env.CHROME_PATH) {
    if (isProgram(env.CHROME_PATH)) return env.CHROME_PATH;
    throw new Error(`CHROME_PATH is ${env.CHROME_PATH}, which is not a program. Correct it or unset it.`);
  }
  return [...placesOnPath(env), ...usualPlaces(env), chromium.executablePath()].find(isProgram);
}

function placesOnPath(env: NodeJS.ProcessEnv): string[] {
  const names = ['chromium', 'google-chrome', 'google-chrome-stable', 'chromium-browser', 'chrome'];
  const suffix = process.platform === 'win32' ? '.exe' : '';
  const folders = (env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders.flatMap((folder) => names.map((name) => join(folder, name + suffix)));
}

function usualPlaces(env: NodeJS.ProcessEnv): string[] {
  if (process.platform === 'darwin') {
    return ['/Applications', join(homedir(), 'Applications')].flatMap((folder) =>
      ['Google Chrome', 'Chromium'].map((name) => join(folder, `${name}.app`, 'Contents/MacOS', name)),
    );
  }
  if (process.platform === 'win32') {
    return [env.PROGRAMFILES, env['PROGRAMFILES(X86)'], env.LOCALAPPDATA].flatMap((folder) =>
      folder ? ['Google/Chrome', 'Chromium'].map((name) => join(folder, name, 'Application/chrome.exe')) : [],
    );
  }
  return [];
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Not Ubuntu, whose package of that name only points to a snap. */
function isRootOnDebian(): boolean {
  const release = '/etc/os-release';
  return process.getuid?.() === 0 && existsSync(release) && /^ID="?debian"?$/m.test(readFileSync(release, 'utf8'));
}

function installWithApt(): void {
  const wait = ['-o', 'DPkg::Lock::Timeout=300'];
  runInstaller('apt-get', [...wait, 'update', '-qq']);
  runInstaller('apt-get', [...wait, 'install', '-qq', '--yes', '--no-install-recommends', 'chromium']);
}

function installWithPlaywright(): void {
  const playwright = dirname(createRequire(import.meta.url).resolve('playwright-core/package.json'));
  runInstaller(process.execPath, [join(playwright, 'cli.js'), 'install', '--no-shell', 'chromium']);
}

/** An installer explains its own failure. Whether it worked is told by looking for the browser again. */
function runInstaller(command: string, args: string[]): void {
  spawnSync(command, args, { stdio: ['ignore', 2, 2], env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } });
}
