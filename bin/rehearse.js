#!/usr/bin/env node
import { existsSync } from 'node:fs';

const program = new URL('../dist/node/cli.js', import.meta.url);

if (existsSync(program)) {
  await import(program.href);
} else {
  console.error('Rehearse is not built yet. Run npm run build in its folder.');
  process.exitCode = 1;
}
