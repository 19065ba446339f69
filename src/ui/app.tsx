import type { JSX } from 'preact';
import { RunForm } from './form/run-form';
import { Notice } from './notice';
import { RunPanel } from './run/run-panel';
import { SavedRuns } from './saved-runs';
import type { PageProps } from './state/controller';

export function App({ state, controller }: PageProps): JSX.Element | null {
  const { about, run, errors } = state;
  if (errors.page) return <Notice kind="error">{errors.page}</Notice>;
  if (!about) return null;
  return (
    <>
      {about.storageProblem && (
        <Notice kind="warning">
          Runs are kept in memory only, and are lost when this page is closed or reloaded. {about.storageProblem}
        </Notice>
      )}
      <div class="layout">
        <RunForm about={about} state={state} controller={controller} />
        {run ? (
          <RunPanel
            key={run.id}
            run={run}
            settings={about.presets[about.defaultPreset]}
            state={state}
            controller={controller}
          />
        ) : (
          <p class="run empty">Press Train. The curve and transcripts appear here.</p>
        )}
        <SavedRuns state={state} controller={controller} />
      </div>
    </>
  );
}
