/** An adapter on disk, for the command line. */
import { stat } from 'node:fs/promises';
import { InputError } from '../core/errors';
import type { ModelSource } from '../core/model-source';
import { folderSource } from '../store/node/folder-source';

export async function adapterFolder(path: string): Promise<ModelSource> {
  if ((await stat(path).catch(() => undefined))?.isDirectory()) return folderSource(path);
  throw new InputError(`${path} is not a folder. Give the folder that holds adapter_config.json.`);
}
