import type { JSX } from 'preact';

interface Props {
  address: string;
  /** Then the server only has the tools. */
  hasOwnCode: boolean;
  onAllow(): void;
}

/** The address may have come in a link or in someone else's run file. So it is contacted only on a click. */
export function OutsideServer({ address, hasOwnCode, onAllow }: Props): JSX.Element {
  return (
    <div class="card stack">
      {hasOwnCode ? (
        <p>
          This job’s environment calls the tools of the MCP server at <code>{address}</code>. The calls are real, and
          may change what is there.
        </p>
      ) : (
        <p>
          This job’s environment is the server at <code>{address}</code>. Every turn is sent there.
        </p>
      )}
      <div class="row">
        <button type="button" class="primary" onClick={onAllow}>
          Connect to the server
        </button>
      </div>
    </div>
  );
}
