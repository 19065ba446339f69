import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Draft } from '../../host/browser/draft';
import type { About } from '../../host/browser/library';
import { Notice } from '../notice';
import type { PageProps } from '../state/controller';
import { DataPicker } from './data-picker';
import { JOBS } from './jobs';
import { ModelPicker } from './model-picker';
import { OtherSettings } from './other-settings';
import { findSetting, SettingField } from './setting-field';

/** The settings that get a field, with their labels. */
const FIELDS = { backend: 'Backend', method: 'Method', steps: 'Steps', seed: 'Seed' };

function freshDraft({ presets }: About, preset: string): Draft {
  const value = (path: string): string => String(findSetting(presets[preset], path).default);
  const fields = Object.fromEntries(Object.keys(FIELDS).map((path) => [path, value(path)]));
  return { preset, model: value('model'), data: [], fields, lines: '' };
}

export function RunForm({ about, state, controller }: PageProps & { about: About }): JSX.Element {
  // Each job keeps its own draft, so that a look at another loses nothing.
  const [preset, setPreset] = useState(about.defaultPreset);
  const [drafts, setDrafts] = useState(() =>
    Object.fromEntries(Object.keys(JOBS).map((name) => [name, freshDraft(about, name)])),
  );
  const [draft, settings, job] = [drafts[preset], about.presets[preset], JOBS[preset]];
  const edit = (change: Partial<Draft>): void =>
    setDrafts((before) => ({ ...before, [preset]: { ...before[preset], ...change } }));
  const others = settings.filter(({ path }) => !(path in FIELDS) && path !== 'model' && path !== 'data');

  // The focus went to the new run, which is gone if it could not start.
  const train = useRef<HTMLButtonElement>(null);
  const { activity, errors } = state;
  useEffect(() => {
    if (errors.form) train.current?.focus();
  }, [errors.form]);

  const submit = (event: Event): void => {
    event.preventDefault();
    controller.start(draft);
  };
  return (
    <form class="card new-run" aria-labelledby="new-run-title" onSubmit={submit}>
      <h2 id="new-run-title">New run</h2>
      <div class="stack">
        <div class="field">
          <label for="job">Job</label>
          <select id="job" value={preset} onChange={(event) => setPreset(event.currentTarget.value)}>
            {Object.entries(JOBS).map(([name, { label }]) => (
              <option key={name} value={name}>
                {label}
              </option>
            ))}
          </select>
        </div>
        <p class="hint">{job.about}</p>
      </div>
      {job.ownInputs && (
        <>
          <ModelPicker model={draft.model} onChange={(model) => edit({ model })} />
          <DataPicker
            files={draft.data}
            onChange={(data) => edit({ data })}
            count={(files) => controller.count(files)}
          />
        </>
      )}
      <div class="pairs">
        {Object.entries(FIELDS).map(([path, label]) => (
          <SettingField
            key={path}
            label={label}
            setting={findSetting(settings, path)}
            value={draft.fields[path]}
            onChange={(value) => edit({ fields: { ...draft.fields, [path]: value } })}
          />
        ))}
      </div>
      <OtherSettings settings={others} lines={draft.lines} onChange={(lines) => edit({ lines })} />
      {errors.form && <Notice kind="error">{errors.form}</Notice>}
      <button ref={train} type="submit" class="primary" disabled={activity !== 'idle'}>
        {activity === 'preparing' ? 'Preparing…' : 'Train'}
      </button>
    </form>
  );
}
