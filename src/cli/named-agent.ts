/** The agent that `chat` and `api` put to work: a run's, or else the untrained model in a job. */
import type { ModelRequest } from '../agent/model';
import type { RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import { InputError } from '../core/errors';
import type { RunHeader } from '../core/run-store';
import { datasetFor } from '../platform/node/files';
import { openRun } from './command';
import { configFrom, type Flags, stepChoice } from './flags';

export interface NamedAgent extends Pick<ModelRequest, 'run'> {
  config: RunConfig;
  header?: RunHeader;
  readData(): Promise<Dataset>;
}

export async function agentIn(flags: Flags): Promise<NamedAgent> {
  if (flags.step !== undefined && flags.run === undefined) throw new InputError('--step needs a run. Add --run DIR.');
  const step = stepChoice('step', flags.step);
  const saved = flags.run === undefined ? undefined : await openRun(flags.run);
  // The run may come from a machine with another backend.
  const config = await configFrom(flags, saved && { ...saved.config, backend: 'auto' });
  return {
    config,
    run: saved && { store: saved.store, step },
    header: await saved?.store.header(),
    readData: () => datasetFor(config, saved?.store),
  };
}
