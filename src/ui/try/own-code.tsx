import type { ComponentChildren, JSX } from 'preact';
import { kept } from '../state/kept';
import { useKept } from '../state/use-kept';

/** An environment may have come in someone else's run file, and a link may lead here. So it runs only on a click. */
export function OwnCode({ source, children }: { source: string; children: ComponentChildren }): JSX.Element {
  const [allowed, allow] = useKept(kept<string | undefined>('try/allowed-code', undefined, 'page'));
  if (allowed === source) return <>{children}</>;
  return (
    <div class="card stack">
      <p>This job has an environment of its own. Its code runs in a sandbox, with no network and no storage.</p>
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
