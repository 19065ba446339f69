/** The data of the `sql` job: the files, the offer of GeoQuery, and what a run would make of them. */
import type { JSX } from 'preact';
import { fetchGeoQuery, GEOQUERY } from '../../platform/browser/geoquery';
import { type DataKind, DataPicker } from '../form/data-picker';
import { counted } from '../format';
import type { PageProps } from '../state/controller';
import type { DataCounts } from '../workers/manager';
import { DatabasePreview } from './database-preview';
import './sql.css';

export const DATABASES: DataKind = {
  forDatabases: true,
  hint: 'A SQLite file, and questions with a gold query each: JSON, CSV, Excel or Parquet',
  roles: { question: 'Question', sql: 'Gold query', db_id: 'Database', evidence: 'Evidence', split: 'Split' },
  inWords: ({ databases, sqlQuestions }: DataCounts): string =>
    `${counted(databases, 'database')} and ${counted(sqlQuestions, 'question')}`,
  example: {
    label: 'Fetch GeoQuery',
    about: `GeoQuery is a public set of questions about the geography of the United States. This button downloads ${GEOQUERY.files.join(' and ')} from the repository ${GEOQUERY.repository}, at ${GEOQUERY.host}.`,
    fetch: fetchGeoQuery,
  },
};

export function SqlInputs(props: PageProps): JSX.Element {
  const { state, controller } = props;
  const { data, settings } = state.draft;
  return (
    <>
      <DataPicker
        kind={DATABASES}
        files={data}
        onChange={(files) => controller.edit({ data: files })}
        count={(files) => controller.page.ask((manager) => manager.count(files, settings.columns))}
      />
      {data.length > 0 && <DatabasePreview {...props} />}
    </>
  );
}
