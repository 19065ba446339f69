/** Where a run in a folder stands, as far as its files tell. */
import type { Split } from '../core/environment';
import type { RunHeader } from '../core/run-store';
import { hasWriter } from '../store/node/lock-folder';
import { headerOf } from '../store/run-record';
import { isFinished, pendingSplits } from '../train/schedule';
import { secondsLeft } from '../train/time-left';
import type { RunReader } from './run-reader';

export interface RunStatus {
  /** `empty` is a folder in which no run has begun, and `starting` lasts until the checkpoint of step 0. */
  state: 'empty' | 'starting' | 'running' | 'stopped' | 'finished';
  /** Of the last checkpoint. */
  step?: number;
  /** The split that a running run is evaluating, if it is not making a step. */
  evaluating?: Split;
  /** For a stopped run, how long a resume would take. */
  secondsLeft?: number;
}

/** Brings `reader` up to date first. */
export async function readStatus(reader: RunReader): Promise<{ header?: RunHeader; status: RunStatus }> {
  // In this order, a run that ends meanwhile is never taken for one that was stopped.
  const alive = await hasWriter(reader.dir);
  await reader.update();
  const { record, events, dir } = reader;
  const header = record && headerOf(record, dir);
  const step = record?.checkpoints.at(-1)?.step;
  if (!header || step === undefined)
    return { header, status: { state: alive ? 'starting' : record ? 'stopped' : 'empty', step } };
  const { config, evalTaskSeconds } = header;
  if (!alive && isFinished(config, step, events)) return { header, status: { state: 'finished', step } };
  const status: RunStatus = {
    state: alive ? 'running' : 'stopped',
    step,
    evaluating: alive ? pendingSplits(config, step, events)[0] : undefined,
    secondsLeft: secondsLeft({ config, events, evalTaskSeconds }),
  };
  return { header, status };
}
