import { randomUUID } from 'node:crypto';
import { mkdir, open, readdir, rename, rm, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { cachePath, type FileCache } from '../file-cache';
import { PARTIAL, streamFile } from './files';

/** A partial file that has not grown for this long was left by a killed process. */
const ABANDONED_MS = 3_600_000;

/** Several processes may share `dir`: each writes a file of its own and renames it into place. */
export function folderCache(dir: string = defaultFolder()): FileCache {
  return {
    read: (key) => streamFile(join(dir, ...cachePath(key))).catch(() => undefined),

    async write(key) {
      const path = join(dir, ...cachePath(key));
      await mkdir(dirname(path), { recursive: true });
      await removeAbandoned(dirname(path));
      const partial = `${path}.${randomUUID()}${PARTIAL}`;
      const file = await open(partial, 'ax');
      return {
        write: (chunk) => file.appendFile(chunk),
        async finish() {
          await file.sync();
          await file.close();
          await rename(partial, path);
        },
        async discard() {
          await file.close().catch(() => {});
          await rm(partial, { force: true }).catch(() => {});
        },
      };
    },
  };
}

function defaultFolder(): string {
  const { REHEARSE_CACHE, XDG_CACHE_HOME } = process.env;
  return REHEARSE_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'rehearse');
}

async function removeAbandoned(dir: string): Promise<void> {
  for (const name of await readdir(dir)) {
    const stats = name.endsWith(PARTIAL) && (await stat(join(dir, name)).catch(() => undefined));
    if (stats && Date.now() - stats.mtimeMs > ABANDONED_MS) await rm(join(dir, name), { force: true });
  }
}
