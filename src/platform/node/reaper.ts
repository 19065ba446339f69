/**
 * Ends the processes that this thread started, and removes their folders, however the thread itself ends. A killed
 * process can run no code of its own, so a second one waits for the pipe between them to close.
 */
import { spawn, spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import type { Socket } from 'node:net';

/** `pid` leads a process group of its own. */
export interface Leftover {
  pid?: number;
  folder: string;
}

/** The reaper runs this function's text, so it may use only its parameters and the globals. */
function removeWith({ pid, folder }: Leftover, run: typeof spawnSync, remove: typeof rmSync): void {
  try {
    if (pid !== undefined && process.platform === 'win32') run('taskkill', ['/pid', String(pid), '/t', '/f']);
    else if (pid !== undefined) process.kill(-pid, 'SIGKILL');
  } catch {
    // All of the group have ended already.
  }
  try {
    remove(folder, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // It lies among the system's temporary files, and must not keep the other servers from being ended.
  }
}

const REAPER = `
  const held = new Map();
  require('node:readline')
    .createInterface({ input: process.stdin })
    .on('line', (line) => {
      const [folder, leftover] = JSON.parse(line);
      if (leftover) held.set(folder, leftover);
      else held.delete(folder);
    })
    .on('close', () => {
      for (const leftover of held.values())
        (${removeWith})(leftover, require('node:child_process').spawnSync, require('node:fs').rmSync);
    });`;

let pipe: Socket | undefined;

function tellReaper(folder: string, leftover?: Leftover): void {
  if (!pipe) {
    const reaper = spawn(process.execPath, ['--input-type=commonjs', '-e', REAPER], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
      windowsHide: true,
    });
    reaper.unref();
    pipe = (reaper.stdin as Socket).unref().on('error', () => {}); // without it, servers still end when they are closed
  }
  pipe.write(`${JSON.stringify([folder, leftover])}\n`);
}

/** A second call for the same folder replaces the first. */
export function reapLater(leftover: Leftover): void {
  tellReaper(leftover.folder, leftover);
}

export function reapNow(leftover: Leftover): void {
  removeWith(leftover, spawnSync, rmSync);
  tellReaper(leftover.folder);
}
