/** Models from a folder that the user picked. A page loses such files on a reload, so we keep a copy. */
import { z } from 'zod';
import { sha256Hex } from '../../core/bytes';
import { InputError, isInputError } from '../../core/errors';
import { type ModelSource, TOOL_TEMPLATE_FILE } from '../../core/model-source';
import type { RunHeader } from '../../core/run-store';
import { checkSameModel } from '../../settings/resume';
import { writeFailed } from '../errors';
import { readJsonEntry, writeEntry, writeJsonEntry } from '../file-cache';
import { modelSource } from '../model-files';
import { withHashes } from '../model-hashes';
import { chunksOf } from './blob-chunks';
import { opfsCache, removeFromOpfs } from './opfs-cache';
import { type PickedModel, pickModel } from './picked-files';

const PREFIX = 'local:';
/** Written last, so that a model is there whole or not at all. */
const manifestSchema = z.array(z.object({ file: z.string(), size: z.number() }));

const folderKey = (name: string): string[] => ['imported', name];
const manifestKey = (name: string): string[] => [...folderKey(name), 'manifest.json'];
const fileKey = (name: string, file: string): string[] => [...folderKey(name), 'files', file];

export function isImportedName(name: string): boolean {
  return name.startsWith(PREFIX);
}

/** Returns the model's name, `local:<folder>-<hash>`. The same folder with the same content always gets the same. */
export async function importFolder(picked: readonly File[]): Promise<string> {
  const model = await pickModel(picked);
  return keepCopy(nameOf(model.folder, await hashOf(model.files)), model);
}

/**
 * For a run whose model this browser lacks. The folder may have any name, but must have the content that the run knows.
 * Returns the name of the copy, which is the run's own if that has the hash of these files.
 */
export async function importFolderFor(header: RunHeader, picked: readonly File[]): Promise<string> {
  const wanted = header.config.model;
  const model = await asKnownBy(wanted, await pickModel(picked));
  const source = modelSource({ name: model.folder }, async (path) => {
    const file = model.files.get(path);
    return file && { size: file.size, chunks: chunksOf(file) };
  });
  await checkSameModel(header, withHashes(source));
  const hash = await hashOf(model.files);
  if (isImportedName(wanted) && wanted.endsWith(`-${hash}`)) return keepCopy(wanted, model);
  // A run without hashes knows its model only by the one in the name.
  if (isImportedName(wanted) && !header.modelHashes)
    throw new InputError(
      `${model.folder} is not the model that this run was trained on. Give a folder with the same files, or start a new run.`,
    );
  return keepCopy(nameOf(model.folder, hash), model);
}

/** A name may stand for a copy without the tool template. Its runs never saw that file, so it is left out again. */
async function asKnownBy(name: string, model: PickedModel): Promise<PickedModel> {
  const files = new Map(model.files);
  const fits = isImportedName(name) && files.delete(TOOL_TEMPLATE_FILE) && name.endsWith(`-${await hashOf(files)}`);
  return fits ? { ...model, files } : model;
}

export async function hasImported(name: string): Promise<boolean> {
  return (await importedSource(name).catch(() => undefined)) !== undefined;
}

function nameOf(folder: string, hash: string): string {
  return `${PREFIX}${folder.replace(/[^\w.-]+/g, '_').slice(0, 64)}-${hash}`;
}

async function keepCopy(name: string, { folder, files }: PickedModel): Promise<string> {
  if (await hasImported(name)) return name;

  const cache = opfsCache();
  try {
    for (const [path, file] of files) await writeEntry(cache, fileKey(name, path), chunksOf(file));
    const manifest = [...files].map(([file, { size }]) => ({ file, size }));
    await writeJsonEntry(cache, manifestKey(name), manifest);
  } catch (error) {
    await removeFromOpfs(folderKey(name));
    throw isInputError(error) ? error : writeFailed(`a copy of ${folder} in this browser`, error);
  }
  return name;
}

export async function importedSource(name: string): Promise<ModelSource> {
  const cache = opfsCache();
  const gone = new InputError(`This browser does not have the model ${name}, or not all of it. Pick its folder again.`);
  const { data: manifest } = manifestSchema.safeParse(await readJsonEntry(cache, manifestKey(name)));
  if (!manifest) throw gone;
  const source = modelSource({ name }, async (wanted) => {
    const listed = manifest.find(({ file }) => file === wanted);
    const found = listed && (await cache.read(fileKey(name, wanted)));
    if (found?.size !== listed?.size) throw gone;
    return found;
  });
  // Now, and not halfway through loading.
  for (const { file } of manifest) await source.stream(file);
  return withHashes(source);
}

/** Of all the content, since two fine-tunes of a model have the same names and sizes. */
async function hashOf(files: ReadonlyMap<string, File>): Promise<string> {
  const parts: string[] = [];
  for (const [path, file] of files) {
    parts.push(path);
    for await (const chunk of chunksOf(file)) parts.push(await sha256Hex(chunk));
  }
  return (await sha256Hex(new TextEncoder().encode(parts.join('\n')))).slice(0, 12);
}
