import type { JSX } from 'preact';
import { useId } from 'preact/hooks';
import type { SettingInfo } from '../../core/settings';

interface Props {
  label: string;
  setting: SettingInfo;
  value: string;
  min?: number;
  onChange(value: string): void;
}

/** A list for a setting with choices, else a whole number. */
export function SettingField({ label, setting, value, min = 0, onChange }: Props): JSX.Element {
  const id = useId();
  const common = { id, value, title: setting.description };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {setting.choices ? (
        <select {...common} onChange={(event) => onChange(event.currentTarget.value)}>
          {setting.choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        <input {...common} type="number" required min={min} onInput={(event) => onChange(event.currentTarget.value)} />
      )}
    </div>
  );
}

export function findSetting(settings: readonly SettingInfo[], path: string): SettingInfo {
  const found = settings.find((setting) => setting.path === path);
  if (!found) throw new Error(`There is no setting ${path}`);
  return found;
}
