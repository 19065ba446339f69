/** AppWorld's lists of task ids, as its folder data/datasets has them. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { SPLITS, type Split } from '../core/environment';
import { InputError } from '../core/errors';
import { readUserText } from '../platform/node/files';

const FILES: Record<Split, string> = {
  train: 'train.txt',
  dev: 'dev.txt',
  test: 'test_normal.txt',
  challenge: 'test_challenge.txt',
};

export async function readTaskIds(folder: string): Promise<Partial<Record<Split, string>>> {
  const found = SPLITS.filter((split) => existsSync(join(folder, FILES[split])));
  if (found.length === 0) {
    throw new InputError(
      `${folder} has none of ${Object.values(FILES).join(', ')}. Name AppWorld’s folder data/datasets.`,
    );
  }
  const lists: Partial<Record<Split, string>> = {};
  for (const split of found) {
    const lines = (await readUserText(join(folder, FILES[split]))).split(/[\r\n]+/).map((line) => line.trim());
    lists[split] = lines.filter(Boolean).join(',');
  }
  return lists;
}
