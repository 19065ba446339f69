import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { fileSize } from '../format';
import { downloadsFor, nameAmong } from '../jobs';
import type { PageProps } from '../state/controller';
import type { RunSummary } from '../workers/manager';
import { BranchDialog } from './branch-dialog';
import { downloadRun } from './download';
import { ExportDialog } from './export-dialog';

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

interface Props extends PageProps {
  summary: RunSummary;
  compared: boolean;
  onCompare(on: boolean): void;
}

function NameField({ name, onDone }: { name: string; onDone(name?: string): void }): JSX.Element {
  const [text, setText] = useState(name);
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => field.current?.select(), []);
  const submit = (event: Event): void => {
    event.preventDefault();
    onDone(text.trim());
  };
  return (
    <form class="row" onSubmit={submit}>
      <input
        ref={field}
        type="text"
        aria-label="Name"
        maxLength={200}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={({ key }) => key === 'Escape' && onDone()}
      />
      <button type="submit">Done</button>
    </form>
  );
}

export function SavedRun({ summary, compared, onCompare, ...props }: Props): JSX.Element {
  const { state, controller } = props;
  const { page } = controller;
  const { id, created, header, checkpoints, bytes, problem = 'It was not saved to the end.' } = summary;
  const [doing, setDoing] = useState<'rename' | 'branch' | 'save' | 'export'>();
  const row = useRef<HTMLLIElement>(null);
  const name = nameAmong(state.runs, id);
  const [shown, busy, step] = [state.run?.id === id, state.activity !== 'idle', checkpoints.at(-1) ?? 0];

  const open = async (resume: boolean): Promise<void> => {
    if (!(shown || (await controller.open(id)))) return;
    controller.go('train');
    if (resume) await controller.training.resume({});
  };
  const rename = (text?: string): void => {
    setDoing(undefined);
    row.current?.querySelector<HTMLElement>('[aria-label^=Rename]')?.focus();
    if (text !== undefined) controller.onRuns(() => page.ask((manager) => manager.rename(id, text)));
  };
  const save = async (): Promise<void> => {
    if (doing === 'save') return;
    setDoing('save');
    await controller.onRuns(() => downloadRun(controller, id, name));
    setDoing(undefined);
  };
  const remove = (): void => {
    if (confirm(`Delete the run “${name}”, with its checkpoints and transcripts?`)) controller.delete(id);
  };
  const button = (label: string, disabled: boolean, onClick: () => void): JSX.Element => (
    <button type="button" aria-label={`${label} ${name}`} disabled={disabled} onClick={onClick}>
      {label}
    </button>
  );
  const fetches = downloadsFor(header?.config.model, header?.config.teacher.model);
  const facts = [
    header ? `Step ${step} of ${header.config.steps} · ${header.config.method}` : problem,
    fetches && `uses ${fetches}`,
    bytes && fileSize(bytes),
    DATE.format(created),
  ];
  return (
    <li ref={row} aria-current={shown}>
      <input
        type="checkbox"
        aria-label={`Compare ${name}`}
        disabled={!header}
        checked={compared}
        onChange={(event) => onCompare(event.currentTarget.checked)}
      />
      <div class="grow">
        {doing === 'rename' ? <NameField name={name} onDone={rename} /> : <strong dir="auto">{name}</strong>}
        <p class="hint">{facts.filter(Boolean).join(' · ')}</p>
      </div>
      <div class="row actions">
        {button('Open', !header || (busy && !shown), () => open(false))}
        {header && step < header.config.steps && button('Resume', busy, () => open(true))}
        {button('Branch', busy || checkpoints.length === 0 || !header, () => setDoing('branch'))}
        {button('Rename', false, () => setDoing('rename'))}
        {button(doing === 'save' ? 'Saving' : 'Save', !header || (busy && shown), save)}
        {button('Export', !header || checkpoints.length === 0, () => setDoing('export'))}
        {button('Delete', busy && shown, remove)}
      </div>
      {doing === 'branch' && <BranchDialog summary={summary} onClose={() => setDoing(undefined)} {...props} />}
      {doing === 'export' && <ExportDialog summary={summary} onClose={() => setDoing(undefined)} {...props} />}
    </li>
  );
}
