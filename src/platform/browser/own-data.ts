/** The page's data files. A run stores all but databases as JSON, so that its workers need no reader. */
import type { RunConfig } from '../../core/config';
import type { AsTasks, DataFile } from '../../core/dataset';
import { InputError } from '../../core/errors';
import { ColumnMap, roleOf } from '../../data/columns';
import { type Loaded, type LoadOptions, loadData } from '../../data/load';
import { type Preview, shapeOf } from '../../data/preview';
import { Rows } from '../../envs/own/rows';
import { asTasksIn } from '../../settings/data-needs';
import { mappingOf } from './file-columns';
import { readDataFiles } from './read-files';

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
  databases: number;
  /** Those with a gold query, which `questions` leaves out. */
  sqlQuestions: number;
  /** Of tasks, by split. */
  rows: Rows['sizes'];
  previews: FilePreview[];
  error?: string;
}

export async function loadFiles(files: readonly File[], options: LoadOptions): Promise<Loaded> {
  const read = await readDataFiles(files);
  return loadData(
    read.map((file, index) => ({ ...file, columns: mappingOf(files[index]) })),
    options,
  );
}

function forPage(preview: Preview, besideDatabase: boolean, mapping?: string): FilePreview {
  const roles = preview.columns.flatMap(({ name, field }): FilePreview['roles'] => {
    const role = roleOf(field);
    return role ? [[role, name]] : [];
  });
  return { ...preview, shape: shapeOf(preview), roles, mapped: new ColumnMap(mapping, besideDatabase).pairs };
}

export async function countData(files: readonly File[], columns?: string, asTasks?: AsTasks): Promise<DataCounts> {
  const { dataset, previews, error } = await loadFiles(files, { columns, asTasks });
  const { questions, passages, chats = [], databases = [], sqlQuestions = [] } = dataset;
  return {
    questions: questions.length,
    unanswerable: questions.filter(({ answers }) => answers.length === 0).length,
    passages: passages.length,
    chats: chats.length,
    databases: databases.length,
    sqlQuestions: sqlQuestions.length,
    rows: new Rows(dataset.rows ?? []).sizes,
    previews: previews.map((preview, index) =>
      forPage(preview, databases.length > 0, mappingOf(files[index]) ?? columns),
    ),
    error,
  };
}

export async function storedInputs(files: readonly File[], config: RunConfig, legacy = false): Promise<DataFile[]> {
  const options = { columns: config.columns, asTasks: asTasksIn(config), convert: true, legacy };
  const { converted, error } = await loadFiles(files, options);
  if (error) throw new InputError(error);
  return converted;
}
