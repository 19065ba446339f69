/** Lets one process at a time set the checkout up. It has to work before any package is installed. */
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** A claim this old is taken to be left over, with its process id given to something else since. */
const MAX_CLAIM_MS = 30 * 60_000;

/**
 * Each process writes a claim named by its id and then looks for others, so two can never both see none.
 * The claim of a process that died counts for nothing.
 * @template T
 * @param {string} folder
 * @param {() => Promise<T>} work
 * @returns {Promise<T>}
 */
export async function withLock(folder, work) {
  const claim = join(folder, String(process.pid));
  for (let tries = 1; ; tries++) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(claim, '');
    const rival = readdirSync(folder).find((name) => name !== String(process.pid) && isHeld(folder, name));
    if (!rival) break;
    rmSync(claim, { force: true });
    if (tries === 20) console.error(`Waiting for process ${rival}, which is installing or building.`);
    await sleep(50 + Math.random() * 100);
  }
  try {
    return await work();
  } finally {
    rmSync(claim, { force: true });
  }
}

/**
 * @param {string} folder
 * @param {string} pid
 * @returns {boolean}
 */
function isHeld(folder, pid) {
  const claim = statSync(join(folder, pid), { throwIfNoEntry: false });
  if (!claim || Date.now() - claim.mtimeMs > MAX_CLAIM_MS) return false;
  try {
    return process.kill(Number(pid), 0);
  } catch (error) {
    return /** @type {NodeJS.ErrnoException} */ (error).code === 'EPERM';
  }
}
