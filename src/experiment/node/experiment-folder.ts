/** An experiment's folder: how far each of its runs has come, and the files of results beside them. */
import { existsSync } from 'node:fs';
import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../core/errors';
import type { ModelSource } from '../../core/model-source';
import { datasetFor, readUserText } from '../../platform/node/files';
import { checkResumable, checkSameModel, datasetSha256 } from '../../settings/resume';
import { writeFailed } from '../../store/errors';
import { replaceFile } from '../../store/node/files';
import { folderSource } from '../../store/node/folder-source';
import { folderStore } from '../../store/node/folder-store';
import { lockFolder } from '../../store/node/lock-folder';
import { RECORD } from '../../store/run-layout';
import { isFinished } from '../../train/schedule';
import { slugOf } from '../file-name';
import { markdownOf } from '../markdown';
import { reportOf } from '../report';
import { parseResults, type Results, type RunResult } from '../results';
import { svgOf } from '../svg';
import { type PlannedRun, within } from './experiment-plan';

export const RESULTS_JSON = 'results.json';
export const RESULTS_MARKDOWN = 'results.md';
const CHARTS = 'charts';
const CHART_NAME = /^\d+-[a-z0-9-]+\.svg$/;

/** Refuses a folder in which anything of someone else's would be overwritten. Returns the release. */
export async function lockExperiment(out: string): Promise<() => Promise<void>> {
  const results = join(out, RESULTS_JSON);
  if (existsSync(results)) {
    await within(`Cannot use ${out}`, async () => parseResults(await readUserText(results), results));
  } else {
    // Beside our own runs they are ours, and results.json was only deleted.
    const names = existsSync(join(out, '.lock')) ? [] : [RECORD, RESULTS_MARKDOWN, CHARTS];
    const foreign = names.find((name) => existsSync(join(out, name)));
    if (foreign) throw new InputError(`${out} holds ${foreign}, but no experiment. Name another folder.`);
  }
  return lockFolder(join(out, '.lock'));
}

export async function readRun(out: string, { variant, seed, folder, config }: PlannedRun): Promise<RunResult> {
  const store = folderStore(join(out, folder));
  const [header, steps, events] = await Promise.all([store.header(), store.steps(), store.outline()]);
  return {
    variant,
    seed,
    folder,
    status: isFinished(config, steps.at(-1), events) ? 'finished' : 'unfinished',
    settings: header && steps.length > 0 ? header.config : config,
    steps: events.filter((event) => event.event === 'step'),
    evals: events.filter((event) => event.event === 'eval'),
  };
}

/** Throws if the run was begun as something else than it is planned to be now. `models` saves hashing a folder twice. */
export async function checkUnchanged(out: string, run: PlannedRun, models: Map<string, ModelSource>): Promise<void> {
  const { config, teacher } = run;
  const folder = join(out, run.folder);
  const store = folderStore(folder);
  const [header, lastStep] = [await store.header(), (await store.steps()).at(-1)];
  if (!header || lastStep === undefined) return;
  await within(`The variant ${JSON.stringify(run.variant)} has changed since ${folder} was begun`, async () => {
    const dataSha256 =
      header.dataSha256 === run.dataSha256 ? run.dataSha256 : datasetSha256(await datasetFor(config, store));
    checkResumable(header, { ...config, revision: config.revision ?? header.config.revision }, dataSha256);
    if (!models.has(config.model)) models.set(config.model, folderSource(config.model));
    await checkSameModel(header, models.get(config.model) as ModelSource);
    if (lastStep > config.steps)
      throw new InputError(`It is at step ${lastStep}, past steps=${config.steps}. Raise steps, or start a new run.`);
    if (teacher && (await folderStore(join(out, teacher.folder)).steps()).at(-1) !== teacher.config.steps)
      throw new InputError(`Its teacher ${JSON.stringify(teacher.variant)} would be trained further. Start a new run.`);
  }).catch((error: Error) => {
    error.message += '\nFor a new run, give the variant a new name, or delete its folder.';
    throw error;
  });
}

export async function writeResults(out: string, results: Results): Promise<void> {
  const report = reportOf(results);
  const names = report.comparisons.map(({ title }, index) => `${index + 1}-${slugOf(title)}.svg`);
  const charts = names.map((name) => `${CHARTS}/${name}`);
  try {
    await replaceFile(join(out, RESULTS_JSON), `${JSON.stringify(results)}\n`);
    await mkdir(join(out, CHARTS), { recursive: true });
    for (const [index, comparison] of report.comparisons.entries())
      await replaceFile(join(out, charts[index]), svgOf(comparison));
    await replaceFile(join(out, RESULTS_MARKDOWN), markdownOf(report, charts));
    for (const name of await readdir(join(out, CHARTS)))
      if (CHART_NAME.test(name) && !names.includes(name)) await rm(join(out, CHARTS, name));
  } catch (error) {
    throw writeFailed(out, error);
  }
}
