/** From the page's form to a checked config, data files and a model. */
import { ownSource, type RunConfig } from '../../core/config';
import type { DataFile } from '../../core/dataset';
import { InputError } from '../../core/errors';
import { readDataset } from '../../data';
import { descriptorOf } from '../../envs/list';
import { parseShape } from '../../model/shape';
import { checkAllUsed, checkDataGiven } from '../../settings/data-needs';
import { configOf, type Plan } from '../../settings/plan';
import { datasetSha256 } from '../../settings/resume';
import { importFolder } from '../../store/browser/imported-models';
import { pickModel } from '../../store/browser/picked-files';
import type { OwnFolder } from '../state/own-source';

/** The form as the user left it. Nothing in it has been checked. */
export interface Draft extends Plan {
  /** The files of a model's folder, in place of the setting `model`. */
  folder?: File[];
  /** Where the imports of `source` are. Only a text that came from that folder has it. */
  ownFolder?: OwnFolder;
  data: File[];
  name?: string;
}

/** What a run starts from. */
export interface RunInputs {
  config: RunConfig;
  inputs: DataFile[];
  dataSha256: string;
}

/** Cheap checks come first. The readers of every format are loaded only for a draft that has data. */
export async function runInputsOf(draft: Draft): Promise<RunInputs> {
  const config = { ...configOf(draft), data: draft.data.map(({ name }) => name) };
  const readers = draft.data.length > 0 ? await import('../../platform/browser/own-data') : undefined;
  const inputs = (await readers?.storedInputs(draft.data, config)) ?? [];
  if (descriptorOf(config.env).origin === 'file') ownSource(config.env);
  checkDataGiven(config, (wanted) => `Drop or pick a file of ${wanted}.`);
  const dataset = readDataset(inputs);
  checkAllUsed(config, dataset);
  const dataSha256 = datasetSha256(dataset);
  if (draft.folder) config.model = await importModel(draft.folder);
  else if (draft.settings.model?.trim() === '')
    throw new InputError('No model was named. Type its Hugging Face id, as owner/name.');
  return { config, inputs, dataSha256 };
}

/** A folder is copied into the browser's storage, unless its model is one that we cannot train. */
async function importModel(model: File[]): Promise<string> {
  if (model.length === 0) throw new InputError('No model was given. Pick the folder that holds it.');
  const { folder, files } = await pickModel(model);
  parseShape(await (files.get('config.json') as File).text(), folder);
  return importFolder(model);
}
