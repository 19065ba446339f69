/** A field for each setting of the config's schema. */
import type { JSX } from 'preact';
import type { Plan, Problems } from '../../settings/plan';
import type { SettingInfo } from '../../settings/resolve';
import { SettingField } from './setting-field';

export const COMMON_SETTINGS = [
  'steps',
  'seed',
  'method',
  'optimizer.learningRate',
  'tasksPerStep',
  'groupSize',
  'rollout.temperature',
  'backend',
];

interface Props {
  settings: readonly SettingInfo[];
  usual: Plan['settings'];
  changed: Plan['settings'];
  hide: readonly string[];
  problems?: Problems['settings'];
  onChange(changed: Plan['settings']): void;
}

const sectionOf = ({ path }: SettingInfo): string => (path.includes('.') ? path.split('.')[0] : 'run');

export function SettingsForm({ settings, usual, changed, hide, problems, onChange }: Props): JSX.Element {
  const offered = settings.filter(({ path }) => !['model', 'data', 'env.file'].includes(path) && !hide.includes(path));
  const common = COMMON_SETTINGS.flatMap((path) => offered.find((setting) => setting.path === path) ?? []);
  const rare = offered.filter((setting) => !common.includes(setting));
  const field = (setting: SettingInfo): JSX.Element => {
    const { [setting.path]: value, ...others } = changed;
    return (
      <SettingField
        key={setting.path}
        setting={setting}
        usual={usual[setting.path]}
        value={value}
        problem={problems?.get(setting.path)}
        onChange={(text) =>
          onChange(text === (usual[setting.path] ?? '') ? others : { ...changed, [setting.path]: text })
        }
      />
    );
  };
  return (
    <div class="stack">
      <div class="fields">{common.map(field)}</div>
      {!hide.includes('rare') && (
        <details>
          <summary>Rare settings</summary>
          {[...new Set(rare.map(sectionOf))].map((section) => (
            <fieldset key={section} class="section">
              <legend>{section}</legend>
              <div class="fields">{rare.filter((setting) => sectionOf(setting) === section).map(field)}</div>
            </fieldset>
          ))}
        </details>
      )}
    </div>
  );
}
