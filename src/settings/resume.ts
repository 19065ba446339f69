/** What must be the same for a stored run to go on. */
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import type { RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import { InputError } from '../core/errors';
import { jsonAt } from '../core/json';
import type { ModelSource } from '../core/model-source';
import type { RunHeader } from '../core/run-store';
import { listSettings } from './resolve';

export function datasetSha256(dataset: Dataset): string {
  const { questions, passages, chats = [], sqlQuestions = [], databases = [] } = dataset;
  const hash = sha256.create();
  for (const { question, answers, scope } of questions)
    hash.update(utf8ToBytes(JSON.stringify([question, answers, scope])));
  for (const { title, text } of passages) hash.update(utf8ToBytes(JSON.stringify([title, text])));
  for (const chat of chats) hash.update(utf8ToBytes(JSON.stringify(chat)));
  for (const question of sqlQuestions) hash.update(utf8ToBytes(JSON.stringify(question)));
  for (const { bytes } of databases) hash.update(bytes);
  return bytesToHex(hash.digest());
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
    throw new InputError(
      `${config.env.file ?? 'The environment'} has changed since this run was started. Leave --env out to go on with the text that the run keeps, or start a new run.`,
    );
  }
  if (stored.dataSha256 !== dataSha256) {
    throw new InputError(
      `The data is not what this run was started on (${stored.config.data.join(', ')}). Give the same data, or start a new run.`,
    );
  }
}
