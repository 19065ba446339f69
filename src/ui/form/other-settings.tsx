import type { JSX } from 'preact';
import type { SettingInfo } from '../../core/settings';

interface Props {
  /** Those with no field of their own. */
  settings: readonly SettingInfo[];
  lines: string;
  onChange(lines: string): void;
}

function assignment({ path, default: value }: SettingInfo): string {
  return value === undefined ? `${path} (unset)` : `${path}=${value}`;
}

export function OtherSettings({ settings, lines, onChange }: Props): JSX.Element {
  return (
    <div class="stack">
      <div class="field">
        <label for="other-settings">Other settings</label>
        <textarea
          id="other-settings"
          rows={3}
          value={lines}
          placeholder={'One path=value a line, such as\nlora.rank=8'}
          autocapitalize="off"
          spellcheck={false}
          onInput={(event) => onChange(event.currentTarget.value)}
        />
      </div>
      <details>
        <summary>What can be set</summary>
        <dl class="reference">
          {settings.map((setting) => (
            <div key={setting.path}>
              <dt>
                <code>{assignment(setting)}</code>
              </dt>
              <dd class="hint">
                {setting.description.replaceAll('`', '')}
                {setting.choices && ` One of: ${setting.choices.join(', ')}.`}
              </dd>
            </div>
          ))}
        </dl>
      </details>
    </div>
  );
}
