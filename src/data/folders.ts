/** Which of a folder's files are data. */
import { InputError } from '../core/errors';
import { isDatabaseName, isLogName } from './databases';

const DATA_NAME = /\.(jsonl?|ndjson|csv|tsv|xlsx|parquet|txt|text|md|markdown|mdx|rst|pdf)(\.gz)?$/i;

/** What systems and editors leave in folders, such as `.git` and Excel's `~$book.xlsx`. */
export function isHidden(name: string): boolean {
  return /^(\.|~\$|(__MACOSX|node_modules|Thumbs\.db|desktop\.ini)$)/.test(name);
}

const TABLE_NAME = /\.(jsonl?|ndjson|csv|tsv|xlsx|parquet)(\.gz)?$/i;

/**
 * The databases of a folder, and the tables that may be questions about them. Spider and BIRD also ship descriptions of
 * their schemas: `tables.json`, and whatever lies beside `NAME/NAME.sqlite`.
 */
function isForDatabases(root: string, paths: readonly string[]): (path: string) => boolean {
  const homes = paths.filter(isDatabaseName).flatMap((path) => /^((?:.*\/)?([^/]+)\/)\2\.\w+$/.exec(path)?.[1] ?? []);
  const below = homes.filter((home) => home.length > root.length + 1);
  const describesSchema = (path: string): boolean =>
    /[/_]tables\.json$/.test(path) ||
    path.includes('/database_description/') ||
    below.some((home) => path.startsWith(home));
  return (path) => isDatabaseName(path) || isLogName(path) || (TABLE_NAME.test(path) && !describesSchema(path));
}

/** In an order that is the same on every system. `note` names the files that are left out. */
export function dataIn<File extends { name: string; size: number }>(
  folder: string,
  files: readonly File[],
  forDatabases = false,
): { files: File[]; note?: string } {
  const pathOf = ({ name }: File): string => name.replaceAll('\\', '/');
  const sorted = [...files].sort((a, b) => (pathOf(a) < pathOf(b) ? -1 : 1));
  const isWanted = forDatabases
    ? isForDatabases(folder, sorted.map(pathOf))
    : (path: string): boolean => DATA_NAME.test(path);
  const isData = (file: File): boolean => isWanted(pathOf(file)) && file.size > 0;
  if (!sorted.some(isData)) {
    const kinds = forDatabases ? 'SQLite' : 'text, Markdown, PDF';
    const remedy =
      sorted.some(({ name }) => isDatabaseName(name)) && !forDatabases ? ' For its databases, use the sql preset.' : '';
    throw new InputError(`${folder}: the folder has no ${kinds}, table or JSON files.${remedy}`);
  }
  const left = sorted
    .filter((file) => !isData(file))
    .map(({ name }) => name.slice(folder.length).replace(/^[\\/]/, ''));
  const more = left.length > 20 ? ` and ${left.length - 20} more` : '';
  const note = `${folder}: left out, as empty or of another kind: ${left.slice(0, 20).join(', ')}${more}.`;
  return { files: sorted.filter(isData), note: left.length > 0 ? note : undefined };
}
