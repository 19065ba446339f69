/** Where the checkout is, and how a set-up step runs in it. */
import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const CHECKOUT = fileURLToPath(new URL('..', import.meta.url));

/** @type {NodeJS.Signals[]} */
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/**
 * Standard input and output belong to the command that the user asked for, so a step gets standard error alone.
 * A signal ends the step first and then this process.
 * @param {string} name What to call the step if it fails.
 * @param {string} command
 * @param {string[]} args
 * @returns {Promise<void>}
 */
export function runStep(name, command, args) {
  const child = spawn(command, args, { cwd: CHECKOUT, stdio: ['ignore', 2, 2] });
  /** @type {NodeJS.Signals | undefined} */
  let received;
  /** @param {NodeJS.Signals} signal */
  const forward = (signal) => {
    received = signal;
    child.kill(signal);
  };
  for (const signal of STOP_SIGNALS) process.on(signal, forward);
  return new Promise((resolve, reject) => {
    child.on('error', (error) => reject(new Error(`${name} could not start: ${error.message}`)));
    child.on('close', (code) => {
      for (const signal of STOP_SIGNALS) process.off(signal, forward);
      if (received) process.kill(process.pid, received);
      if (code === 0) resolve();
      else reject(new Error(`${name} failed.`));
    });
  });
}
