/** All that the page asks for beside training. It has a worker of its own, which answers while the trainer is busy. */
import { expose, transfer } from 'comlink';
import type { Bytes } from '../../core/bytes';
import type { AsTasks, DataFile } from '../../core/dataset';
import { InputError, messageOf } from '../../core/errors';
import type { EpisodesEvent, Transcript } from '../../core/events';
import type { RunHeader, RunStore } from '../../core/run-store';
import { metricsCsv } from '../../experiment/metrics-csv';
import type { DataCounts } from '../../platform/browser/own-data';
import { branchHeader } from '../../run/branch';
import { contentsOf } from '../../settings/fingerprints';
import {
  asksFor,
  configOf,
  type Plan,
  type Problems,
  planOf,
  problemsOf,
  settingsOf,
  withSettings,
} from '../../settings/plan';
import { PRESETS } from '../../settings/presets';
import { listSettings, type SettingInfo } from '../../settings/resolve';
import { hasImported, importFolderFor } from '../../store/browser/imported-models';
import { openRunDatabase, type RunDatabase, type RunSummary } from '../../store/browser/run-database';
import { copyRun } from '../../store/copy-run';
import type { PortableRun } from '../../store/run-file';
import type { Draft, RunInputs } from './draft';
import { runInputsOf } from './draft';
import { memoryRuns } from './memory-runs';
import { type EpisodesKey, type RunView, viewOf } from './run-view';

export type { DataCounts, RunSummary };

export interface About {
  settings: SettingInfo[];
  /** For each preset, every setting's value. */
  presets: Record<string, Plan['settings']>;
  /** Why runs are kept only in memory, if they are. */
  storageProblem?: string;
}

/** A step at a glance. */
export interface StepSummary {
  step: number;
  /** By group and episode. */
  passed: boolean[][];
  /** Its first episode. */
  episode?: Transcript;
}

/** What a trainer or a stage needs of a run. It is flat because a promise can hold a Comlink proxy, but not a part of one. */
export interface HeldRun extends RunStore {
  inputs(): Promise<DataFile[]>;
}

/** The zip library is large, and the first screen does not need it. */
const runFiles = (): Promise<typeof import('../../store/run-file')> => import('../../store/run-file');

export class RunManager {
  private storageProblem?: string;
  private readonly runs: Promise<RunDatabase | ReturnType<typeof memoryRuns>> = openRunDatabase().catch((error) => {
    this.storageProblem = messageOf(error);
    return memoryRuns();
  });

  async about(): Promise<About> {
    await this.runs;
    const presets = Object.keys(PRESETS).map((preset) => [preset, settingsOf(configOf({ preset, settings: {} }))]);
    return { settings: listSettings(), presets: Object.fromEntries(presets), storageProblem: this.storageProblem };
  }

  problems(plan: Plan): Problems {
    return problemsOf(plan);
  }

  asksFor(wanted: Plan, plan: Plan): boolean {
    return asksFor(wanted, plan);
  }

  /** `columns` is the setting of that name. */
  async count(files: File[], columns?: string, asTasks?: AsTasks): Promise<DataCounts> {
    return (await import('../../platform/browser/own-data')).countData(files, columns, asTasks);
  }

  async list(): Promise<RunSummary[]> {
    return (await this.runs).list();
  }

  /** Saves the run with its data before any download begins, so that a reload can go on from the very start. */
  async create(draft: Draft): Promise<string> {
    const { config, inputs, dataSha256 } = await runInputsOf(draft);
    return (await this.runs).create(inputs, { config, dataSha256 }, draft.name);
  }

  /** Of a saved run, by its id, or of one that is not yet made. */
  async runInputs(of: string | Draft): Promise<RunInputs> {
    if (typeof of !== 'string') return runInputsOf(of);
    return { ...(await this.header(of)), inputs: await (await this.runs).inputs(of) };
  }

  async dataFiles(id: string): Promise<File[]> {
    return (await (await this.runs).inputs(id)).map(({ name, bytes }) => new File([bytes as Bytes], name));
  }

  async view(id: string): Promise<RunView> {
    const { config, dataSha256, modelHashes } = await this.header(id);
    const contents = contentsOf(config, modelHashes);
    const events = await (await this.runs).store(id).outline();
    return viewOf({ id, config, dataSha256, contents, plan: planOf(config), settings: settingsOf(config) }, events);
  }

