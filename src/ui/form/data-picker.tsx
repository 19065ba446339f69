import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { DataCounts } from '../../host/browser/library';
import { counted, fileSize } from '../format';
import { Notice } from '../notice';
import { useAnswer } from '../state/use-answer';

interface Props {
  files: File[];
  onChange(files: File[]): void;
  count(files: File[]): Promise<DataCounts>;
}

function inWords({ questions, unanswerable, passages, chats }: DataCounts): string {
  if (questions + passages === 0) return counted(chats, 'chat');
  const without = unanswerable > 0 ? ` (${unanswerable.toLocaleString('en')} unanswerable)` : '';
  return `${counted(questions, 'question')}${without} and ${counted(passages, 'passage')}${chats > 0 ? `, with ${counted(chats, 'chat')}` : ''}`;
}

export function DataPicker({ files, onChange, count }: Props): JSX.Element {
  const [over, setOver] = useState(false);
  const { value: counts, error } = useAnswer(files.length > 0 ? files : undefined, count);
  // A file of the same name replaces the old one: it is most often that file, mended.
  const add = (added: File[]): void =>
    onChange([...files.filter((file) => !added.some(({ name }) => name === file.name)), ...added]);
  return (
    <fieldset class="stack">
      <legend>Data</legend>
      <label
        class={over ? 'drop over' : 'drop'}
        onDragOver={() => setOver(true)}
        onDragLeave={() => setOver(false)}
        onDrop={(event) => {
          setOver(false);
          add([...(event.dataTransfer?.files ?? [])]);
        }}
      >
        <span>
          Drop or <u>pick data files</u>
        </span>
        <span class="hint">Questions, passages or chats in JSON or JSONL</span>
        <input
          type="file"
          class="visually-hidden"
          multiple
          onChange={({ currentTarget }) => {
            add([...(currentTarget.files ?? [])]);
            currentTarget.value = ''; // or picking the same file again would do nothing
          }}
        />
      </label>
      {files.length > 0 && (
        <ul class="files">
          {files.map((file) => (
            <li key={file.name}>
              <span>
                {file.name} <span class="hint">{fileSize(file.size)}</span>
              </span>
              <button
                type="button"
                aria-label={`Remove ${file.name}`}
                onClick={() => onChange(files.filter((other) => other !== file))}
              >
                Remove
              </button>
            </li>
          ))}
        </ul>
      )}
      {error && <Notice kind="error">{error}</Notice>}
      <output class="counts">{files.length > 0 && !error && (counts ? inWords(counts) : 'Reading…')}</output>
    </fieldset>
  );
}
