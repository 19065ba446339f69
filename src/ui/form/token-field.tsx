import type { JSX } from 'preact';
import { useId } from 'preact/hooks';
import { hubToken } from '../state/hub-token';

/** It has no name, so no submission of its form could put the token in an address. */
export function TokenField(): JSX.Element {
  const id = useId();
  return (
    <div class="field key">
      <label for={id}>Hugging Face token</label>
      <input
        id={id}
        type="password"
        autocomplete="off"
        aria-describedby={`${id}-about`}
        value={hubToken.value}
        onInput={(event) => {
          hubToken.value = event.currentTarget.value;
        }}
      />
      <span id={`${id}-about`} class="hint">
        Only for a gated or private model. It is sent to the hub alone, and forgotten on a reload.
      </span>
    </div>
  );
}
