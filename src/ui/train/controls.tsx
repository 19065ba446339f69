import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { RunConfig } from '../../core/config';
import { KeyField } from '../form/key-field';
import { TokenField } from '../form/token-field';
import { isFromHub } from '../format';
import { Select } from '../select';
import type { PageProps } from '../state/controller';
import { endpointIn } from '../state/endpoint';
import { serverIn } from '../state/server';
import { lastStepOf, type RunView } from '../workers/run-view';

/** What Resume offers to add to a finished run. */
const MORE_STEPS = 10;

/** Or a double click on Resume would pause the run again. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail > 1) event.preventDefault();
}

/** Pause and Resume are one button, and no button is ever disabled outright, so that each keeps the focus. */
export function Controls({ run, state, controller }: PageProps & { run: RunView }): JSX.Element {
  const [edits, setEdits] = useState<{ steps?: string; backend?: string }>({});
  const { steps = String(run.config.steps + (run.done ? MORE_STEPS : 0)), backend = run.config.backend } = edits;
  const resting = state.activity === 'idle';
  const offers = (path: string): boolean => resting && !state.hide.includes('settings') && !state.hide.includes(path);
  const endpoint = endpointIn(run.settings);
  const server = serverIn(run.settings);
  const downloads = [run.config.model, run.config.teacher.model].some((model) => model && isFromHub(model));
  const backends = state.about?.settings.find(({ path }) => path === 'backend')?.choices ?? [backend];

  const submit = (event: Event): void => {
    event.preventDefault();
    if (resting) controller.training.resume({ steps: Number(steps), backend: backend as RunConfig['backend'] });
    else controller.training.pause();
    setEdits({});
  };
  return (
    <form class="row controls" aria-label="Pause or resume" onSubmit={submit}>
      {resting && endpoint && <KeyField address={endpoint} keys={controller.training.keys} />}
      {resting && server && (
        <p class="hint">
          Resuming plays episodes on the server at <code>{server}</code>.
        </p>
      )}
      {resting && state.errors.run && downloads && <TokenField />}
      {offers('backend') && (
        <Select
          label="Resume on"
          value={backend}
          options={backends.map((name) => [name, name])}
          onChange={(value) => setEdits({ ...edits, backend: value })}
        />
      )}
      {offers('steps') && (
        <label class="field">
          Up to step
          <input
            type="number"
            required
            min={lastStepOf(run)}
            value={steps}
            onInput={(event) => setEdits({ ...edits, steps: event.currentTarget.value })}
          />
        </label>
      )}
      <div class="row">
        <button type="submit" class="primary" onClick={ignoreSecondClick} aria-disabled={state.activity === 'pausing'}>
          {resting ? 'Resume' : 'Pause'}
        </button>
        <button type="button" aria-disabled={!resting} onClick={() => controller.training.stepOnce()}>
          One step
        </button>
        <button
          type="button"
          title="Back to the untrained agent. This run stays saved."
          onClick={() => controller.reset()}
        >
          Reset
        </button>
      </div>
    </form>
  );
}
