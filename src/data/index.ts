/** Reads users' databases, and JSON files of questions, passages, chats and stored tasks. `load.ts` reads every format, and is asynchronous. */
import type { DataFile, Dataset } from '../core/dataset';
import { isDatabase } from './databases';
import { Pool } from './pool';
import { jsonRows } from './source';
import { isStoredTasks, storedTasks } from './task-rows';
import { readText } from './text';

/** Everything in `files`, in order, with identical passages merged. Throws an `InputError` rather than skip a row. */
export function readDataset(files: readonly DataFile[], legacy = false): Dataset {
  const pool = new Pool();
  pool.legacy = legacy;
  pool.besideDatabase = files.some(isDatabase);
  for (const file of files) {
    if (pool.addDatabase(file)) continue;
    const [{ name }, text] = [file, readText(file)];
    if (isStoredTasks(file)) pool.addTasks(name, storedTasks(name, text));
    else pool.add(name, jsonRows(name, text));
  }
  return pool.dataset;
}
