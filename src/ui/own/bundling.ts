/** From the editor's text and its folder to the text that a run stores. */
import { importsOf, refuseImports } from '../../envs/own/bundle/imports';
import { checkLength } from '../../envs/own/bundle/stored';
import type { OwnFolder } from '../state/own-source';
import { keepFolder, projectOf } from './kept-folders';

export interface Bundled {
  /** The editor's own text if it imports nothing. */
  source: string;
  /** Whether the folder's files will outlast a reload. */
  isKept: boolean;
}

async function made(text: string, folder?: OwnFolder): Promise<Bundled> {
  const source = { file: folder?.entry ?? 'environment.ts', text };
  checkLength(source.file, text);
  if (!folder) await refuseImports(source, 'Choose or drop the folder that holds this file and what it imports.');
  if (!folder || (await importsOf(source)).length === 0) return { source: text, isKept: true };
  const [{ bundle }, { startEsbuild }] = await Promise.all([
    import('../../envs/own/bundle/build'),
    import('./esbuild'),
  ]);
  try {
    const bundled = await bundle(await projectOf(folder), text, await startEsbuild());
    return { source: bundled, isKept: await keepFolder(folder, bundled) };
  } catch (error) {
    await keepFolder(folder); // the mistake may be mended after a reload
    throw error;
  }
}

let last: { key: string; result: Promise<Bundled> } | undefined;

/** The editor asks as she types, so Check and Train most often find the answer ready. */
export function bundled(text: string, folder?: OwnFolder): Promise<Bundled> {
  const key = JSON.stringify([text, folder]);
  if (last?.key === key) return last.result;
  const result = made(text, folder);
  last = { key, result };
  result.catch(() => {
    if (last?.result === result) last = undefined;
  });
  return result;
}
