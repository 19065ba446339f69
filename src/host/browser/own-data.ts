/** The page's data files, in the library's worker. A run stores them as JSON, so that no other worker needs a reader. */
import { InputError } from '../../core/errors';
import { ColumnMap, roleOf } from '../../data/columns';
import { checkSizes } from '../../data/limits';
import { type Loaded, type LoadOptions, loadData } from '../../data/load';
import { type Preview, shapeOf } from '../../data/preview';
import type { Bytes } from '../../store/bytes';
import { readDataFiles } from './draft';
import { mappingOf } from './file-columns';

export interface FilePreview extends Preview {
  shape: string;
  /** The columns that are read, each as the setting `columns` would map it. */
  roles: ColumnMap['pairs'];
  /** Those that the user chose. */
  mapped: ColumnMap['pairs'];
}

export interface DataCounts {
  questions: number;
  unanswerable: number;
  passages: number;
  chats: number;
  previews: FilePreview[];
  error?: string;
}

async function load(files: readonly File[], options: LoadOptions): Promise<Loaded> {
  checkSizes(files);
  const read = await readDataFiles(files);
  return loadData(
    read.map((file, index) => ({ ...file, columns: mappingOf(files[index]) })),
    options,
  );
}

function forPage(preview: Preview, mapping?: string): FilePreview {
  const roles = preview.columns.flatMap(({ name, field }): FilePreview['roles'] => {
    const role = roleOf(field);
    return role ? [[role, name]] : [];
  });
  return { ...preview, shape: shapeOf(preview), roles, mapped: new ColumnMap(mapping).pairs };
}

export async function countData(files: readonly File[], columns?: string): Promise<DataCounts> {
  const { dataset, previews, error } = await load(files, { columns });
  const { questions, passages, chats = [] } = dataset;
  return {
    questions: questions.length,
    unanswerable: questions.filter(({ answers }) => answers.length === 0).length,
    passages: passages.length,
    chats: chats.length,
    previews: previews.map((preview, index) => forPage(preview, mappingOf(files[index]) ?? columns)),
    error,
  };
}

export async function asJson(files: readonly File[], columns?: string): Promise<File[]> {
  const { converted, error } = await load(files, { columns, convert: true });
  if (error) throw new InputError(error);
  return converted.map(({ name, bytes }) => new File([bytes as Bytes], name));
}
