import type { JSX } from 'preact';
import type { FilePreview } from '../../platform/browser/own-data';
import { Select } from '../select';

interface Props {
  preview: FilePreview;
  /** Of the fields that a column can be mapped to. */
  labels: Record<string, string>;
  /** Takes the whole mapping, as the setting `columns` is written. */
  onMap(columns: string): void;
}

function Columns({ preview: { columns, roles, mapped }, labels, onMap }: Props): JSX.Element {
  const options = [...new Set(columns.map(({ name }) => name))].map((name) => [name, name] as const);
  const choose = (role: string, name: string): void => {
    const kept = mapped.filter(([other, column]) => other !== role && column.toLowerCase() !== name.toLowerCase());
    const pairs = [...kept, ...(name === '' ? [] : [[role, name]])].map((pair) => pair.join('='));
    onMap(pairs.join(', '));
  };
  return (
    <div class="data-columns">
      {Object.entries(labels).map(([role, label]) => (
        <Select
          key={role}
          label={`${label} column`}
          value={roles.find(([other]) => other === role)?.[1] ?? ''}
          options={[['', 'By its name'], ...options]}
          onChange={(name) => choose(role, name)}
        />
      ))}
    </div>
  );
}

/** It is open if the file could not be read, since a mapping may mend that. */
export function DataPreview(props: Props): JSX.Element {
  const { shape, format, error, samples, columns } = props.preview;
  const unread = columns.filter(({ field }) => !field).map(({ name }) => name);
  return (
    <details class="data-preview" ref={(details) => void (details && error && details.setAttribute('open', ''))}>
      <summary>{error ? `${format}: not read` : shape}</summary>
      <div class="stack tight">
        {columns.length > 0 && <Columns {...props} />}
        {samples.map(({ kind, head, body }, index) => (
          <p key={index}>
            <span class="hint">{kind}</span> <b>{head}</b> {body}
          </p>
        ))}
        {unread.length > 0 && <p class="hint">Columns not read: {unread.join(', ')}</p>}
      </div>
    </details>
  );
}
