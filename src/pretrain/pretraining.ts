/** Pretraining into a folder, which ends up holding a model as transformers saves one. */
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { RunConfig } from '../core/config';
import { InputError } from '../core/errors';
import type { Platform } from '../run/platform';
import { startBackend } from '../run/session';
import { replaceFile } from '../store/node/files';
import { folderStore } from '../store/node/folder-store';
import { lockFolder } from '../store/node/lock-folder';
import { type Pretraining, pretrain } from './pretrain';
import { recipeFor } from './recipes';

export interface PretrainingRequest extends Pick<Pretraining, 'signal' | 'report'> {
  preset: string;
  /** To the preset's recipe. */
  changes: Record<string, unknown>;
  machine: Pick<RunConfig, 'backend' | 'engine'>;
  out: string;
  resume: boolean;
  stopAfter?: number;
}

/** Holds the optimiser's state. A finished model does not need it. */
const CHECKPOINT_FOLDER = 'pretraining';

export async function pretrainInto(request: PretrainingRequest, platform: Platform): Promise<void> {
  const { out, machine, signal, report } = request;
  const { corpus, recipe } = recipeFor(request.preset, request.changes);
  const present = await readdir(out).catch((): string[] => []); // locking explains a bad path
  if (present.includes('config.json') && !present.includes(CHECKPOINT_FOLDER))
    throw new InputError(`${out} already holds a model, which would be overwritten. Name another folder.`);
  const folder = join(out, CHECKPOINT_FOLDER);
  const unlock = await lockFolder(folder);
  try {
    const store = folderStore(folder);
    if (!request.resume && (await store.steps()).length > 0)
      throw new InputError(`${out} already holds a model in training. Add --resume to go on, or name another folder.`);
    const backend = await startBackend(machine, platform);
    const stopAfter = request.stopAfter ?? recipe.updates;
    const job = { recipe, corpus, store, engine: machine.engine, stopAfter, signal, report };
    const files = await pretrain(job, backend).finally(() => backend.dispose());
    for (const [name, content] of Object.entries(files)) await replaceFile(join(out, name), content);
  } finally {
    await unlock();
  }
}
