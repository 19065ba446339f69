/** What a run of the `sql` job would make of the form's files. It needs no file of the model's. */
import type { Dataset } from '../../core/dataset';
import type { Note, Split } from '../../core/environment';
import { isInputError, messageOf } from '../../core/errors';
import { optionsOf } from '../../envs/descriptor';
import { Catalog } from '../../envs/sql/catalog';
import { sql } from '../../envs/sql/descriptor';
import { filesById } from '../../envs/sql/tasks';
import { loadFiles } from '../../platform/browser/own-data';
import { checkAllUsed } from '../../settings/data-needs';
import { configOf, type Plan } from '../../settings/plan';

export interface SqlPreview {
  /** Those that could be opened. They are listed even beside an error, which a choice of tables may mend. */
  databases: { name: string; tables: string[] }[];
  /** The questions that can be used. Unset until there are both databases and questions. */
  splits?: Record<Exclude<Split, 'challenge'>, number>;
  notes: Note[];
  error?: string;
}

/** Nothing if a file cannot be read, which the list of files already says. */
async function readable(files: readonly File[], columns?: string): Promise<Dataset | undefined> {
  try {
    const { dataset, error } = await loadFiles(files, { columns });
    return error === undefined ? dataset : undefined;
  } catch (error) {
    if (isInputError(error)) return undefined;
    throw error;
  }
}

export async function previewSql(plan: Plan, files: readonly File[]): Promise<SqlPreview | undefined> {
  const config = { ...configOf(plan), data: files.map(({ name }) => name) };
  const dataset = await readable(files, config.columns);
  if (!dataset) return undefined;
  const { databases = [], sqlQuestions = [] } = dataset;
  const preview: SqlPreview = { databases: [], notes: [] };
  try {
    checkAllUsed(config, dataset);
    if (databases.length === 0) return preview;
    const catalog = await Catalog.open(dataset, optionsOf(sql, config));
    for (const [id, { name }] of filesById(databases)) {
      const database = catalog.database(id);
      // With questions, the catalog checks the databases that they are about.
      if (sqlQuestions.length === 0) database.checkIntact();
      preview.databases.push({ name, tables: database.tables });
    }
    if (sqlQuestions.length === 0) return preview;
    const { train, dev, test } = catalog.tasks.bySplit;
    return { ...preview, splits: { train: train.length, dev: dev.length, test: test.length }, notes: catalog.notes };
  } catch (error) {
    if (!isInputError(error)) throw error;
    return { ...preview, error: messageOf(error) };
  }
}
