import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { messageOf } from '../../core/errors';
import { type Added, fromAddress, fromDrop, fromPickedFolder } from '../../host/browser/data-sources';
import { withMapping } from '../../host/browser/file-columns';
import type { DataCounts } from '../../host/browser/library';
import { counted, fileSize } from '../format';
import { Notice } from '../notice';
import { useAnswer } from '../state/use-answer';
import { DataPreview } from './data-preview';
import './data-picker.css';

/** A folder may hold thousands. */
const FILES_LISTED = 20;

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

/** A drop's items can be asked for only during its event. */
function droppedIn({ dataTransfer }: DragEvent): (File | FileSystemEntry)[] {
  return [...(dataTransfer?.items ?? [])].flatMap((item): (File | FileSystemEntry)[] => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return [entry];
    return file ? [file] : [];
  });
}

export function DataPicker({ files, onChange, count }: Props): JSX.Element {
  const [over, setOver] = useState(false);
  const [address, setAddress] = useState('');
  const [adding, setAdding] = useState<{ busy?: boolean; note?: string; error?: string }>({});
  // The last answer is kept meanwhile, so that a column's menu stays in place while its choice is tried.
  const answer = useAnswer(
    files.length > 0 ? files : undefined,
    async (asked) => ({ asked, counts: await count(asked) }),
    true,
  );
  const counts = files.length > 0 ? answer.value?.counts : undefined;
  const fresh = answer.value?.asked === files;
  const error = files.length > 0 ? (answer.error ?? (fresh ? counts?.error : undefined)) : undefined;
  const latest = useRef(files);
  latest.current = files;

  // A file of the same name replaces the old one: it is most often that file, mended.
  const add = (added: File[]): void => {
    const names = new Set(added.map(({ name }) => name));
    onChange([...latest.current.filter(({ name }) => !names.has(name)), ...added]);
  };
  const addFrom = async (source: () => Added | Promise<Added>): Promise<void> => {
    setAdding({ busy: true });
    try {
      const { files: added, note } = await source();
      add(added);
      setAdding({ note });
    } catch (failure) {
      setAdding({ error: messageOf(failure) });
    }
  };
  const fetchAddress = (): void => void (adding.busy || addFrom(() => fromAddress(address)));
  const remove = (kept: File[]): void => {
    setAdding({});
    onChange(kept);
  };

  const previews = new Map(counts?.previews.map((preview) => [preview.name, preview]));
  const listed = files.filter(({ name }, index) => index < FILES_LISTED || previews.get(name)?.error);
  const notes = [adding.note ?? [], ...[...previews.values()].map((preview) => preview.notes)].flat();
  return (
    <fieldset class="stack">
      <legend>Data</legend>
      <label
        class={over ? 'drop over' : 'drop'}
        onDragOver={() => setOver(true)}
        onDragLeave={() => setOver(false)}
        onDrop={(event) => {
          setOver(false);
          const dropped = droppedIn(event);
          addFrom(() => fromDrop(dropped));
        }}
      >
        <span>
          Drop or <u>pick data files</u>
        </span>
        <span class="hint">Questions, passages or chats: JSON, CSV, Excel, Parquet, text, Markdown or PDF</span>
        <input
          type="file"
          class="visually-hidden"
          multiple
          onChange={({ currentTarget }) => {
            setAdding({});
            add([...(currentTarget.files ?? [])]);
            currentTarget.value = ''; // or picking the same file again would do nothing
          }}
        />
      </label>
      <div class="row data-address">
        <label class="button">
          Pick a folder
          <input
            type="file"
            class="visually-hidden"
            ref={(input) => input?.setAttribute('webkitdirectory', '')}
            onChange={({ currentTarget }) => {
              const picked = [...(currentTarget.files ?? [])];
              currentTarget.value = '';
              addFrom(() => fromPickedFolder(picked));
            }}
          />
        </label>
        <input
          type="text"
          inputMode="url"
          aria-label="Address of a data file"
          placeholder="https://…"
          value={address}
          onInput={({ currentTarget }) => setAddress(currentTarget.value)}
          onKeyDown={(event) => {
            if (event.key !== 'Enter') return;
            event.preventDefault(); // or the form would start training
            fetchAddress();
          }}
        />
        <button type="button" aria-disabled={adding.busy} onClick={fetchAddress}>
          Fetch
        </button>
      </div>
      {files.length > 0 && (
        <ul class="files data-files">
          {listed.map((file) => {
            const preview = previews.get(file.name);
            const map = (columns: string): void =>
              onChange(files.map((other) => (other === file ? withMapping(file, columns) : other)));
            return (
              <li key={file.name}>
                <span>
                  {file.name} <span class="hint">{fileSize(file.size)}</span>
                </span>
                <button
                  type="button"
                  aria-label={`Remove ${file.name}`}
                  onClick={() => remove(files.filter((other) => other !== file))}
                >
                  Remove
                </button>
                {preview && (!preview.error || preview.columns.length > 0) && (
                  <DataPreview preview={preview} onMap={map} />
                )}
              </li>
            );
          })}
          {files.length > listed.length && (
            <li>
              <span>and {counted(files.length - listed.length, 'more file')}</span>
              <button type="button" onClick={() => remove([])}>
                Remove all
              </button>
            </li>
          )}
        </ul>
      )}
      {notes.slice(0, FILES_LISTED).map((note) => (
        <p class="hint" key={note}>
          {note}
        </p>
      ))}
      {notes.length > FILES_LISTED && <p class="hint">and {counted(notes.length - FILES_LISTED, 'more note')}</p>}
      {adding.error && <Notice kind="error">{adding.error}</Notice>}
      {error && <Notice kind="error">{error}</Notice>}
      <output class="counts">
        {adding.busy ? 'Reading…' : files.length > 0 && !error && (counts && fresh ? inWords(counts) : 'Reading…')}
      </output>
    </fieldset>
  );
}
