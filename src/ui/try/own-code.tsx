import type { ComponentChildren, JSX } from 'preact';
import { kept } from '../state/kept';
import { useKept } from '../state/use-kept';

interface Props {
  source: string;
  /** Those that the code can reach, in words. Empty if there are none. */
  addresses: string;
  children: ComponentChildren;
}

/** An environment may have come in someone else's run file, and a link may lead here. So it runs only on a click. */
export function OwnCode({ source, addresses, children }: Props): JSX.Element {
  const [allowed, allow] = useKept(kept<string | undefined>('try/allowed-code', undefined, 'page'));
  if (allowed === source) return <>{children}</>;
  return (
    <div class="card stack">
      <p>
        This job has an environment of its own. Its code runs in a sandbox, with{' '}
        {addresses ? `no storage, and can reach only ${addresses}.` : 'no network and no storage.'}
      </p>
      <details>
        <summary>Its code</summary>
        <textarea
          aria-label="The environment’s code"
          readOnly
          rows={20}
          wrap="off"
          style="width: 100%"
          value={source}
        />
      </details>
      <div class="row">
        <button type="button" class="primary" onClick={() => allow(source)}>
          Run the environment
        </button>
      </div>
    </div>
  );
}
