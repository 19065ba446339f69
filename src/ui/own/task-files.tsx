/** The data of the user's own environment: rows of tasks, and any chats for the warm start. */
import type { JSX } from 'preact';
import { type DataKind, DataPicker } from '../form/data-picker';
import { counted } from '../format';
import type { PageProps } from '../state/controller';
import type { DataCounts } from '../workers/manager';

function inWords({ rows, chats }: DataCounts): string {
  const all = rows.train + rows.dev + rows.test;
  const [train, dev, test] = [rows.train, rows.dev, rows.test].map((count) => count.toLocaleString('en'));
  const tasks = `${counted(all, 'row')}: ${train} in train, ${dev} in dev and ${test} in test`;
  return [all > 0 && tasks, chats > 0 && counted(chats, 'chat')].filter(Boolean).join(', with ');
}

export const TASKS: DataKind = {
  forDatabases: false,
  hint: 'Tasks, one a row, unless your code lists them: CSV, Excel, JSON or Parquet',
  roles: { split: 'Split' },
  inWords,
};

export function TaskFiles({ state: { draft }, controller }: PageProps): JSX.Element {
  const { columns, 'warmStart.source': warmStart } = draft.settings;
  const asTasks = warmStart?.trim() === 'chats' ? 'unless chats' : 'always';
  return (
    <DataPicker
      key={asTasks}
      kind={TASKS}
      files={draft.data}
      onChange={(data) => controller.edit({ data })}
      count={(files) => controller.page.ask((manager) => manager.count(files, columns, asTasks))}
    />
  );
}
