/** Environments with imports, as folders on disk. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A new folder with these files, which lasts until the test ends. An object is written as JSON. */
export function folderWith(files, parent = tmpdir()) {
  const folder = mkdtempSync(join(parent, 'rehearse-project-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    const isRaw = typeof content === 'string' || content instanceof Uint8Array;
    writeFileSync(join(folder, path), isRaw ? content : JSON.stringify(content));
  }
  return folder;
}

/** A job with a TypeScript file, JSON and a package. */
export const SAYING = {
  'package.json': { type: 'module' },
  'environment.ts': `import { defineEnvironment } from 'rehearse/env';
import { ask } from './lib/words';
import tasks from './tasks.json';
export default defineEnvironment({
  tasks,
  prompt: ({ task }) => ask(task),
  rewards: { right: ({ task, answer }) => answer === String(task.n) },
  solve: (task) => [String(task.n)],
});`,
  'lib/words.ts': `import shout from 'shout';
export const ask = (task: { n: number }): string =>
  shout('say ') + task.n.toFixed();`,
  'tasks.json': Array.from({ length: 10 }, (_, n) => ({ n })),
  'node_modules/shout/package.json': { main: 'shout.js' },
  'node_modules/shout/shout.js': 'module.exports = (text) => text.toUpperCase();',
  'unused.json': { password: 'swordfish' },
};
