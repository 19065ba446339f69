/**
 * One writer for a run folder. Node has no file locks, so each claimant leaves a file of its own and then looks for
 * those of others: of two that overlap, at least one sees the other. No claim is ever taken over, so none can be
 * taken over twice.
 */
import { createHash, randomBytes, randomInt } from 'node:crypto';
import { mkdir, readdir, readFile, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { hostname, uptime } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../core/errors';
import { codeOf, writeFailed } from '../errors';
import { ifPresent } from './files';
import { LOCK_NAME, readRecord } from './run-folder';

const ATTEMPTS = 5;
const HEARTBEAT_MS = 10_000;
/** We cannot see another machine's processes, so its claim lapses after this long without a heartbeat. */
const LAPSE_MS = 120_000;

/** Creates `dir` if need be, and returns the release. Throws an `InputError` while another writer is alive. */
export async function lockFolder(dir: string): Promise<() => Promise<void>> {
  await readRecord(dir);
  const started = (await processState(process.pid))?.started ?? '0';
  const own = `lock-${machine()}-${process.pid}-${started}-${randomBytes(4).toString('hex')}`;
  const path = join(dir, own);
  for (let attempt = 1; ; attempt++) {
    try {
      await mkdir(dir, { recursive: true });
      await writeFile(path, '');
    } catch (error) {
      throw writeFailed(dir, error);
    }
    const rival = await findRival(dir, own);
    if (!rival) break;
    await rm(path);
    if (attempt === ATTEMPTS) throw new InputError(`${dir} is in use by ${rival}`);
    await sleep(randomInt(5, 60)); // two that start together both step back, and one returns first
  }
  const heartbeat = setInterval(() => utimes(path, new Date(), new Date()).catch(() => {}), HEARTBEAT_MS).unref();
  return async () => {
    clearInterval(heartbeat);
    await rm(path, { force: true });
  };
}

/** `holder` describes the claimant, if it is alive. */
async function* claimsIn(dir: string, own?: string): AsyncGenerator<{ path: string; holder?: string }> {
  for (const name of await readdir(dir)) {
    const [, host, pid, started] = LOCK_NAME.exec(name) ?? [];
    const path = join(dir, name);
    const stats = host && name !== own && (await ifPresent(stat(path)));
    if (!stats) continue;
    const age = Date.now() - stats.mtimeMs;
    const local = host === machine();
    const alive = local ? await isRunning(Number(pid), started, age) : age < LAPSE_MS;
    const who = local ? `process ${pid}` : 'a process on another machine or container';
    yield { path, holder: alive ? who : undefined };
  }
}

/** Describes a live claimant other than `own`, and clears away the claims of dead ones. */
async function findRival(dir: string, own: string): Promise<string | undefined> {
  for await (const { path, holder } of claimsIn(dir, own)) {
    if (holder) return `${holder}. Stop it, or use another folder. If it has already ended, delete ${path}.`;
    await rm(path, { force: true });
  }
  return undefined;
}

/** It only looks, and leaves the claims of dead processes where they are. A folder that it cannot read has none. */
export async function hasWriter(dir: string): Promise<boolean> {
  try {
    for await (const { holder } of claimsIn(dir)) if (holder) return true;
    return false;
  } catch {
    return false;
  }
}

/** Process ids are used again, so a live id is not enough: the start time must fit too. */
async function isRunning(pid: number, started: string, claimAge: number): Promise<boolean> {
  const state = await processState(pid);
  if (state) return !state.zombie && state.started === started;
  if (claimAge > uptime() * 1000) return false;
  try {
    return process.kill(pid, 0); // signal 0 only asks
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/** Known on Linux only. */
async function processState(pid: number): Promise<{ zombie: boolean; started: string } | undefined> {
  const line = await readFile(`/proc/${pid}/stat`, 'utf8').catch(() => undefined);
  const fields = line?.slice(line.lastIndexOf(')') + 2).split(' ');
  return fields && { zombie: fields[0] === 'Z', started: fields[19] };
}

function machine(): string {
  return createHash('sha256').update(hostname()).digest('hex').slice(0, 8);
}
