import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { SettingInfo } from '../../core/settings';
import type { Draft } from '../../host/browser/draft';
import { Notice } from '../notice';
import type { PageProps } from '../state/controller';
import { DataPicker } from './data-picker';
import { ModelPicker } from './model-picker';
import { OtherSettings } from './other-settings';
import { findSetting, SettingField } from './setting-field';

/** The settings that get a field, with their labels. */
const FIELDS = { backend: 'Backend', method: 'Method', steps: 'Steps', seed: 'Seed' };

export function RunForm({ settings, state, controller }: PageProps & { settings: SettingInfo[] }): JSX.Element {
  const preset = (path: string): string => String(findSetting(settings, path).default);
  const [draft, setDraft] = useState<Draft>(() => ({
    model: preset('model'),
    data: [],
    fields: Object.fromEntries(Object.keys(FIELDS).map((path) => [path, preset(path)])),
    lines: '',
  }));
  const edit = (change: Partial<Draft>): void => setDraft((before) => ({ ...before, ...change }));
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
      <ModelPicker initial={preset('model')} model={draft.model} onChange={(model) => edit({ model })} />
      <DataPicker files={draft.data} onChange={(data) => edit({ data })} count={(files) => controller.count(files)} />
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
