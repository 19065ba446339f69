import type { JSX } from 'preact';

/** The address may have come in a link or in someone else's run file. So it is contacted only on a click. */
export function OutsideServer({ address, onAllow }: { address: string; onAllow(): void }): JSX.Element {
  return (
    <div class="card stack">
      <p>
        This job’s environment is the server at <code>{address}</code>. Every turn is sent there.
      </p>
      <div class="row">
        <button type="button" class="primary" onClick={onAllow}>
          Connect to the server
        </button>
      </div>
    </div>
  );
}
