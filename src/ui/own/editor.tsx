/** The user's own environment on the first screen. It only holds text: nothing runs until she presses a button. */
import type { JSX } from 'preact';
import { useEffect, useId, useMemo, useState } from 'preact/hooks';
import { messageOf } from '../../core/errors';
import { readBundle } from '../../envs/own/bundle/stored';
import { summaryOf } from '../../envs/own/bundle/summary';
import { readSourceFile } from '../../platform/browser/source-file';
import { cannotReadOwnText, JOBS } from '../../settings/presets';
import { counted } from '../format';
import { Notice } from '../notice';
import { download } from '../runs/download';
import { Select } from '../select';
import type { PageProps } from '../state/controller';
import { earlierSources, keepSource, type OwnFolder, ownFolder, ownSource } from '../state/own-source';
import { useKept } from '../state/use-kept';
import { Addresses } from './addresses';
import { Checkup } from './checkup';
import { CodeEditor } from './code-editor';
import { FolderPicker } from './folder-picker';
import { folderOfBundle } from './kept-folders';
import './editor.css';

const LABEL = 'Environment, in JavaScript or TypeScript';

/** As text for the editor: the page does not depend on their code. */
const FILES = import.meta.glob<string>('../../../examples/{order-desk.ts,fix-function.ts,calendar.js}', {
  query: '?raw',
  import: 'default',
  eager: true,
});
const EXAMPLES = Object.fromEntries(Object.entries(FILES).map(([path, text]) => [path.replace(/.*\//, ''), text]));

/** Of a bundle, the editor shows the entry. */
const entryText = (source: string): string => readBundle(source)?.files[0].text ?? source;

/** Enough to tell texts apart in a menu. */
function labelOf(text: string, index: number): string {
  const lines = entryText(text).trim().split('\n');
  const first = lines.find((line) => line.trim() !== '' && !line.startsWith('import ')) ?? lines[0];
  return `Earlier text ${index + 1}, ${counted(lines.length, 'line')}: ${first.slice(0, 40)}`;
}

export function Editor(props: PageProps): JSX.Element {
  const { controller } = props;
  const { draft } = props.state;
  // A job with a warm start needs an example with a solution. Left untouched, the example is not kept as her text.
  const usual = EXAMPLES[JOBS[draft.preset].settings.warmStart ? 'calendar.js' : 'order-desk.ts'];
  const source = draft.source ?? ownSource() ?? usual;
  const shown = useMemo(() => entryText(source), [source]);
  const id = useId();
  const [error, setError] = useState<string>();
  const [earlier] = useKept(earlierSources);
  const example = Object.keys(EXAMPLES).find((name) => EXAMPLES[name] === source);
  const unreadable = !draft.folder && cannotReadOwnText(draft.settings.model?.trim() ?? '');

  const keep = (text: string, how: 'edit' | 'replace', folder?: OwnFolder): void => {
    const stored = keepSource(text, how, Object.values(EXAMPLES), folder);
    setError(stored ? undefined : 'The browser does not keep this text over a reload. Download it.');
  };
  useEffect(() => {
    // An edit renders the page at once, and an effect may run in the middle of another render.
    queueMicrotask(() => {
      const now = controller.page.state.draft;
      if (now.preset !== draft.preset) return;
      if (now.source === undefined) controller.edit({ source });
      else if (now.source !== (ownSource() ?? usual)) adopt(now.source);
      else if (!now.ownFolder && ownFolder()) controller.edit({ ownFolder: ownFolder() });
    });
  }, [draft]);

  const write = (text: string, how: 'edit' | 'replace', folder?: OwnFolder): void => {
    keep(text, how, folder);
    controller.edit({ source: text, ownFolder: folder });
  };
  const replace = (text: string, folder?: OwnFolder): void => write(text, 'replace', folder);
  /** Reset brings a run's text. It may be someone else's, so it gets a folder only if it was bundled from that one. */
  async function adopt(text: string): Promise<void> {
    const entry = readBundle(text)?.files[0];
    const folder = entry && (await folderOfBundle(text, entry.file));
    const now = controller.page.state.draft;
    if (now.source !== text) return;
    if (folder) replace(entryText(text), folder);
    else keep(text, 'replace', now.ownFolder); // another job's draft brings its own
  }
  const open = (input: HTMLInputElement): void => {
    const [file] = input.files ?? [];
    if (file) readSourceFile(file).then(replace, (problem) => setError(messageOf(problem)));
    input.value = '';
  };
  return (
    <div class="card stack">
      <div class="row controls">
        <Select
          label="Example"
          value={example ?? ''}
          options={[
            ...(example ? [] : [['', 'Your text'] as const]),
            ...Object.keys(EXAMPLES).map((name) => [name, name] as const),
            ...earlier.map((text, index) => [String(index), labelOf(text, index)] as const),
          ]}
          onChange={(name) => replace(EXAMPLES[name] ?? earlier[Number(name)])}
        />
        <div class="field">
          <label for={`${id}-file`}>Or open a file</label>
          <input
            id={`${id}-file`}
            type="file"
            accept=".js,.mjs,.ts,.mts"
            onChange={(event) => open(event.currentTarget)}
          />
        </div>
        <button type="button" onClick={() => download(new Blob([source]), 'environment', 'ts')}>
          Download
        </button>
        {earlier.length > 0 && (
          <button type="button" onClick={() => replace(earlier[0])}>
            Put the earlier text back
          </button>
        )}
      </div>
      <p>{LABEL}</p>
      <CodeEditor
        label={LABEL}
        value={shown}
        onChange={(text) => write(text, shown === source ? 'edit' : 'replace', draft.ownFolder)}
      />
      {shown !== source && <p class="hint">{summaryOf(source)} To edit it, first choose its folder.</p>}
      <FolderPicker text={source} folder={draft.ownFolder} onOpen={replace} />
      {error && <Notice kind="error">{error}</Notice>}
      {unreadable && <Notice kind="warning">{unreadable}</Notice>}
      <Addresses {...props} />
      <Checkup {...props} />
    </div>
  );
}
