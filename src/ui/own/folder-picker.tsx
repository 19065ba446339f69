/** The folder of an environment that has imports: choosing it and its entry, and what was bundled from it. */
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { InputError, messageOf } from '../../core/errors';
import { serialQueue } from '../../core/queue';
import { sleep } from '../../core/sleep';
import { checkLength } from '../../envs/own/bundle/stored';
import { summaryOf } from '../../envs/own/bundle/summary';
import { droppedIn } from '../../platform/browser/data-sources';
import { readSourceFile } from '../../platform/browser/source-file';
import { FileInput } from '../file-input';
import { Notice } from '../notice';
import { download } from '../runs/download';
import { Select } from '../select';
import type { OwnFolder } from '../state/own-source';
import { useAnswer } from '../state/use-answer';
import { droppedFolder, type GivenFolder, pickedFolder } from './given-folder';
import { entriesOf, entryAsRead, holdFolder, keepFolder, projectOf } from './kept-folders';

/** Of a pause in typing, after which the text is bundled. */
const PAUSE_MS = 600;
/** Large packages take seconds, and a text that was edited meanwhile is skipped. */
const inTurn = serialQueue();

interface Props {
  /** The editor's text. */
  text: string;
  folder?: OwnFolder;
  onOpen(text: string, folder?: OwnFolder): void;
}

export function FolderPicker({ text, folder, onOpen }: Props): JSX.Element {
  const [over, setOver] = useState(false);
  const [error, setError] = useState<string>();
  const attempt = (work: () => Promise<void>): void => {
    setError(undefined);
    work().catch((problem) => setError(messageOf(problem)));
  };
  async function open(next: OwnFolder, before?: OwnFolder): Promise<void> {
    const read = await (await projectOf(next)).read(next.entry);
    checkLength(next.entry, read);
    await keepFolder(next);
    // She chooses a folder again for its other files, and keeps her edits unless the entry changed there too.
    onOpen(before && (await entryAsRead(before)) === read ? text : read, next);
  }
  function take(given: GivenFolder): Promise<void> {
    if (given.entries.length === 0) throw new InputError(`${given.name} has no JavaScript or TypeScript file.`);
    const same = folder?.name === given.name && given.entries.includes(folder.entry) ? folder : undefined;
    return open(holdFolder(given, same?.entry ?? given.entries[0]), same);
  }
  function drop(event: DragEvent): void {
    const [item, ...more] = droppedIn(event);
    setOver(false);
    attempt(async () => {
      if (!item || more.length > 0) throw new InputError('Drop one folder, which holds all the files, or one file.');
      if (item instanceof File) onOpen(await readSourceFile(item));
      else await take(await droppedFolder(item as FileSystemDirectoryEntry));
    });
  }
  return (
    <>
      <label
        class={over ? 'drop over' : 'drop'}
        onDragOver={() => setOver(true)}
        onDragLeave={() => setOver(false)}
        onDrop={drop}
      >
        <span>
          Drop or <u>choose the environment’s folder</u>
        </span>
        <span class="hint">For code that imports other files or packages. Only those are read.</span>
        <FileInput hidden folder onPick={(picked) => attempt(async () => take(pickedFolder(picked)))} />
      </label>
      {error && <Notice kind="error">{error}</Notice>}
      {folder && <Imports text={text} folder={folder} onEntry={(entry) => attempt(() => open({ ...folder, entry }))} />}
    </>
  );
}

function Imports(props: { text: string; folder: OwnFolder; onEntry(entry: string): void }): JSX.Element {
  const { text, folder, onEntry } = props;
  const question = useMemo(() => ({ text, folder }), [text, folder]);
  const { value, error } = useAnswer(
    question,
    async (asked, signal) => {
      await sleep(PAUSE_MS);
      const { source, isKept } = await inTurn(async () => {
        signal.throwIfAborted();
        return (await import('./bundling')).bundled(text, folder);
      });
      return { asked, isKept, bundle: source === text ? undefined : source };
    },
    true,
  );
  const { bundle, isKept = true } = value ?? {};
  const summary = useMemo(() => bundle && summaryOf(bundle), [bundle]);
  return (
    <>
      <div class="row controls">
        <Select
          label={`Entry file in ${folder.name}`}
          value={folder.entry}
          options={entriesOf(folder).map((path) => [path, path] as const)}
          onChange={onEntry}
        />
        {bundle && (
          <button
            type="button"
            disabled={value?.asked !== question}
            onClick={() => download(new Blob([bundle]), 'bundle', 'js')}
          >
            Download the bundle
          </button>
        )}
      </div>
      {error ? <Notice kind="error">{error}</Notice> : <output class="hint">{value ? summary : 'Reading…'}</output>}
      {!isKept && (
        <Notice kind="warning">The browser does not keep these files. After a reload, choose the folder again.</Notice>
      )}
    </>
  );
}
