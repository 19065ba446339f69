/** A picked `results.json`, checked and summed up. The page loads this only when one is picked. */
import { InputError } from '../core/errors';
import { readText } from '../data/text';
import { type Report, reportOf } from './report';
import { parseResults } from './results';

const MAX_BYTES = 200e6;

export async function openResults(file: File): Promise<Report> {
  const { name, size } = file;
  if (size > MAX_BYTES) throw new InputError(`${name} is over ${MAX_BYTES / 1e6} MB, which is too large to open here.`);
  return reportOf(parseResults(readText({ name, bytes: new Uint8Array(await file.arrayBuffer()) }), name));
}
