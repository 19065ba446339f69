/** Builds dist/library: the entry points, the browser's worker and the types. It needs the WebAssembly built. */
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CHECKOUT, runStep } from './checkout.js';

const TYPES = join(CHECKOUT, 'dist/library/types');

const vite = ['node_modules/vite/bin/vite.js', 'build', '--config', 'vite.library.config.ts', '--logLevel', 'warn'];
const tsc = ['node_modules/typescript/bin/tsc', '--project', 'tsconfig.library.json'];
await runStep('The build of the library', process.execPath, vite);
await runStep('The build of its worker', process.execPath, [...vite, '--mode', 'worker']);
await runStep('The build of its types', process.execPath, tsc);

// The source leaves extensions to the bundler, but a user's TypeScript may resolve imports as Node does.
for (const name of readdirSync(TYPES, { recursive: true, encoding: 'utf8' })) {
  if (!name.endsWith('.d.ts')) continue;
  const file = join(TYPES, name);
  const text = readFileSync(file, 'utf8').replace(
    /(?<=(?:from |import\()['"])\.[^'"]*/g,
    (path) => `${path}${existsSync(join(dirname(file), `${path}.d.ts`)) ? '' : '/index'}.js`,
  );
  writeFileSync(file, text);
}
