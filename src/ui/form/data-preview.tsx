import type { JSX } from 'preact';
import { useId } from 'preact/hooks';
import type { FilePreview } from '../../platform/browser/own-data';

interface Props {
  preview: FilePreview;
  /** Of the fields that a column can be mapped to. */
  labels: Record<string, string>;
  /** Takes the whole mapping, as the setting `columns` is written. */
  onMap(columns: string): void;
}

function Columns({ preview: { columns, roles, mapped }, labels, onMap }: Props): JSX.Element {
  const id = useId();
  const names = [...new Set(columns.map(({ name }) => name))];
  const choose = (role: string, name: string): void => {
    const kept = mapped.filter(([other, column]) => other !== role && column.toLowerCase() !== name.toLowerCase());
    const pairs = [...kept, ...(name === '' ? [] : [[role, name]])].map((pair) => pair.join('='));
    onMap(pairs.join(', '));
  };
  return (
    <div class="data-columns">
      {Object.entries(labels).map(([role, label]) => (
        <div class="field" key={role}>
          <label for={`${id}-${role}`}>{label} column</label>
          <select
            id={`${id}-${role}`}
            value={roles.find(([other]) => other === role)?.[1] ?? ''}
            onChange={({ currentTarget }) => choose(role, currentTarget.value)}
          >
            <option value="">By its name</option>
            {names.map((name) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </select>
        </div>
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
