import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Plan } from '../../settings/plan';
import { Dialog } from '../dialog';
import { SettingsForm } from '../form/settings-form';
import { nameAmong } from '../jobs';
import { Notice } from '../notice';
import { Select } from '../select';
import type { PageProps } from '../state/controller';
import { kept } from '../state/kept';
import { useKept } from '../state/use-kept';
import { useProblems } from '../state/use-problems';
import { useViews } from '../state/use-views';
import type { RunSummary } from '../workers/manager';
import { useWork } from './use-work';

export function BranchDialog({
  summary,
  onClose,
  ...props
}: PageProps & { summary: RunSummary; onClose(): void }): JSX.Element {
  const { state, controller } = props;
  const { id, checkpoints } = summary;
  const [run] = useViews([id], props).views;
  const [step, setStep] = useState(checkpoints[checkpoints.length - 1]);
  const [changed, setChanged] = useKept(kept<Plan['settings']>(`run/${id}/branch`, {}));
  const { busy, error, start } = useWork();
  const [tried, setTried] = useState<string>();
  const asked = JSON.stringify([step, changed]);
  const problems = useProblems(controller, run && { ...run.plan, settings: { ...run.plan.settings, ...changed } });

  function branch(event: Event): void {
    event.preventDefault();
    if (busy) return;
    setTried(asked);
    start(async () => {
      const name = `${nameAmong(state.runs, id)}, from step ${step}`;
      const made = await controller.page.ask((manager) => manager.branch(id, step, changed, name));
      setChanged(undefined);
      onClose();
      if (await controller.open(made)) controller.go('train');
    });
  }
  return (
    <Dialog title="Branch from a checkpoint" onClose={onClose}>
      <form class="stack" onSubmit={branch}>
        <p>
          A branch is a new run with this one’s history up to the checkpoint. It keeps the model and the tasks, and
          waits for Resume.
        </p>
        <Select
          label="Checkpoint"
          value={String(step)}
          options={checkpoints.map((kept) => [String(kept), `Step ${kept}`])}
          onChange={(value) => setStep(Number(value))}
        />
        {run && state.about && !state.hide.includes('settings') && (
          <SettingsForm
            settings={state.about.settings.filter(({ fixedInBranch }) => !fixedInBranch)}
            usual={run.settings}
            changed={changed}
            hide={state.hide}
            problems={problems.settings}
            onChange={setChanged}
          />
        )}
        {error && tried === asked && <Notice kind="error">{error}</Notice>}
        <button type="submit" class="primary" aria-disabled={busy}>
          Make the branch
        </button>
      </form>
    </Dialog>
  );
}
