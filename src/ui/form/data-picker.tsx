import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { messageOf } from '../../core/errors';
import { type Added, droppedIn, fromAddress, fromDrop, fromPickedFolder } from '../../platform/browser/data-sources';
import { withMapping } from '../../platform/browser/file-columns';
import { FileInput } from '../file-input';
import { counted, fileSize } from '../format';
import { Notice } from '../notice';
import { kept } from '../state/kept';
import { useAnswer } from '../state/use-answer';
import { useKept } from '../state/use-kept';
import type { DataCounts } from '../workers/manager';
import { DataPreview } from './data-preview';
import './data-picker.css';
import { JOBS } from '../../settings/presets';

/** A folder may hold thousands. */
const FILES_LISTED = 20;

/** What a job's data is. */
export interface DataKind {
  /** Whether a folder is searched for databases and their questions, or for documents. */
  forDatabases: boolean;
  hint: string;
  /** The fields that a column can be mapped to, with their labels. */
  roles: Record<string, string>;
  inWords(counts: DataCounts): string;
  /** Public data to try the job on, which is offered while there are no files. */
  example?: { label: string; about: string; fetch(): Promise<Added> };
}

interface Props {
  kind?: DataKind;
  files: File[];
  onChange(files: File[]): void;
  count(files: File[]): Promise<DataCounts>;
}

function inWords({ questions, unanswerable, passages, chats, databases, sqlQuestions }: DataCounts): string {
  if (databases + sqlQuestions > 0) return `For databases and gold queries, choose the job “${JOBS.sql.label}”.`;
  if (questions + passages === 0) return counted(chats, 'chat');
  const without = unanswerable > 0 ? ` (${unanswerable.toLocaleString('en')} unanswerable)` : '';
  return `${counted(questions, 'question')}${without} and ${counted(passages, 'passage')}${chats > 0 ? `, with ${counted(chats, 'chat')}` : ''}`;
}

const DOCUMENTS: DataKind = {
  forDatabases: false,
  hint: 'Questions, passages or chats: JSON, CSV, Excel, Parquet, text, Markdown or PDF',
  roles: { question: 'Question', answers: 'Answers', title: 'Passage title', text: 'Passage text' },
  inWords,
};

export function DataPicker({ kind = DOCUMENTS, files, onChange, count }: Props): JSX.Element {
  const { forDatabases, example } = kind;
  const [over, setOver] = useState(false);
  const [address, setAddress] = useKept(kept('data-address', '', 'page')); // not stored, since it may hold a token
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
  const addPicked = (picked: File[]): void => {
    setAdding({});
    add(picked);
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
          addFrom(() => fromDrop(dropped, forDatabases));
        }}
      >
        <span>
          Drop or <u>pick data files</u>
        </span>
        <span class="hint">{kind.hint}</span>
        <FileInput hidden multiple onPick={addPicked} />
      </label>
      <div class="row data-address">
        <label class="button">
          Pick a folder
          <FileInput hidden folder onPick={(picked) => addFrom(() => fromPickedFolder(picked, forDatabases))} />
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
      {example && files.length === 0 && (
        <div class="row">
          <p class="hint grow">{example.about}</p>
          <button type="button" aria-disabled={adding.busy} onClick={() => adding.busy || addFrom(example.fetch)}>
            {example.label}
          </button>
        </div>
      )}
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
                {preview && (preview.columns.length > 0 || (!preview.error && preview.format !== 'SQLite')) && (
                  <DataPreview preview={preview} labels={kind.roles} onMap={map} />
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
        {adding.busy ? 'Reading…' : files.length > 0 && !error && (counts && fresh ? kind.inWords(counts) : 'Reading…')}
      </output>
    </fieldset>
  );
}
