/** From the page's form to a checked config, data files and a model. */
import type { RunConfig } from '../../core/config';
import type { DataFile } from '../../core/dataset';
import { InputError, messageOf } from '../../core/errors';
import type { JsonObject } from '../../core/json';
import { parseAssignment, resolveConfig } from '../../core/settings';
import { MAX_BYTES } from '../../data/text';
import { parseShape } from '../../model/shape';
import { chunksOf } from '../../store/browser/blob-chunks';
import { importFolder } from '../../store/browser/imported-models';
import { pickModel } from '../../store/browser/picked-files';
import { type Bytes, joinBytes } from '../../store/bytes';
import { presetSettings } from '../presets';

/** The form as the user left it. Nothing in it has been checked. */
export interface Draft {
  preset: string;
  /** A hub id, a bundled model's name, or the files of a folder. */
  model: string | File[];
  data: File[];
  /** The settings that have a field of their own, as text by their paths. */
  fields: Record<string, string>;
  /** `path=value` lines. They win over the fields. */
  lines: string;
}

function parseLines(lines: string): JsonObject[] {
  return lines.split('\n').flatMap((line, index) => {
    if (/^\s*(#|$)/.test(line)) return [];
    try {
      const settings = parseAssignment(line);
      if ('model' in settings || 'data' in settings)
        throw new InputError('The model and the data are chosen above, with the job.');
      return [settings];
    } catch (error) {
      throw new InputError(`Other settings, line ${index + 1}: ${messageOf(error)}`);
    }
  });
}

/** Its `model` is still the preset's: see `modelName`. */
export function configOf({ preset, data, fields, lines }: Draft): RunConfig {
  const fromFields = Object.entries(fields).map(([path, text]) => parseAssignment(`${path}=${text}`));
  return resolveConfig([
    presetSettings(preset),
    ...fromFields,
    ...parseLines(lines),
    { data: data.map(({ name }) => name) },
  ]);
}

export async function readDataFiles(files: readonly File[]): Promise<DataFile[]> {
  if (files.length === 0) throw new InputError('No data was given. Drop or pick a file of questions and passages.');
  const read: DataFile[] = [];
  for (const file of files) {
    // Before it is read, since a file of gigabytes would take the tab with it.
    if (file.size > MAX_BYTES)
      throw new InputError(`${file.name}: it is larger than ${MAX_BYTES / 2 ** 20} MiB. Use a part of the file.`);
    const chunks: Bytes[] = [];
    for await (const chunk of chunksOf(file)) chunks.push(chunk);
    read.push({ name: file.name, bytes: joinBytes(chunks) });
  }
  return read;
}

/** A folder is copied into the browser's storage, unless its model is one that we cannot train. */
export async function modelName({ model }: Draft): Promise<string> {
  if (typeof model === 'string') {
    if (model.trim() === '') throw new InputError('No model was named. Type its Hugging Face id, as owner/name.');
    return model.trim();
  }
  if (model.length === 0) throw new InputError('No model was given. Pick the folder that holds it.');
  const { folder, files } = await pickModel(model);
  parseShape(await (files.get('config.json') as File).text(), folder);
  return importFolder(model);
}
