/** What must be the same for a stored run to go on. */
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import type { RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import { InputError } from '../core/errors';
import { jsonAt } from '../core/json';
import type { ModelSource } from '../core/model-source';
import type { RunHeader, RunStore } from '../core/run-store';
import { readBundle } from '../envs/own/bundle/stored';
import { PRESETS, presetSettings } from './presets';
import { changedSettings, listSettings, resolveConfig } from './resolve';

export function datasetSha256(dataset: Dataset): string {
  const { questions, passages, chats = [], sqlQuestions = [], databases = [], rows = [] } = dataset;
  const hash = sha256.create();
  for (const { question, answers, scope, split } of questions)
    hash.update(utf8ToBytes(JSON.stringify([question, answers, scope, ...(split ? [split] : [])])));
  for (const { title, text } of passages) hash.update(utf8ToBytes(JSON.stringify([title, text])));
  for (const chat of chats) hash.update(utf8ToBytes(JSON.stringify(chat)));
  for (const question of sqlQuestions) hash.update(utf8ToBytes(JSON.stringify(question)));
  for (const { bytes } of databases) hash.update(bytes);
  for (const row of rows) hash.update(utf8ToBytes(JSON.stringify({ row })));
  return bytesToHex(hash.digest());
}

function withoutSplits(dataset: Dataset): Dataset {
  const questions = dataset.questions.map(({ split: _split, ...question }) => question);
  return { ...dataset, questions, ignoresSplits: true };
}

/**
 * The data to use with the run in `store`. A run that was trained on the legacy reading of these very files keeps that
 * reading: its warm start is over, and no later step uses chats. A run that was started without their splits
 * goes on without them, since they could move a question that it trained on into `test`. Any other run gets the usual
 * reading, or its refusal.
 */
export async function datasetOfRun(
  read: (legacy: boolean) => Promise<Dataset>,
  store?: Pick<RunStore, 'header' | 'steps'>,
): Promise<Dataset> {
  const stored = store && (await store.steps()).length > 0 ? await store.header() : undefined;
  const usual = read(false);
  if (!stored) return usual;
  const fits = (dataset: Dataset): boolean => datasetSha256(dataset) === stored.dataSha256;
  async function fitting(reading: Promise<Dataset>): Promise<Dataset | undefined> {
    const dataset = await reading.catch(() => undefined);
    // Databases have one reading, and take long to hash.
    if (!dataset || dataset.databases || fits(dataset)) return dataset;
    return dataset.questions.some(({ split }) => split) ? [withoutSplits(dataset)].find(fits) : undefined;
  }
  return (await fitting(usual)) ?? (await fitting(read(true))) ?? usual;
}

/** Refuses a model whose files are not those that the run was trained on, wherever its folder now lies. */
export async function checkSameModel(stored: RunHeader | undefined, source: ModelSource): Promise<void> {
  const before = stored?.modelHashes;
  if (!before) return;
  const now = await source.hashes?.();
  const changed = Object.keys({ ...before, ...now }).filter((file) => before[file] !== now?.[file]);
  if (changed.length === 0) return;
  const cause = now ? `${changed.join(', ')} ${changed.length > 1 ? 'differ' : 'differs'}` : 'that was a folder';
  throw new InputError(
    `${source.name} is not the model that this run was trained on: ${cause}. Give a folder with the same files, or start a new run.`,
  );
}

/** If the run knows its model by content, the folder may have moved, and `checkSameModel` decides. */
export function checkResumable(stored: RunHeader, config: RunConfig, dataSha256: string): void {
  for (const { path } of listSettings().filter(({ resumable }) => !resumable)) {
    if (path === 'model' && stored.modelHashes) continue;
    const [before, now] = [stored.config, config].map((each) => JSON.stringify(jsonAt(each, path)) ?? 'unset');
    if (before !== now) {
      throw new InputError(
        `This run was started with ${path}=${before}, and cannot go on with ${now}. Leave that setting out, or start a new run.`,
      );
    }
  }
  if (stored.config.env.source !== config.env.source) {
    const imported = readBundle(config.env.source ?? '') ? ', or a file that it imports,' : '';
    throw new InputError(
      `${config.env.file ?? 'The environment'}${imported} has changed since this run was started. Leave --env out to go on with the text that the run keeps, or start a new run.`,
    );
  }
  if (stored.dataSha256 !== dataSha256) {
    throw new InputError(
      `The data is not what this run was started on (${stored.config.data.join(', ')}). Give the same data, or start a new run.`,
    );
  }
}

export function checkSameTeacher(stored: RunHeader | undefined, sha256?: string): void {
  if (!stored?.teacherSha256 || !sha256 || stored.teacherSha256 === sha256) return;
  const { model, run } = stored.config.teacher;
  throw new InputError(
    `The teacher ${run ?? model} has other weights or files than when this run was started. Restore it, or start a new run.`,
  );
}

/** Only a change is refused, so that a run which was stored with such a value can still be opened. */
export function checkStepsAhead(stored: RunHeader, { steps }: RunConfig, lastStep: number): void {
  if (steps >= lastStep || steps === stored.config.steps) return;
  throw new InputError(
    `This run is at step ${lastStep}, so it cannot stop at step ${steps}. Raise steps, or evaluate or export an earlier step.`,
  );
}

/**
 * A stored run's settings take the place of a preset, so naming another would be ignored. A run does not store its
 * preset's name, so we accept any that, under the settings `given` beside it, comes closest to the run.
 */
export function checkSamePreset(name: string, stored: RunConfig, given: readonly (object | undefined)[]): void {
  const settings = listSettings();
  const distanceOf = (preset: string): number =>
    changedSettings(resolveConfig([presetSettings(preset), ...given]), stored, settings).length;
  const presets = Object.keys(PRESETS);
  const distances = presets.map(distanceOf);
  const least = Math.min(...distances);
  if (distanceOf(name) === least) return;
  const closest = presets[distances.indexOf(least)];
  throw new InputError(
    `This run keeps its own settings, which are closest to the preset "${closest}", and would ignore the preset "${name}". Leave the preset out, or start a new run.`,
  );
}
