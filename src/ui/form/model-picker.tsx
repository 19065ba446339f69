import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { FileInput } from '../file-input';
import { shortModelName } from '../format';
import { Select } from '../select';
import { hubToken } from '../state/hub-token';
import { ModelCache } from './model-cache';
import { TokenField } from './token-field';

/** Each with about the size of its download. None is gated. */
const SUGGESTIONS = new Map([
  ['ibm-granite/granite-4.0-350m', '705 MB'],
  ['HuggingFaceTB/SmolLM2-135M-Instruct', '270 MB'],
  ['HuggingFaceTB/SmolLM2-360M-Instruct', '730 MB'],
  ['Qwen/Qwen2.5-0.5B-Instruct', '1 GB'],
  ['Qwen/Qwen3-0.6B', '1.5 GB'],
]);

const CHOICES: [choice: string, text: string][] = [
  ...Array.from(SUGGESTIONS, ([id, size]): [string, string] => [id, `${shortModelName(id)}, about ${size}`]),
  ['hub', 'Another model on Hugging Face…'],
  ['folder', 'A folder on this computer…'],
];

/** An id, or the files of a folder. */
type Model = string | File[];

interface Props {
  model: Model;
  onChange(model: Model): void;
}

function choiceFor(model: Model): string {
  if (typeof model !== 'string' || model.startsWith('local:')) return 'folder';
  return SUGGESTIONS.has(model) ? model : 'hub';
}

export function ModelPicker({ model, onChange }: Props): JSX.Element {
  // The menu shows the model that Train would use. It only stays on the id's field while that field holds the model.
  const [typed, setTyped] = useState<string>();
  const choice = model === typed ? 'hub' : choiceFor(model);
  const choose = (chosen: string): void => {
    setTyped(undefined);
    if (chosen === 'folder') onChange([]);
    else onChange(chosen === 'hub' ? '' : chosen);
  };
  return (
    <div class="stack">
      <Select label="Model" value={choice} options={CHOICES} onChange={choose} />
      {choice === 'hub' && (
        <label class="field">
          Hugging Face id
          <input
            type="text"
            value={String(model)}
            placeholder="owner/name"
            autocapitalize="off"
            spellcheck={false}
            onInput={({ currentTarget: { value } }) => {
              setTyped(value);
              onChange(value);
            }}
          />
        </label>
      )}
      {(choice === 'hub' || (choice !== 'folder' && hubToken.value !== '')) && <TokenField />}
      {choice === 'folder' && (
        <label class="field">
          Model folder
          <FileInput folder onPick={onChange} />
        </label>
      )}
      {typeof model !== 'string' && model.length > 0 && <p>Train will use the folder {model[0].name.split('/')[0]}.</p>}
      {typeof model === 'string' && choice === 'folder' && (
        <p>Until you pick another, it is the copy of {shortModelName(model)}, if this browser has it.</p>
      )}
      <p class="hint">
        {choice === 'folder'
          ? 'A Llama, Qwen2, Qwen3 or dense Granite model as transformers saves it. This browser keeps a copy; nothing is uploaded.'
          : 'Downloaded from Hugging Face when you press Train, and kept in this browser.'}
      </p>
      <ModelCache />
    </div>
  );
}
