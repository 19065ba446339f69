/** All that the page asks for beside training. It has a worker of its own, which answers while the trainer is busy. */
import { expose, transfer } from 'comlink';
import { type DataFile, takesData } from '../../core/dataset';
import { InputError, messageOf } from '../../core/errors';
import type { EpisodesEvent } from '../../core/events';
import type { RunStore } from '../../core/run-store';
import { listSettings, resolveConfig, type SettingInfo, settingAt } from '../../core/settings';
import { readDataset } from '../../data';
import { openRunDatabase, type RunSummary } from '../../store/browser/run-database';
import { DEFAULT_PRESET, PRESETS } from '../presets';
import { datasetSha256 } from '../resume';
import { configOf, type Draft, modelName, readDataFiles } from './draft';
import { memoryRuns } from './memory-runs';
import { type EpisodesKey, type RunView, viewOf } from './run-view';

export type { RunSummary };

export interface About {
  /** For each preset, every setting, with the preset's value as its default. */
  presets: Record<string, SettingInfo[]>;
  defaultPreset: string;
  /** Why runs are kept only in memory, if they are. */
  storageProblem?: string;
}

export interface DataCounts {
  questions: number;
  unanswerable: number;
  passages: number;
}

/** What a trainer needs of a run. */
export interface HeldRun {
  store: RunStore;
  inputs(): Promise<DataFile[]>;
}

export class Library {
  private storageProblem?: string;
  private readonly runs = openRunDatabase().catch((error) => {
    this.storageProblem = messageOf(error);
    return memoryRuns();
  });

  async about(): Promise<About> {
    await this.runs;
    const settings = listSettings();
    const presets = Object.entries(PRESETS).map(([name, preset]) => {
      const config = resolveConfig([preset]);
      return [name, settings.map((setting) => ({ ...setting, default: settingAt(config, setting.path) }))];
    });
    return { presets: Object.fromEntries(presets), defaultPreset: DEFAULT_PRESET, storageProblem: this.storageProblem };
  }

  async count(files: File[]): Promise<DataCounts> {
    const { questions, passages } = readDataset(await readDataFiles(files));
    const unanswerable = questions.filter(({ answers }) => answers.length === 0).length;
    return { questions: questions.length, unanswerable, passages: passages.length };
  }

  async list(): Promise<RunSummary[]> {
    return (await this.runs).list();
  }

  /** Saves the run with its data before any download begins, so that a reload can go on from the very start. */
  async create(draft: Draft): Promise<string> {
    const config = configOf(draft);
    const inputs = takesData(config) ? await readDataFiles(draft.data) : [];
    const dataSha256 = datasetSha256(readDataset(inputs));
    const model = await modelName(draft);
    return (await this.runs).create(inputs, { config: { ...config, model }, dataSha256 });
  }

  async view(id: string): Promise<RunView> {
    const store = (await this.runs).store(id);
    const header = await store.header();
    if (!header) throw new InputError('This run was saved without its settings. Delete it, and start a new run.');
    return viewOf(id, header.config, await store.events());
  }

  async episodes(id: string, { step, split }: EpisodesKey): Promise<EpisodesEvent | undefined> {
    const events = await (await this.runs).store(id).events();
    return events
      .filter((event) => event.event === 'episodes')
      .find((event) => event.step === step && event.split === split);
  }

  async delete(id: string): Promise<void> {
    await (await this.runs).delete(id);
  }

  /** For a run in memory, a port on which it is served as a `HeldRun`. A trainer opens a stored run by itself. */
  async lend(id: string): Promise<MessagePort | undefined> {
    const runs = await this.runs;
    if (this.storageProblem === undefined) return undefined;
    const { port1, port2 } = new MessageChannel();
    expose({ store: runs.store(id), inputs: () => runs.inputs(id) } satisfies HeldRun, port1);
    return transfer(port2, [port2]);
  }
}
