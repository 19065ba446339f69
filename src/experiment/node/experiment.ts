/** Takes an experiment's runs to their ends, a few at once, and keeps its results up to date. */
import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import type { RunConfig } from '../../core/config';
import { InputError, messageOf } from '../../core/errors';
import type { RunEvent } from '../../core/events';
import type { ModelSource } from '../../core/model-source';
import type { Design } from '../design';
import { RESULTS_FORMAT, RESULTS_VERSION, type RunResult } from '../results';
import { checkUnchanged, lockExperiment, readRun, writeResults } from './experiment-folder';
import { type PlannedRun, presetOf } from './experiment-plan';
import { trainInProcess } from './train-process';

export interface RunStatusEvent {
  event: 'run';
  status: 'skipped' | 'started' | 'finished' | 'failed';
  error?: string;
}

export type ExperimentEvent = (RunEvent | RunStatusEvent) & { variant: string; seed: number };

export interface ExperimentJob {
  design: Design;
  runs: readonly PlannedRun[];
  out: string;
  jobs: number;
  cores: number;
  /** The path of the command line's built entry. */
  program: string;
  signal: AbortSignal;
  emit(event: ExperimentEvent): void;
}

/** Runs side by side share the cores, unless their settings say otherwise. */
function withShareOfCores(config: RunConfig, { jobs, cores }: ExperimentJob): RunConfig {
  const share = Math.max(1, Math.min(8, Math.floor(cores / jobs)));
  return { ...config, engine: { ...config.engine, threads: config.engine.threads ?? share } };
}

/** Returns what made each failed run fail. Nothing is run or written unless every stored run can go on. */
export async function runExperiment(job: ExperimentJob): Promise<unknown[]> {
  const { design, runs, out, program, emit } = job;
  const results = new Map<PlannedRun, RunResult>();
  const failures: unknown[] = [];
  const active = new Map<PlannedRun, Promise<PlannedRun>>();
  const leaving = new AbortController();
  const signal = AbortSignal.any([job.signal, leaving.signal]);
  setMaxListeners(0, signal);

  const isFinished = (run: PlannedRun): boolean => results.get(run)?.status === 'finished';
  const tell = ({ variant, seed }: PlannedRun, event: RunEvent | RunStatusEvent): void =>
    emit({ ...event, variant, seed });
  function save(): Promise<void> {
    const { title, seeds, threshold, comparisons } = design;
    const about = { format: RESULTS_FORMAT, version: RESULTS_VERSION, title, seeds, threshold, comparisons } as const;
    return writeResults(out, { ...about, runs: [...results.values()] });
  }

  async function complete(run: PlannedRun): Promise<PlannedRun> {
    try {
      if (run.teacher && !isFinished(run.teacher))
        throw new InputError(`Its teacher ${JSON.stringify(run.teacher.variant)} did not finish.`);
      tell(run, { event: 'run', status: 'started' });
      const config = withShareOfCores(run.config, job);
      await trainInProcess({
        program,
        folder: join(out, run.folder),
        preset: presetOf(design, run.variant),
        config,
        signal,
        emit: (each) => tell(run, each),
      });
      results.set(run, await readRun(out, run));
      if (!isFinished(run)) throw new Error('Its process ended before the run did.');
      tell(run, { event: 'run', status: 'finished' });
    } catch (cause) {
      const soFar = await readRun(out, run).catch(() => results.get(run) as RunResult);
      results.set(run, soFar);
      if (signal.aborted) return run;
      const failure = { status: 'failed', error: messageOf(cause) } as const;
      failures.push(cause);
      results.set(run, { ...soFar, ...failure });
      tell(run, { event: 'run', ...failure });
    }
    return run;
  }

  const unlock = await lockExperiment(out);
  try {
    const models = new Map<string, ModelSource>();
    for (const run of runs) {
      await checkUnchanged(out, run, models);
      results.set(run, await readRun(out, run));
    }
    for (const run of runs.filter(isFinished)) tell(run, { event: 'run', status: 'skipped' });
    await save();
    const waiting = new Set(runs.filter((run) => !isFinished(run)));
    for (;;) {
      for (const run of waiting) {
        if (signal.aborted || active.size >= job.jobs) break;
        if (run.teacher && (waiting.has(run.teacher) || active.has(run.teacher))) continue;
        waiting.delete(run);
        active.set(run, complete(run));
      }
      if (active.size === 0) break;
      active.delete(await Promise.race(active.values()));
      await save();
    }
    signal.throwIfAborted();
    return failures;
  } finally {
    leaving.abort();
    await Promise.all(active.values());
    await unlock();
  }
}
