import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { RunConfig } from '../../core/config';
import type { SettingInfo } from '../../core/settings';
import { lastStepOf, type RunView } from '../../host/browser/run-view';
import { findSetting, SettingField } from '../form/setting-field';
import type { PageProps } from '../state/controller';

/** What Resume offers to add to a finished run. */
const MORE_STEPS = 10;

/** Or a double click on Resume would stop the run again. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail > 1) event.preventDefault();
}

/** Stop and Resume are one button, so that it keeps the focus. */
export function Controls(props: PageProps & { run: RunView; settings: SettingInfo[] }): JSX.Element {
  const { run, settings, state, controller } = props;
  const [edits, setEdits] = useState<{ steps?: string; backend?: string }>({});
  const { steps = String(run.config.steps + (run.done ? MORE_STEPS : 0)), backend = run.config.backend } = edits;
  const resting = state.activity === 'idle' || state.activity === 'preparing';

  const submit = (event: Event): void => {
    event.preventDefault();
    if (resting) controller.resume({ steps: Number(steps), backend: backend as RunConfig['backend'] });
    else controller.stop();
    setEdits({});
  };
  return (
    <form class="controls" aria-label="Stop or resume" onSubmit={submit}>
      {resting && (
        <>
          <SettingField
            label="Resume on"
            setting={findSetting(settings, 'backend')}
            value={backend}
            onChange={(value) => setEdits({ ...edits, backend: value })}
          />
          <SettingField
            label="Up to step"
            setting={findSetting(settings, 'steps')}
            value={steps}
            min={lastStepOf(run)}
            onChange={(value) => setEdits({ ...edits, steps: value })}
          />
        </>
      )}
      <button
        type="submit"
        onClick={ignoreSecondClick}
        aria-disabled={state.activity === 'stopping' || state.activity === 'preparing'}
      >
        {resting ? 'Resume' : 'Stop'}
      </button>
    </form>
  );
}
