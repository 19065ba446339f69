/**
 * Builds what the package ships, for `npm pack` and for an install from git. npm also runs this after each install in
 * the checkout itself, where it does nothing: there every script builds what it needs, and may be what is installing.
 */
import { realpathSync } from 'node:fs';
import { CHECKOUT, runStep } from './checkout.js';
import { setUp } from './set-up.js';

const { npm_command: command = '', npm_config_local_prefix: project = CHECKOUT } = process.env;

if (['pack', 'publish'].includes(command) || realpathSync(project) !== realpathSync(CHECKOUT)) {
  await setUp({ nodeProgram: true });
  const vite = ['node_modules/vite/bin/vite.js', 'build', '--logLevel', 'warn'];
  await runStep('The build of the page', process.execPath, vite);
  await import('./build-library.js');
}
