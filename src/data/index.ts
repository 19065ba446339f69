/** Reads users' databases, and JSON files of questions, passages and chats. `load.ts` reads every format, and is asynchronous. */
import type { DataFile, Dataset } from '../core/dataset';
import { isDatabase } from './databases';
import { Pool } from './pool';
import { jsonRows } from './source';
import { readText } from './text';

/** Everything in `files`, in order, with identical passages merged. Throws an `InputError` rather than skip a row. */
export function readDataset(files: readonly DataFile[], legacy = false): Dataset {
  const pool = new Pool();
  pool.legacy = legacy;
  pool.besideDatabase = files.some(isDatabase);
  for (const file of files) if (!pool.addDatabase(file)) pool.add(file.name, jsonRows(file.name, readText(file)));
  return pool.dataset;
}
