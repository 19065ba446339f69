import type { JSX } from 'preact';
import { counted } from '../format';
import type { SqlPreview } from '../workers/sql-preview';

/** With more databases than this, their lists start folded. */
const OPEN_DATABASES = 3;

interface Props {
  databases: SqlPreview['databases'];
  /** As the setting `env.tables` is written. */
  value: string;
  disabled: boolean;
  onChange(value: string): void;
}

export function TableChoice({ databases, value, disabled, onChange }: Props): JSX.Element {
  const chosen = value.split(',').flatMap((name) => name.trim() || []);
  const without = (table: string): string[] => chosen.filter((name) => name.toLowerCase() !== table.toLowerCase());
  const box = (table: string): JSX.Element => (
    <label class="choice" key={table}>
      <input
        type="checkbox"
        checked={without(table).length < chosen.length}
        disabled={disabled}
        onChange={({ currentTarget }) =>
          onChange([...without(table), ...(currentTarget.checked ? [table] : [])].join())
        }
      />
      <code dir="auto">{table}</code>
    </label>
  );
  return (
    <fieldset class="stack tight">
      <legend>Tables</legend>
      <p class="hint">
        With none ticked, the model is shown all of a database’s tables. Tick some to show it only those, which makes
        the prompt shorter (<code>env.tables</code>).
      </p>
      {databases.map(({ name, tables }) => (
        <details key={name} class="tables" open={databases.length <= OPEN_DATABASES}>
          <summary>
            {name}: {counted(tables.length, 'table')}
          </summary>
          <div class="choices">{tables.map(box)}</div>
        </details>
      ))}
    </fieldset>
  );
}
