import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { ownSource } from '../core/config';
import { InputError } from '../core/errors';
import { descriptorOf } from '../envs/list';
import { BASE_FOLDER } from '../export/peft';
import { datasetFor } from '../platform/node/files';
import { configOf } from '../settings/plan';
import { OWN_PRESET } from '../settings/presets';
import { datasetSha256 } from '../settings/resume';
import { folderSource } from '../store/node/folder-source';
import { folderStore } from '../store/node/folder-store';
import { lockFolder } from '../store/node/lock-folder';
import type { Command } from './command';
import { COMMON_FLAGS, configFrom } from './flags';

export const importAdapter: Command = {
  usage: 'import --adapter DIR --out DIR',
  summary: 'Make a run whose step 0 is a PEFT adapter, for eval --run or train --resume.',
  flags: [...COMMON_FLAGS, 'adapter', 'out'],
  async run({ flags, output, platform }) {
    const { out } = flags;
    if (!flags.adapter) throw new InputError('Name the adapter’s folder with --adapter DIR.');
    if (!out) throw new InputError('Name a folder for the run with --out DIR.');
    if (!(await stat(flags.adapter).catch(() => undefined))?.isDirectory())
      throw new InputError(`${flags.adapter} is not a folder. Give the folder that holds adapter_config.json.`);
    const adapter = folderSource(flags.adapter);
    const { adapterPlan, startFrom } = await import('../export/import-adapter');
    const plan = await adapterPlan(adapter, flags.preset, flags.env === undefined ? undefined : OWN_PRESET);
    if (plan.settings.model === BASE_FOLDER) plan.settings.model = resolve(flags.adapter, BASE_FOLDER);
    if (!plan.settings.model && !flags.model)
      throw new InputError(`${flags.adapter} names no base model. Add --model.`);
    const wanted = await configFrom({ ...flags, preset: undefined }, configOf(plan));
    const isOwn = descriptorOf(wanted.env).origin === 'file';
    if (isOwn) ownSource(wanted.env); // an adapter may come without its code
    const dataset = await datasetFor(wanted);
    // It never comes with its rows, and a run cannot be given them later.
    if (isOwn) await (await import('../envs')).buildUnconnected(wanted, dataset, platform.serverAccess).tasks('train');
    const dataSha256 = datasetSha256(dataset);
    const { checkpoint, ...header } = await startFrom(adapter, wanted, platform, dataset);
    const { config } = header;
    const store = folderStore(out);
    const unlock = await lockFolder(out);
    try {
      if ((await store.steps()).length > 0) throw new InputError(`${out} already holds a run. Name another folder.`);
      // The header comes last: with it alone, `train --resume` would start from the bare base.
      await store.commit(checkpoint, [], []);
      await store.setHeader({ ...header, dataSha256 });
    } finally {
      await unlock();
    }
    output.print(
      { event: 'import', out, model: config.model, environment: config.env.name, ...config.lora },
      `Step 0 of ${out} is the adapter, on ${config.model} in the environment ${config.env.name}. ` +
        'Evaluate it with eval --run, or train on with train --resume.',
    );
  },
};
