import type { JSX } from 'preact';
import { useId } from 'preact/hooks';
import type { SettingInfo } from '../../settings/resolve';
import { Prose } from '../prose';

interface Props {
  setting: SettingInfo;
  label?: string;
  /** What holds if the field is left blank. */
  usual?: string;
  value?: string;
  /** Why the value is refused. */
  problem?: string;
  onChange(value: string): void;
}

/** Unless it has a label, it is named by its path, as messages and the command line name it. */
export function SettingField({
  setting,
  label = setting.path,
  usual = '',
  value = usual,
  problem,
  onChange,
}: Props): JSX.Element {
  const id = useId();
  const choices = setting.type === 'boolean' ? ['true', 'false'] : setting.choices;
  const common = { id, value, 'aria-invalid': problem !== undefined, 'aria-describedby': `${id}-problem ${id}-about` };
  const typed = {
    ...common,
    placeholder: usual || 'unset',
    autocapitalize: 'off',
    autocomplete: 'off',
    spellcheck: false,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => onChange(currentTarget.value),
  } as const;
  const text = setting.multiline ? <textarea {...typed} rows={2} /> : <input {...typed} type="text" />;
  return (
    <div class={value === usual ? 'field setting' : 'field setting changed'}>
      <label for={id}>{label}</label>
      {choices ? (
        <select {...common} onChange={(event) => onChange(event.currentTarget.value)}>
          {[...new Set([...choices, value])].map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        text
      )}
      <span id={`${id}-problem`} class="problem" aria-live="polite">
        {problem}
      </span>
      <span id={`${id}-about`} class="hint">
        <Prose text={setting.description} />
      </span>
    </div>
  );
}
