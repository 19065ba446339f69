/** Does one export or import for the page. */

import { wrap } from 'comlink';
import type { RunConfig } from '../../core/config';
import { InputError } from '../../core/errors';
import type { RunEvent } from '../../core/events';
import type { RunStore } from '../../core/run-store';
import { readDataset } from '../../data';
import type { ChatCounts } from '../../export/chat-counts';
import { exportChats } from '../../export/export-chats';
import { exportModel, type RunReader } from '../../export/export-model';
import { exportTrl } from '../../export/export-trl';
import { adapterPlan, startFrom } from '../../export/import-adapter';
import { BASE_FOLDER } from '../../export/peft';
import { exposeToPage } from '../../platform/browser/connection';
import { browserPlatform } from '../../platform/browser/platform';
import type { Plan } from '../../settings/plan';
import { memoryStore } from '../../store/memory-store';
import { packRun } from '../../store/run-file';
import { runInputsOf } from './draft';
import type { HeldRun } from './manager';
import { pickedAdapter } from './picked-adapter';
import { zipped } from './zip-sink';

export type ExportFormat = 'peft' | 'merged' | 'chat' | 'trl';

export interface Importing {
  files: File[];
  /** Unset, the job that the adapter came from. */
  preset?: string;
  /** A hub id or a bundled model. */
  model: string;
  /** The files of the base model's folder, in place of `model`. */
  folder?: File[];
  data: File[];
  name: string;
}

const platform = browserPlatform(() => {});

/** A generator cannot cross a port, so the transcripts are fetched a step at a time. */
function readerOf(store: RunStore): RunReader {
  return {
    header: () => store.header(),
    steps: () => store.steps(),
    checkpoint: (step) => store.checkpoint(step),
    outline: () => store.outline(),
    async *replay(): AsyncGenerator<RunEvent> {
      for (const event of await store.outline())
        yield (event.event === 'episodes' && (await store.episodes(event.step, event.split))) || event;
    },
  };
}

const api = {
  /** `lent` serves the run. Chats are those of every training step. */
  async pack(
    config: RunConfig,
    lent: MessagePort,
    format: ExportFormat,
    step: number,
  ): Promise<{ zip: Blob; chats?: ChatCounts }> {
    const run = wrap(lent) as unknown as HeldRun;
    let chats: ChatCounts | undefined;
    const zip = await zipped(async (sink) => {
      const exporting = { config, store: readerOf(run), platform, sink };
      if (format === 'chat') chats = await exportChats(exporting, readDataset(await run.inputs()), 'train');
      else if (format === 'trl') await exportTrl(exporting, readDataset(await run.inputs()), step);
      else await exportModel(exporting, format, step);
    });
    return { zip, chats };
  },

  /** Fetches nothing, so that the user sees the base model before it is asked for. */
  async plan(files: File[]): Promise<Plan> {
    const { preset, settings } = await adapterPlan(await pickedAdapter(files));
    return { preset, settings: { ...settings, model: settings.model === BASE_FOLDER ? '' : settings.model } };
  },

  /** A run file, which the manager then saves whole or not at all. */
  async runFile({ files, preset, model, folder, data, name }: Importing): Promise<File> {
    const adapter = await pickedAdapter(files);
    const plan = await adapterPlan(adapter, preset);
    if (!folder && !model) throw new InputError('No base model was given. Type its name, or pick its folder.');
    const revision = !folder && model === plan.settings.model ? plan.settings.revision : '';
    const settings = { ...plan.settings, model, revision };
    const { config: wanted, inputs, dataSha256 } = await runInputsOf({ ...plan, settings, folder, data });
    const { config, modelHashes, checkpoint } = await startFrom(adapter, wanted, platform);
    const store = memoryStore();
    await store.setHeader({ config, dataSha256, modelHashes });
    await store.commit(checkpoint, [], []);
    return new File([await packRun({ name, inputs, store })], 'The imported run');
  },
};

export type ExchangeApi = typeof api;
exposeToPage(api);