  async episodes(id: string, { step, split }: EpisodesKey): Promise<EpisodesEvent | undefined> {
    return (await this.runs).store(id).episodes(step, split);
  }

  async stepSummary(id: string, step: number): Promise<StepSummary> {
    const { episodes = [] } = (await this.episodes(id, { step, split: 'train' })) ?? {};
    const groups = [...new Set(episodes.map(({ trace }) => trace?.group))];
    const passed = groups.map((group) => episodes.flatMap((each) => (each.trace?.group === group ? each.success : [])));
    return { step, passed, episode: episodes[0] };
  }

  /** Whether this browser has a copy of a model folder. */
  hasModel(name: string): Promise<boolean> {
    return hasImported(name);
  }

  /** `folder` has the files of the run's model. A run from the command line then names the copy in place of a path. */
  async giveModel(id: string, folder: File[]): Promise<void> {
    const [runs, header] = [await this.runs, await this.header(id)];
    const model = await importFolderFor(header, folder);
    if (model === header.config.model) return;
    const unlock = 'lock' in runs ? await runs.lock(id) : undefined;
    await runs
      .store(id)
      .setHeader({ ...header, config: { ...header.config, model } })
      .finally(unlock);
  }

  async rename(id: string, name: string): Promise<void> {
    await (await this.runs).rename(id, name);
  }

  async delete(id: string): Promise<void> {
    await (await this.runs).delete(id);
  }

  /** A new run that shares this one's history up to a checkpoint. */
  async branch(id: string, step: number, settings: Plan['settings'], name: string): Promise<string> {
    const [runs, header] = [await this.runs, await this.header(id)];
    const store = runs.store(id);
    const own = await branchHeader({ store, header }, step, withSettings(header.config, settings));
    return this.adopt({ name, inputs: await runs.inputs(id), store }, own, step);
  }

  async pack(id: string, name: string): Promise<Blob> {
    const runs = await this.runs;
    const { packRun } = await runFiles();
    const unlock = 'lock' in runs ? await runs.lock(id) : undefined;
    return packRun({ name, inputs: await runs.inputs(id), store: runs.store(id) }).finally(unlock);
  }

  async unpack(file: File): Promise<string> {
    const { MAX_RUN_BYTES, tooLarge, unpackRun } = await runFiles();
    if (file.size > MAX_RUN_BYTES) throw tooLarge(file.name);
    const run = await unpackRun(new Uint8Array(await file.arrayBuffer()), file.name);
    return this.adopt(run, (await run.store.header()) as RunHeader);
  }

  /** `names` has each run's, by its id. */
  async csv(names: Record<string, string>): Promise<Blob> {
    const views = await Promise.all(Object.keys(names).map((id) => this.view(id)));
    const runs = views.map((view) => ({ ...view, name: names[view.id], seed: view.config.seed }));
    return new Blob([metricsCsv(runs)], { type: 'text/csv' });
  }

  /** A port on which the run is served as a `HeldRun`. */
  async serve(id: string): Promise<MessagePort> {
    const runs = await this.runs;
    const { port1, port2 } = new MessageChannel();
    expose({ ...runs.store(id), inputs: () => runs.inputs(id) } satisfies HeldRun, port1);
    return transfer(port2, [port2]);
  }

  /** The same, if the run is in memory. A trainer opens a stored run by itself. */
  async lend(id: string): Promise<MessagePort | undefined> {
    await this.runs;
    return this.storageProblem === undefined ? undefined : this.serve(id);
  }

  private async header(id: string): Promise<RunHeader> {
    const header = await (await this.runs).store(id).header();
    if (!header) throw new InputError('This run was not saved to the end. Delete it, and make it again.');
    return header;
  }

  /** The header comes last, so that a copy which was cut short never looks like a whole run. */
  private async adopt({ name, inputs, store }: PortableRun, header: RunHeader, upTo?: number): Promise<string> {
    const runs = await this.runs;
    const id = await runs.create(inputs, undefined, name);
    try {
      await copyRun(store, runs.store(id), upTo);
      await runs.store(id).setHeader(header);
      return id;
    } catch (error) {
      await runs.delete(id).catch(() => {});
      throw error;
    }
  }
}
