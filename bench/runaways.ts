/** `node scripts/run-typescript.js bench/runaways.ts`: how long code that never ends, or never stops taking, holds up a turn. */
import { openShell } from '../src/sandbox';

const RUNAWAYS = {
  'endless loop': 'for (;;);',
  'memory bomb': 'const all = []; for (;;) all.push(new Array(1e5).fill(1))',
  'deep recursion': 'const f = () => f() + 1; f()',
  'flood of output': 'for (;;) print("x".repeat(100))',
  'slow regex': '/(a+)+$/.test("a".repeat(60) + "!")',
};

for (const [name, code] of Object.entries(RUNAWAYS)) {
  const shell = await openShell({ apis: {}, call: () => undefined, now: 0, seed: 1 });
  const began = performance.now();
  const { error } = await shell.run(code);
  const ms = performance.now() - began;
  console.log(`${name}: ${ms.toFixed(0)} ms; ${error}; the next turn gives ${(await shell.run('1 + 1')).output}`);
  shell.close();
}
