/** The check before training. It runs in a worker of its own, which ends when the form changes or goes. */
import { proxy } from 'comlink';
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Finding } from '../../check/checkup';
import { messageOf } from '../../core/errors';
import { PRESETS } from '../../settings/presets';
import { downloadsFor, environmentOf, versionOf } from '../jobs';
import { Notice } from '../notice';
import type { PageProps } from '../state/controller';
import { agreedEndpoint, endpointIn } from '../state/endpoint';
import { hubToken } from '../state/hub-token';
import { kept } from '../state/kept';
import { serverIn } from '../state/server';
import { useKept } from '../state/use-kept';
import { connectStage } from '../workers/workers';

const WORDS: Record<Finding['status'], string> = { pass: 'Passed', warn: 'Warning', fail: 'Failed', note: 'Note' };

interface Result {
  /** Of the form that was checked. */
  version?: number;
  findings: Finding[];
  /** The check came to its end, and was not stopped. */
  whole?: boolean;
  error?: string;
}

const RESULT = kept<Result>('checkup', { findings: [] });

export function Checkup({ state: { draft }, controller }: PageProps): JSX.Element {
  const [asked, ask] = useState<{ trial: boolean }>();
  const [{ version, findings, whole, error }] = useKept(RESULT);
  const [running, stale] = [asked !== undefined, version !== undefined && version !== versionOf(draft)];
  const [server, endpoint] = [serverIn(draft.settings), endpointIn(draft.settings, environmentOf(draft))];
  const receivers = [server, endpoint].filter(Boolean).join(' and ');
  const begin = (trial: boolean): void => {
    RESULT.set({ version: versionOf(draft), findings: [] });
    ask({ trial });
  };
  useEffect(() => {
    if (stale) ask(undefined);
    if (!asked || stale) return;
    const over = new AbortController();
    const update = (change: Partial<Result>): void => {
      if (!over.signal.aborted) RESULT.set({ ...RESULT.get(), ...change });
    };
    const hear = (finding: Finding): void => update({ findings: [...RESULT.get().findings, finding] });
    RESULT.set({ version, findings: [] });
    const agreed = { hubToken: hubToken.value, server, endpoint: agreedEndpoint(controller.training.keys, endpoint) };
    connectStage(controller.page.manager, draft, over.signal, agreed)
      .then((stage) => stage.call((remote) => remote.check(asked.trial, proxy(hear))))
      .then(
        () => update({ whole: true }),
        (problem) => update({ error: messageOf(problem) }),
      )
      .then(() => over.signal.aborted || ask(undefined));
    return () => over.abort();
  }, [asked, stale]);

  const fetches = downloadsFor(draft.folder ? undefined : draft.settings.model?.trim() || PRESETS[draft.preset].model);
  const failed = findings.filter(({ status }) => status === 'fail').length;
  const summary = (): string => {
    if (running) return asked?.trial ? 'Checking, and trying the model. This may take minutes…' : 'Checking…';
    if (stale) return 'Changed since the last check.';
    if (version === undefined || error) return '';
    if (!whole) return 'Stopped before the end.';
    return failed > 0 ? `${failed} of ${findings.length} checks failed.` : 'No check failed.';
  };
  return (
    <section class="stack" aria-label="Check before training">
      <div class="row">
        <button type="button" onClick={() => begin(false)}>
          Check
        </button>
        <button type="button" onClick={() => begin(true)}>
          Check and try the model
        </button>
        {running && (
          <button type="button" onClick={() => ask(undefined)}>
            Stop
          </button>
        )}
        <span role="status">{summary()}</span>
      </div>
      {receivers && <p>Either check will send episodes, with the data in them, to {receivers}.</p>}
      {fetches && <p class="hint">Check downloads the tokenizer of {fetches}, and a trial its weights too.</p>}
      {error && !stale && <Notice kind="error">{error}</Notice>}
      {findings.length > 0 && (
        <ul class="findings">
          {findings.map(({ name, status, text }) => (
            <li key={name + text}>
              <strong class={status}>
                {WORDS[status]}: {name}.
              </strong>{' '}
              {name === 'console' ? <pre class="printed">{text}</pre> : text}
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}
