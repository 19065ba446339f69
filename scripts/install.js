/** Installs the packages of the lock file, unless they are there already. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT, runStep } from './checkout.js';

/** @returns {Promise<void>} */
export async function installIfStale() {
  if (isInstalled(CHECKOUT)) return;
  console.error('Installing packages.');
  // The flags undo what would be inherited from `npm run -s` and from NODE_ENV=production.
  const args = ['ci', '--loglevel=error', '--include=dev', '--no-audit', '--no-fund'];
  // On Windows npm is a batch file.
  if (process.platform === 'win32') await runStep('npm ci', 'cmd.exe', ['/c', 'npm', ...args]);
  else await runStep('npm ci', 'npm', args);
}

/**
 * Goes by npm's own record of what it installed, which it writes last. So an install by hand counts, and one that
 * was cut short does not.
 * @param {string} root
 * @returns {boolean}
 */
export function isInstalled(root) {
  const record = join(root, 'node_modules/.package-lock.json');
  if (!existsSync(record)) return false;
  const installed = packagesOf(record);
  return Object.entries(packagesOf(join(root, 'package-lock.json'))).every(([path, wanted]) => {
    if (path === '') return true;
    if (!installed[path]) return wanted.optional === true;
    return installed[path].version === wanted.version && existsSync(join(root, path));
  });
}

/**
 * @param {string} lockFile
 * @returns {Record<string, { version?: string, optional?: boolean }>}
 */
function packagesOf(lockFile) {
  try {
    return JSON.parse(readFileSync(lockFile, 'utf8')).packages;
  } catch (error) {
    throw new Error(`${lockFile} cannot be read (${error}). Run npm install to write it again.`);
  }
}
