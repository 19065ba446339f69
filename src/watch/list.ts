/** The runs in a folder and below it, each with its state and scores. */
import { existsSync } from 'node:fs';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { countsOf } from '../core/counts';
import type { Split } from '../core/environment';
import { messageOf } from '../core/errors';
import type { EvalEvent } from '../core/events';
import { isJsonObject, parseJson } from '../core/json';
import { damaged } from '../store/errors';
import { LOCK_NAME } from '../store/node/run-folder';
import { CHECKPOINTS, checkpointName, EVENTS, RECORD } from '../store/run-layout';
import { bestStepIn } from '../train/held-out';
import { RunReader } from './run-reader';
import { type RunStatus, readStatus } from './status';

/** `.lock` is an experiment's own lock. */
const SKIPPED = ['.git', '.lock', 'node_modules'];

export type Score = Pick<EvalEvent, 'step' | 'success' | 'interval' | 'tasks'> & { faults: number };

/** `first` is the score at step 0, and `last` the latest after that. */
export interface Scores {
  first?: Score;
  last?: Score;
  best?: Score;
}

export interface ListedRun extends Omit<RunStatus, 'state'> {
  folder: string;
  state: RunStatus['state'] | 'unreadable';
  error?: string;
  steps?: number;
  model?: string;
  environment?: string;
  method?: string;
  seed?: number;
  dev?: Scores;
  test?: Scores;
}

function scoreOf(event: EvalEvent | undefined): Score | undefined {
  if (!event) return undefined;
  const { step, success, interval, tasks } = event;
  return { step, success, interval, tasks, faults: countsOf(event).leftOut };
}

async function describe(folder: string): Promise<ListedRun> {
  const reader = new RunReader(folder);
  const { header, status } = await readStatus(reader);
  const checkpoints = reader.record?.checkpoints ?? [];
  const last = checkpoints.at(-1);
  if (last && status.state !== 'running' && !existsSync(join(folder, CHECKPOINTS, checkpointName(last))))
    throw damaged(folder, `the checkpoint of step ${last.step} is missing`);
  if (!header) return { folder, ...status };
  const scores = (split: Split, bestStep?: number): Scores => {
    const evals = reader.events.filter((event) => event.event === 'eval').filter((event) => event.split === split);
    return {
      first: scoreOf(evals.find(({ step }) => step === 0)),
      last: scoreOf(evals.findLast(({ step }) => step > 0)),
      best: scoreOf(evals.find(({ step }) => step === bestStep)),
    };
  };
  const { steps, model, env, method, seed } = header.config;
  const about = { steps, model, environment: env.name, method, seed };
  const kept = checkpoints.map(({ step }) => step);
  return { folder, ...status, ...about, dev: scores('dev', bestStepIn(reader.events, kept)), test: scores('test') };
}

/** Other programs write a `run.json` too, and a damaged run may have lost its own. */
async function looksLikeRun(folder: string, names: readonly string[]): Promise<boolean> {
  if (names.includes(EVENTS) && names.includes(CHECKPOINTS)) return true;
  if (!names.includes(RECORD)) return names.some((name) => LOCK_NAME.test(name));
  const stored = parseJson(new TextDecoder().decode(await readFile(join(folder, RECORD))));
  return stored === undefined || (isJsonObject(stored) && String(stored.format).startsWith('rehearse'));
}

const byName = new Intl.Collator('en', { numeric: true }).compare;

/** In order of name. Links are followed, and no folder is listed twice. What cannot be read is listed with the cause. */
export async function* runsIn(folder: string, seen = new Set<string>()): AsyncGenerator<ListedRun> {
  let inner: string[] = [];
  try {
    const real = await realpath(folder);
    if (seen.has(real)) return;
    seen.add(real);
    const entries = await readdir(folder, { withFileTypes: true });
    inner = entries.filter((entry) => !entry.isFile()).map(({ name }) => join(folder, name));
    const names = entries.map(({ name }) => name);
    if (await looksLikeRun(folder, names)) yield await describe(folder);
  } catch (error) {
    yield { folder, state: 'unreadable', error: messageOf(error) };
  }
  for (const path of inner.sort(byName)) {
    const stats = await stat(path).catch(() => undefined);
    if (stats?.isDirectory() && !SKIPPED.includes(basename(path))) yield* runsIn(path, seen);
  }
}
