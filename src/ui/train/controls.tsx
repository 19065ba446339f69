import type { JSX } from 'preact';
import type { RunConfig } from '../../core/config';
import { KeyField } from '../form/key-field';
import { TokenField } from '../form/token-field';
import { isFromHub } from '../format';
import { Select } from '../select';
import type { PageProps } from '../state/controller';
import { endpointOfRun } from '../state/endpoint';
import { kept } from '../state/kept';
import { serverIn } from '../state/server';
import { useKept } from '../state/use-kept';
import { lastStepOf, type RunView } from '../workers/run-view';

/** What Resume offers to add to a finished run. */
const MORE_STEPS = 10;

interface Edits {
  steps?: string;
  backend?: RunConfig['backend'];
}

/** Or a double click on Resume would pause the run again. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail > 1) event.preventDefault();
}

/** Pause and Resume are one button, and no button is ever disabled outright, so that each keeps the focus. */
export function Controls({ run, state, controller }: PageProps & { run: RunView }): JSX.Element {
  const [edits, setEdits] = useKept(kept<Edits>(`run/${run.id}/controls`, {}));
  const { steps = String(run.config.steps + (run.done ? MORE_STEPS : 0)), backend = run.config.backend } = edits;
  const resting = state.activity === 'idle';
  const offers = (path: string): boolean => resting && !state.hide.includes('settings') && !state.hide.includes(path);
  const endpoint = endpointOfRun(run);
  const server = serverIn(run.settings);
  const downloads = [run.config.model, run.config.teacher.model].some((model) => model && isFromHub(model));
  const backends = state.about?.settings.find(({ path }) => path === 'backend')?.choices ?? [backend];

  const moreUnasked = run.done && !offers('steps');

  // Only what was chosen here is sent, since another tab may have changed the rest.
  const submit = (event: Event): void => {
    event.preventDefault();
    const last = edits.steps !== undefined || run.done ? Number(steps) : undefined;
    if (resting) controller.training.resumeFromControls({ steps: last, backend: edits.backend });
    else controller.training.pause();
    setEdits(undefined);
  };
  const stepOnce = (): void => {
    if (!resting) return;
    controller.training.resumeFromControls({ backend: edits.backend }, true);
    setEdits({ steps: edits.steps });
  };
  return (
    <form class="row controls" aria-label="Pause or resume" onSubmit={submit}>
      {resting && endpoint && <KeyField address={endpoint} keys={controller.training.keys} />}
      {resting && server && (
        <p class="hint">
          Resuming {run.config.env.source === undefined ? 'plays episodes on the' : 'calls the tools of the MCP'} server
          at <code>{server}</code>.
        </p>
      )}
      {resting && state.errors.run && downloads && <TokenField />}
      {offers('backend') && (
        <Select
          label="Resume on"
          value={backend}
          options={backends.map((name) => [name, name])}
          onChange={(value) => setEdits({ ...edits, backend: value as Edits['backend'] })}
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
          {resting ? (moreUnasked ? `Resume, up to step ${steps}` : 'Resume') : 'Pause'}
        </button>
        <button type="button" aria-disabled={!resting} onClick={stepOnce}>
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
