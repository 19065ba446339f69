/**
 * A SAGE run learns in two places, its weights and its skill library. This scores each without the other on `test`:
 * `node scripts/run-typescript.js experiments/sage-library.ts RUN…`
 */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Checkpoint, RunHeader } from '../src/core/run-store';
import { chosenCheckpoint } from '../src/run/chosen-step';
import { folderStore } from '../src/store/node/folder-store';

async function successOf(header: RunHeader, checkpoint: Checkpoint): Promise<number> {
  const folder = mkdtempSync(join(tmpdir(), 'rehearse-sage-'));
  try {
    const store = folderStore(folder);
    await store.setHeader(header);
    await store.commit(checkpoint, [], []);
    const command = ['bin/rehearse.js', 'eval', '--json', '--run', folder, '--step', '0', '--split', 'test'];
    const lines = execFileSync(process.execPath, command, { encoding: 'utf8' }).trim().split('\n');
    return lines.map((line) => JSON.parse(line)).find(({ event }) => event === 'eval').success;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

for (const run of process.argv.slice(2)) {
  const store = folderStore(run);
  const header = await store.header();
  if (header?.config.method !== 'sage') throw new Error(`${run} holds no run of SAGE.`);
  const [first, last] = [await chosenCheckpoint(store, 0), await chosenCheckpoint(store, 'last')];
  const weights = await successOf(header, { ...first, learner: last.learner });
  const library = await successOf(header, { ...first, loop: last.loop });
  console.log(
    `${run}: ${weights.toFixed(3)} with only the trained weights, ${library.toFixed(3)} with only the library`,
  );
}
