/** A folder of files that appear only once all are written, and never in place of anything. */
import { randomBytes } from 'node:crypto';
import { mkdir, open, readdir, rename, rm } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError, messageOf } from '../core/errors';
import { pour, type Sink } from '../export/sink';
import { ifPresent } from '../store/node/files';

/** A freshly formatted disk has this. */
const SYSTEM_FOLDER = 'lost+found';

/** `fill` writes through the sink, or itself into the folder `staging`, which it must then create. */
export async function fillNewFolder<Result>(
  path: string,
  signal: AbortSignal,
  fill: (sink: Sink, staging: string) => Promise<Result>,
): Promise<Result> {
  const refuse = (error: unknown): never => {
    throw new InputError(`${path}: it cannot be written (${messageOf(error)}). Name another folder.`);
  };
  /** Returns whether the folder exists. */
  async function checkEmpty(own?: string): Promise<boolean> {
    const held = await ifPresent(readdir(path)).catch(refuse);
    const other = held?.find((name) => name !== own && name !== SYSTEM_FOLDER);
    if (other === undefined) return held !== undefined;
    throw new InputError(`${path} is not empty, and is never overwritten: it holds ${other}. Name another folder.`);
  }
  const exists = await checkEmpty();
  const suffix = `.partial-${randomBytes(4).toString('hex')}`;
  // A folder that exists may be a mount point or a link, which cannot be replaced. It is filled from inside.
  const staging = exists ? join(path, suffix) : resolve(path) + suffix;
  try {
    const result = await fill(async (name, contents) => {
      signal.throwIfAborted();
      const file = join(staging, name);
      await mkdir(dirname(file), { recursive: true }).catch(refuse);
      const handle = await open(file, 'w').catch(refuse);
      await pour(contents, async (bytes) => {
        signal.throwIfAborted();
        await handle.appendFile(bytes).catch(refuse);
      }).finally(() => handle.close().catch(refuse));
    }, staging);
    await checkEmpty(basename(staging));
    if (!exists) await rename(staging, resolve(path)).catch(refuse);
    else for (const name of await readdir(staging)) await rename(join(staging, name), join(path, name)).catch(refuse);
    return result;
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}
