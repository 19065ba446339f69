/** Which of a folder's files are data. */
import { InputError } from '../core/errors';

const DATA_NAME = /\.(jsonl?|ndjson|csv|tsv|xlsx|parquet|txt|text|md|markdown|mdx|rst|pdf)(\.gz)?$/i;

/** What systems and editors leave in folders, such as `.git` and Excel's `~$book.xlsx`. */
export function isHidden(name: string): boolean {
  return /^(\.|~\$|(__MACOSX|node_modules|Thumbs\.db|desktop\.ini)$)/.test(name);
}

/** In an order that is the same on every system. `note` names the files that are left out. */
export function dataIn<File extends { name: string; size: number }>(
  folder: string,
  files: readonly File[],
): { files: File[]; note?: string } {
  const pathOf = ({ name }: File): string => name.replaceAll('\\', '/');
  const sorted = [...files].sort((a, b) => (pathOf(a) < pathOf(b) ? -1 : 1));
  const isData = ({ name, size }: File): boolean => DATA_NAME.test(name) && size > 0;
  if (!sorted.some(isData))
    throw new InputError(`${folder}: the folder has no text, Markdown, PDF, table or JSON files.`);
  const left = sorted
    .filter((file) => !isData(file))
    .map(({ name }) => name.slice(folder.length).replace(/^[\\/]/, ''));
  const more = left.length > 20 ? ` and ${left.length - 20} more` : '';
  const note = `${folder}: left out, as empty or of another kind: ${left.slice(0, 20).join(', ')}${more}.`;
  return { files: sorted.filter(isData), note: left.length > 0 ? note : undefined };
}
