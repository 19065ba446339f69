/** The first half of most npm scripts: installs packages and builds the WebAssembly, and with `--node` dist/node. */
import { setUp } from './set-up.js';

await setUp({ nodeProgram: process.argv.includes('--node') });
