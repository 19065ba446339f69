/** Runs a TypeScript file under Node, which cannot by itself before version 22: `run-typescript.js FILE [ARG…]`. */
import { resolve } from 'node:path';
import { createRunnableDevEnvironment, resolveConfig } from 'vite';

// The file sees its arguments where it would if Node had started it.
process.argv.splice(1, 2, resolve(process.argv[2]));

const config = await resolveConfig({ configFile: false, logLevel: 'error' }, 'serve');
const environment = createRunnableDevEnvironment('ssr', config, { hot: false, runnerOptions: { hmr: false } });
await environment.init();
await environment.runner.import(process.argv[1]);
