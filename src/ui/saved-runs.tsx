import type { JSX } from 'preact';
import type { RunSummary } from '../host/browser/library';
import { shortModelName } from './format';
import { Notice } from './notice';
import type { PageProps } from './state/controller';

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

function SavedRun({ summary, state, controller }: PageProps & { summary: RunSummary }): JSX.Element {
  const { id, created, header, checkpoints, problem } = summary;
  const lastStep = checkpoints.at(-1) ?? 0;
  const name = header ? shortModelName(header.config.model) : 'Unreadable run';
  const label = `${name} of ${DATE.format(created)}`;
  const [shown, busy] = [state.run?.id === id, state.activity !== 'idle'];
  const remove = (): void => {
    if (confirm(`Delete the run ${label}, with its checkpoints and transcripts?`)) controller.delete(id);
  };
  return (
    <li aria-current={shown}>
      <div>
        <strong>{name}</strong>
        <p class="hint">
          {header ? `Step ${lastStep} of ${header.config.steps} · ${header.config.method}` : problem}
          <br />
          {DATE.format(created)}
        </p>
      </div>
      <button type="button" aria-label={`Open ${label}`} disabled={busy || !header} onClick={() => controller.open(id)}>
        Open
      </button>
      <button type="button" aria-label={`Delete ${label}`} disabled={busy && shown} onClick={remove}>
        Delete
      </button>
    </li>
  );
}

export function SavedRuns({ state, controller }: PageProps): JSX.Element {
  return (
    <section class="card saved" aria-labelledby="saved-title">
      <h2 id="saved-title">Saved runs</h2>
      {state.errors.list && <Notice kind="error">{state.errors.list}</Notice>}
      {state.runs.length === 0 ? (
        <p class="hint">None yet.</p>
      ) : (
        <ul>
          {state.runs.map((summary) => (
            <SavedRun key={summary.id} summary={summary} state={state} controller={controller} />
          ))}
        </ul>
      )}
    </section>
  );
}
