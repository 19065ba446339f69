/** The user's own environment on the first screen. It only holds text: nothing runs until she presses a button. */
import type { JSX } from 'preact';
import { useEffect, useId, useState } from 'preact/hooks';
import { messageOf } from '../../core/errors';
import { readSourceFile } from '../../platform/browser/source-file';
import { cannotReadOwnText } from '../../settings/presets';
import { Notice } from '../notice';
import { Select } from '../select';
import { keepText, keptText } from '../state/bookmarks';
import type { PageProps } from '../state/controller';
import { Checkup } from './checkup';
import { CodeEditor } from './code-editor';
import './editor.css';

const LABEL = 'Environment, in JavaScript or TypeScript';

/** As text for the editor: the page does not depend on their code. */
const FILES = import.meta.glob<string>('../../../examples/{order-desk.ts,fix-function.ts,calendar.js}', {
  query: '?raw',
  import: 'default',
  eager: true,
});
const EXAMPLES = Object.fromEntries(Object.entries(FILES).map(([path, text]) => [path.replace(/.*\//, ''), text]));

export function Editor(props: PageProps): JSX.Element {
  const { controller } = props;
  const { draft } = props.state;
  const source = draft.source ?? keptText() ?? EXAMPLES['calendar.js'];
  const id = useId();
  const [error, setError] = useState<string>();
  const [replaced, setReplaced] = useState<string>();
  const example = Object.keys(EXAMPLES).find((name) => EXAMPLES[name] === source);
  const unreadable = !draft.folder && cannotReadOwnText(draft.settings.model?.trim() ?? '');
  useEffect(() => {
    // An edit renders the page at once, and an effect may run in the middle of another render.
    queueMicrotask(() => {
      const now = controller.page.state.draft;
      if (now.preset === draft.preset && now.source === undefined) controller.edit({ source });
    });
  }, [draft]);

  const write = (text: string): void => {
    controller.edit({ source: text });
    setError(keepText(text) ? undefined : 'The browser does not keep this text over a reload. Copy it to a file.');
  };
  const replace = (text: string): void => {
    if (example === undefined) setReplaced(source);
    write(text);
  };
  const open = (input: HTMLInputElement): void => {
    const [file] = input.files ?? [];
    if (file) readSourceFile(file).then(replace, (problem) => setError(messageOf(problem)));
    input.value = '';
  };
  const putBack = (text: string): void => {
    setReplaced(example === undefined ? source : undefined);
    write(text);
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
          ]}
          onChange={(name) => replace(EXAMPLES[name])}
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
        {replaced !== undefined && (
          <button type="button" onClick={() => putBack(replaced)}>
            Put the earlier text back
          </button>
        )}
      </div>
      <p>{LABEL}</p>
      <CodeEditor label={LABEL} value={source} onChange={write} />
      {error && <Notice kind="error">{error}</Notice>}
      {unreadable && <Notice kind="warning">{unreadable}</Notice>}
      <Checkup {...props} />
    </div>
  );
}
