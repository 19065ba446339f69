/** The one way to start or resume a run. The command line, the page and the library all call it. */
import type { RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import { InputError } from '../core/errors';
import type { RunStore } from '../core/run-store';
import { checkCombination, isNewRun } from '../settings/combinations';
import { checkHasSolutions, checkKeepsSkills } from './file-needs';
import type { Job } from './session';

/** How a platform keeps runs and reads data. `Data` is a path under Node, and a `File` in a browser. */
export interface RunHome<Data> {
  /** `undefined` if there is no such run to go on with. */
  find(run: string): Promise<RunStore | undefined>;
  /** Returns the release. */
  lock(run: string): Promise<() => Promise<void>>;
  /** Reads `data` or, without any, what the saved `run` was trained on. `create` then saves a new run on it. */
  read(
    config: RunConfig,
    data?: Data[],
    run?: string,
  ): Promise<{ config: RunConfig; dataset: Dataset; create(run: string): Promise<RunStore> }>;
}

export interface StartRequest<Data> {
  run: string;
  resume?: boolean;
  data?: Data[];
  /** The settings to train with, given those of the run that is resumed, if any. */
  configure(stored?: RunConfig): RunConfig | Promise<RunConfig>;
  /** What to say if the run has checkpoints and is not to be resumed. */
  refusal: string;
}

/** Settings and data are checked before the lock is taken, so that bad input leaves nothing behind. */
export async function startRun<Data>(
  home: RunHome<Data>,
  { run, resume, data, configure, refusal }: StartRequest<Data>,
  context: Omit<Job, 'config' | 'dataset'>,
): Promise<RunStore> {
  async function findToTrain(): Promise<RunStore | undefined> {
    const found = await home.find(run);
    if (found && !resume && (await found.steps()).length > 0) throw new InputError(refusal);
    return found;
  }
  const before = await findToTrain();
  const stored = resume ? await before?.header() : undefined;
  const wanted = await configure(stored?.config);
  checkCombination(wanted, { mustLearn: await isNewRun(before) });
  const { config, dataset, create } = await home.read(wanted, data, stored && run);
  await checkKeepsSkills(config, context.platform);
  if (!(await before?.steps())?.length) await checkHasSolutions(config, context.platform);
  const { runTraining } = await import('./jobs'); // tfjs takes a while to load
  const unlock = await home.lock(run);
  try {
    // Another process may have begun the run since the first look.
    const store = (await findToTrain()) ?? (await create(run));
    await runTraining({ ...context, config, dataset }, store);
    return store;
  } finally {
    await unlock();
  }
}
