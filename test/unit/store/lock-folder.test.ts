import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { folderStore } from '../../../src/store/node/folder-store';
import { lockFolder } from '../../../src/store/node/lock-folder';
import { scratchFolder } from './folders';
import { checkpointAt, refusal, stepEvent } from './samples';

test('a second writer is refused until the first lets go', async () => {
  const dir = join(scratchFolder(), 'new');
  const release = await lockFolder(dir);
  expect(await refusal(lockFolder(dir))).toContain(`InputError: ${dir} is in use by process ${process.pid}`);
  expect(await folderStore(dir).header()).toBeUndefined();
  await release();
  await (await lockFolder(dir))();
  expect(readdirSync(dir)).toEqual([]);
});

test('of writers that start together, no two get the lock', async () => {
  const dir = scratchFolder();
  const claims = await Promise.allSettled([1, 2, 3].map(() => lockFolder(dir)));
  const releases = claims.filter((claim) => claim.status === 'fulfilled').map((claim) => claim.value);
  expect(releases.length).toBeLessThanOrEqual(1);
  expect(readdirSync(dir)).toHaveLength(releases.length);
  await releases[0]?.();
});

test.runIf(process.platform === 'linux')('a lock does not pass to a process that got the same id', async () => {
  const dir = scratchFolder();
  const release = await lockFolder(dir);
  const [, machine, pid] = readdirSync(dir)[0].split('-');
  await release();
  writeFileSync(join(dir, `lock-${machine}-${pid}-1-00`), '');
  await (await lockFolder(dir))();
  expect(readdirSync(dir)).toEqual([]);
});

test("another machine's lock holds until its heartbeat stops", async () => {
  const dir = scratchFolder();
  const claim = join(dir, 'lock-00-1-1-00');
  writeFileSync(claim, '');
  expect(await refusal(lockFolder(dir))).toMatch(/in use by a process on another machine/);
  utimesSync(claim, new Date(Date.now() - 180_000), new Date(Date.now() - 180_000));
  await (await lockFolder(dir))();
  expect(readdirSync(dir)).toEqual([]);
});

test('a killed process leaves a whole commit, and its lock does not block the next', async () => {
  const [dir, outDir] = [scratchFolder(), scratchFolder()];
  await build({
    configFile: false,
    publicDir: false,
    logLevel: 'error',
    ssr: { noExternal: true },
    build: {
      ssr: fileURLToPath(new URL('endless-writer.ts', import.meta.url)),
      outDir,
      rolldownOptions: { output: { entryFileNames: 'writer.mjs' } },
    },
  });
  for (const delay of [0, 3, 7, 19]) {
    const writer = fork(join(outDir, 'writer.mjs'), [dir], { execArgv: [] });
    onTestFinished(() => void writer.kill('SIGKILL'));
    const exit = once(writer, 'exit');
    const [acknowledged] = await Promise.race([once(writer, 'message'), exit]);
    expect(await refusal(lockFolder(dir))).toContain(`in use by process ${writer.pid}`);
    await sleep(delay);
    writer.kill('SIGKILL');
    await exit;

    const store = folderStore(dir);
    const last = Math.max(...(await store.steps()));
    expect(last).toBeGreaterThanOrEqual(acknowledged);
    expect(await store.checkpoint(last)).toEqual(checkpointAt(last, 10_000));
    expect(await store.events()).toEqual(Array.from({ length: last + 1 }, (_, step) => stepEvent(step)));
  }
});
