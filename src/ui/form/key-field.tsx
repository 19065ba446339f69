import type { JSX } from 'preact';
import { useId } from 'preact/hooks';
import type { EndpointKeys } from '../state/endpoint';

/** It has no name, so no submission of its form could put the key in an address. No link can hide it. */
export function KeyField({ address, keys }: { address: string; keys: EndpointKeys }): JSX.Element {
  const id = useId();
  return (
    <div class="field key">
      <label for={id}>API key</label>
      <input
        key={address}
        id={id}
        type="password"
        autocomplete="off"
        aria-describedby={`${id}-about`}
        value={keys.get(address) ?? ''}
        onInput={(event) => keys.set(address, event.currentTarget.value)}
      />
      <span id={`${id}-about`} class="hint">
        Sent with the episodes to <code>{address}</code>, and forgotten on a reload. Leave it empty if none is needed.
      </span>
    </div>
  );
}
