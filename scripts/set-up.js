/** Brings the checkout up to date, doing only what is stale. */
import { join } from 'node:path';
import { CHECKOUT, runStep } from './checkout.js';
import { installIfStale } from './install.js';
import { withLock } from './lock.js';
import { buildNodeProgramIfStale } from './node-program.js';

/**
 * Ends the process if a step fails.
 * @param {{ nodeProgram: boolean }} options
 * @returns {Promise<void>}
 */
export async function setUp({ nodeProgram }) {
  try {
    checkNodeVersion();
    await withLock(join(CHECKOUT, 'dist/.lock'), async () => {
      await installIfStale();
      await runStep('The WebAssembly build', process.execPath, ['scripts/build-wasm.js']);
      if (nodeProgram) await buildNodeProgramIfStale();
    });
  } catch (error) {
    // A step has already said why it failed, and a stack trace would bury that.
    console.error(error instanceof Error ? error.message : error);
    process.exit(1);
  }
}

/**
 * Vite's range. Outside it npm leaves out Vite's native part, and the error that follows names no cause.
 * @returns {void}
 */
function checkNodeVersion() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19)) return;
  throw new Error(`Rehearse needs Node 20.19+ or 22.12+. This is ${process.version}.`);
}
