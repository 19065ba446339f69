/** Takes an experiment's runs to their ends, a few at once, and keeps its results up to date. */
import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import type { RunConfig } from '../../core/config';
import { InputError, messageOf } from '../../core/errors';
import type { RunEvent } from '../../core/events';
import type { ModelSource } from '../../core/model-source';
import type { Design } from '../design';
import { bestOf } from '../ranking';
import { RESULTS_FORMAT, RESULTS_VERSION, type Results, type RunResult } from '../results';
import { checkUnchanged, lockExperiment, readRun, writeResults } from './experiment-folder';
import type { PlannedRun } from './experiment-plan';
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
  /** The user gave `--trust`, which each run's process needs too. */
  trust?: boolean;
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

/** `failures` has what made each failed run fail. Nothing is run or written unless every stored run can go on. */
export async function runExperiment(job: ExperimentJob): Promise<{ results: Results; failures: unknown[] }> {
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
  /** The name of each variant's best combination, where its grid has ended. */
  function chosen(): Map<string, string | undefined> {
    const soFar = { runs: [...results.values()] };
    return new Map(design.grids.map((grid) => [grid.variant, bestOf(soFar, grid)?.name]));
  }
  function wanted(): PlannedRun[] {
    const best = [...chosen().values()];
    return runs.filter((run) => !run.onlyIfBest || best.includes(run.variant));
  }
  function current(): Results {
    const { title, seeds, threshold, grids } = design;
    const best = chosen();
    const named = (variant: string): string => best.get(variant) ?? variant;
    const comparisons = design.comparisons.map((each) => ({ ...each, variants: each.variants.map(named) }));
    const claims = design.claims?.map((each) => ({ ...each, higher: named(each.higher), lower: named(each.lower) }));
    const about = { format: RESULTS_FORMAT, version: RESULTS_VERSION, title, seeds, threshold, comparisons } as const;
    return {
      ...about,
      ...(claims && { claims }),
      ...(grids.length > 0 && { grids }),
      runs: wanted().map((run) => results.get(run) as RunResult),
    };
  }
  const save = (): Promise<void> => writeResults(out, current());

  async function complete(run: PlannedRun): Promise<PlannedRun> {
    try {
      if (run.teacher && !isFinished(run.teacher))
        throw new InputError(`Its teacher ${JSON.stringify(run.teacher.variant)} did not finish.`);
      tell(run, { event: 'run', status: 'started' });
      const config = withShareOfCores(run.config, job);
      await trainInProcess({
        program,
        folder: join(out, run.folder),
        preset: run.preset,
        config,
        trust: job.trust,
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
    for (const run of wanted().filter(isFinished)) tell(run, { event: 'run', status: 'skipped' });
    await save();
    const waiting = new Set(runs.filter((run) => !isFinished(run)));
    for (;;) {
      for (const run of wanted().filter((each) => waiting.has(each))) {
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
    return { results: current(), failures };
  } finally {
    leaving.abort();
    await Promise.all(active.values());
    await unlock();
  }
}
