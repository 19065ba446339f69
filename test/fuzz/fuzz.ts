/** Checks a module's properties in a process of its own, and names the case if that process dies. */
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export interface Job {
  /** Its default export holds the properties, by their names. */
  module: string;
  seed: number;
  /** Processor time in all, and for one case. */
  seconds: number;
  hangSeconds: number;
}

interface Case {
  property: string;
  input: string;
}

export interface Progress {
  cases: Record<string, number>;
  seconds: number;
  faults: (Case & { cause: string })[];
  running?: Case;
}

const HEAP_MIB = 1536;
const pathOf = (file: string): string => fileURLToPath(new URL(file, import.meta.url));

export function fuzz(job: Job): Progress {
  const folder = mkdtempSync(join(tmpdir(), 'rehearse-fuzz-'));
  try {
    const notes = join(folder, 'notes');
    writeFileSync(notes, '');
    const args = [pathOf('../../scripts/run-typescript.js'), pathOf('runner.ts'), JSON.stringify({ ...job, notes })];
    const { stderr, status, signal } = spawnSync(process.execPath, [`--max-old-space-size=${HEAP_MIB}`, ...args], {
      encoding: 'utf8',
      stdio: ['ignore', 'ignore', 'pipe'],
      maxBuffer: 2 ** 26,
    });
    const [line] = readFileSync(notes, 'utf8').split('\n');
    if (line === '') throw new Error(`${job.module} ran no case.\n${stderr}`);
    const { running, ...progress }: Progress = JSON.parse(line);
    if (running) progress.faults.push({ ...running, cause: `${stderr}The process ended with ${signal ?? status}.` });
    return progress;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
