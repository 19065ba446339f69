/** Does one export or import for the page. */

import { wrap } from 'comlink';
import type { RunConfig } from '../../core/config';
import type { Dataset } from '../../core/dataset';
import { InputError } from '../../core/errors';
import type { RunEvent } from '../../core/events';
import type { RunStore } from '../../core/run-store';
import { buildUnconnected } from '../../envs';
import { descriptorOf } from '../../envs/list';
import { refuseImports } from '../../envs/own/bundle/imports';
import type { ChatCounts } from '../../export/chat-counts';
import { exportChats } from '../../export/export-chats';
import { exportModel, type RunReader } from '../../export/export-model';
import { exportTrl } from '../../export/export-trl';
import type { Precision } from '../../export/gguf/precision';
import { adapterPlan, startFrom } from '../../export/import-adapter';
import { BASE_FOLDER } from '../../export/peft';
import { exposeToPage } from '../../platform/browser/connection';
import { browserPlatform } from '../../platform/browser/platform';
import { readSourceFile } from '../../platform/browser/source-file';
import type { Platform } from '../../run/platform';
import { configOf, type Plan } from '../../settings/plan';
import { memoryStore } from '../../store/memory-store';
import { packRun } from '../../store/run-file';
import { runInputsOf } from './draft';
import { heldDataset } from './held-dataset';
import type { HeldRun } from './manager';
import { pickedAdapter } from './picked-adapter';
import { zipped } from './zip-sink';

export type ExportFormat = 'peft' | 'merged' | 'gguf' | 'chat' | 'trl';

export interface AdapterFacts {
  plan: Plan;
  /** Whether the base model came with it. */
  holdsBase: boolean;
}

export interface Importing {
  files: File[];
  /** Unset, the job that the adapter came from. */
  preset?: string;
  /** A hub id or a bundled model. Blank, the base that came with the adapter. */
  model: string;
  /** The files of the base model's folder, in place of `model`. */
  folder?: File[];
  /** In place of the one that came with the adapter. */
  environment?: File;
  data: File[];
  /** Those that the user changed. */
  settings: Plan['settings'];
  name: string;
}

const platformWith = (hubToken?: string): Platform => browserPlatform(() => {}, hubToken);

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

const PICK_BUNDLE = 'Choose its folder in the job’s editor, download the bundle, and pick that here.';

const api = {
  /** `lent` serves the run. Chats are those of every training step. */
  async pack(
    config: RunConfig,
    lent: MessagePort,
    format: ExportFormat,
    step: number,
    hubToken?: string,
    precision?: Precision,
  ): Promise<{ zip: Blob; chats?: ChatCounts }> {
    const run = wrap(lent) as unknown as HeldRun;
    let chats: ChatCounts | undefined;
    const zip = await zipped(async (sink) => {
      const readData = async (): Promise<Dataset> => heldDataset(await run.inputs(), run);
      const exporting = { config, store: readerOf(run), platform: platformWith(hubToken), sink, readData };
      if (format === 'chat') chats = await exportChats(exporting, await readData(), 'train');
      else if (format === 'trl') await exportTrl(exporting, await readData(), step);
      else await exportModel(exporting, format, step, precision);
    });
    return { zip, chats };
  },

  /** Fetches nothing, so that the user sees the base model before it is asked for. */
  async read(files: File[]): Promise<AdapterFacts> {
    const adapter = await pickedAdapter(files);
    const plan = await adapterPlan(adapter);
    if (plan.settings.model === BASE_FOLDER) plan.settings.model = '';
    return { plan, holdsBase: adapter.base !== undefined };
  },

  /** A run file, which the manager then saves whole or not at all. */
  async runFile(importing: Importing, hubToken?: string): Promise<File> {
    const { files, preset, model, environment, data, name } = importing;
    const adapter = await pickedAdapter(files);
    const plan = await adapterPlan(adapter, preset);
    const folder = importing.folder ?? (model ? undefined : await adapter.base?.());
    if (!folder && !model) throw new InputError('No base model was given. Type its name, or pick its folder.');
    const revision = !folder && model === plan.settings.model ? plan.settings.revision : '';
    // A blank field shows the adapter's value, and so keeps it.
    const changed = Object.entries(importing.settings).filter(([, text]) => text.trim() !== '');
    const settings = { ...plan.settings, revision, ...Object.fromEntries(changed), model };
    const source = environment ? await readSourceFile(environment) : plan.source;
    if (environment && source) await refuseImports({ file: environment.name, text: source }, PICK_BUNDLE);
    const draft = { ...plan, settings, source, folder, data };
    const isOwn = descriptorOf(configOf(draft).env).origin === 'file';
    if (source === undefined && isOwn) throw new InputError('No environment was given. Pick its file.');
    const { config: wanted, inputs, dataSha256 } = await runInputsOf(draft);
    const dataset = await heldDataset(inputs);
    // A run cannot be given rows later, so an environment that needs them must have them now.
    if (isOwn) await buildUnconnected(wanted, dataset).tasks('train');
    const { checkpoint, ...header } = await startFrom(adapter, wanted, platformWith(hubToken), dataset);
    const store = memoryStore();
    await store.setHeader({ ...header, dataSha256 });
    await store.commit(checkpoint, [], []);
    return new File([await packRun({ name, inputs, store })], 'The imported run');
  },
};

export type ExchangeApi = typeof api;
exposeToPage(api);
