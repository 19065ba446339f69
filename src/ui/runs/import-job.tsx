/** The job that an imported adapter is to go on with: its environment, its data and its settings. */
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { ENVIRONMENTS } from '../../envs/list';
import type { Plan } from '../../settings/plan';
import { JOBS } from '../../settings/presets';
import { DataPicker } from '../form/data-picker';
import { SettingsForm } from '../form/settings-form';
import { TASKS } from '../own/task-files';
import { Select } from '../select';
import { DATABASES } from '../sql/sql-inputs';
import type { PageProps } from '../state/controller';
import { useProblems } from '../state/use-problems';
import type { Importing } from '../workers/exchange-worker';
import { FileField } from './file-field';

/** The adapter decides these. */
const DECIDED = /^(tuning$|lora\.|warmStart\.)/;

interface Props extends PageProps {
  /** What the adapter says of its run. */
  plan: Plan;
  form: Importing;
  onEdit(change: Partial<Importing>): void;
}

export function ImportJob({ plan, form, onEdit, state: { about, hide }, controller }: Props): JSX.Element {
  const [asked, setAsked] = useState(false);
  const job = form.preset ?? plan.preset;
  const usual = { ...about?.presets[job], ...(form.preset === undefined && plan.settings) };
  const environment = ENVIRONMENTS.find(({ name }) => name === (form.settings['env.name'] ?? usual['env.name']));
  const asTasks = environment?.takesRows ? 'always' : undefined;
  const problems = useProblems(controller, { preset: job, settings: form.settings });
  const chooseJob = (preset: string): void =>
    onEdit({ preset: preset === plan.preset ? undefined : preset, environment: undefined, settings: {} });
  return (
    <>
      <Select
        label="Job"
        value={job}
        options={Object.entries(JOBS).map(([preset, { label }]) => [preset, label])}
        onChange={chooseJob}
      />
      {environment?.origin === 'file' && (
        <>
          <p>
            {plan.source === undefined
              ? 'The adapter came without its environment. Pick the file that it was trained on.'
              : 'The adapter came with its environment, and making the run will run that code in a sandbox. You may pick another.'}{' '}
            If its tasks came from files, add those too.
          </p>
          <FileField label="Environment file" onPick={([file]) => onEdit({ environment: file })} />
        </>
      )}
      {(environment?.data || environment?.takesRows || form.data.length > 0) && (
        <DataPicker
          key={job}
          kind={environment?.data?.kind === 'databases' ? DATABASES : asTasks && TASKS}
          files={form.data}
          onChange={(data) => onEdit({ data })}
          count={(files) => controller.page.ask((manager) => manager.count(files, form.settings.columns, asTasks))}
        />
      )}
      {about && !hide.includes('settings') && (
        <details onToggle={() => setAsked(true)}>
          <summary>Settings</summary>
          {asked && (
            <SettingsForm
              settings={about.settings.filter(({ path }) => !DECIDED.test(path))}
              usual={usual}
              changed={form.settings}
              hide={hide}
              problems={problems.settings}
              onChange={(settings) => onEdit({ settings })}
            />
          )}
        </details>
      )}
    </>
  );
}
