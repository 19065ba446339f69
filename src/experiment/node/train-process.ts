/** `rehearse train` in a process of its own, since tfjs has one backend for a whole process. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import type { RunConfig } from '../../core/config';
import { InputError } from '../../core/errors';
import type { RunEvent } from '../../core/events';
import { isJsonObject, parseJson } from '../../core/json';
import { folderStore } from '../../store/node/folder-store';

const BAD_INPUT = 2;
const KEPT_ERROR_CHARACTERS = 8000;

export interface TrainProcess {
  /** The path of the command line's built entry. */
  program: string;
  folder: string;
  /** What `config` was built on, unless its environment has no preset. */
  preset?: string;
  config: RunConfig;
  trust?: boolean;
  signal: AbortSignal;
  emit(event: RunEvent): void;
}

/** Starts or resumes the run, and settles only once the process has ended. A failure has the process's own words. */
export async function trainInProcess({
  program,
  folder,
  preset,
  config,
  trust,
  signal,
  emit,
}: TrainProcess): Promise<void> {
  const settings = `${resolve(folder)}.settings.json`;
  await mkdir(dirname(settings), { recursive: true });
  await writeFile(settings, JSON.stringify(config));
  try {
    // A start that failed left its settings behind, and resuming would bring back those that are now unset.
    const base = (await folderStore(folder).steps()).length > 0 ? ['--resume'] : preset ? ['--preset', preset] : [];
    signal.throwIfAborted();
    const args = [program, 'train', ...base, '--json', '--config', settings, '--out', resolve(folder)];
    if (trust) args.push('--trust');
    const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'pipe'] });
    const stop = (): boolean => child.kill('SIGTERM');
    signal.addEventListener('abort', stop);
    process.once('exit', stop);
    let complaint = '';
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      complaint = (complaint + text).slice(-KEPT_ERROR_CHARACTERS);
    });
    createInterface({ input: child.stdout }).on('line', (line) => {
      const event = parseJson(line);
      if (isJsonObject(event)) emit(event as unknown as RunEvent);
    });
    const [code, killedBy] = await once(child, 'close').finally(() => {
      signal.removeEventListener('abort', stop);
      process.off('exit', stop);
    });
    if (code === 0) return;
    if (code === BAD_INPUT) throw new InputError(complaint.trim());
    const ending = killedBy ? `was ended by ${killedBy}` : `exited with code ${code}`;
    throw new Error(`Its process ${ending}. ${complaint}`.trim());
  } finally {
    await rm(settings, { force: true });
  }
}
