/** The check before training. It runs in a worker of its own, which ends when the form changes or goes. */
import { proxy } from 'comlink';
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Finding } from '../../check/checkup';
import { messageOf } from '../../core/errors';
import { PRESETS } from '../../settings/presets';
import { downloadsFor } from '../jobs';
import { Notice } from '../notice';
import type { PageProps } from '../state/controller';
import { hubToken } from '../state/hub-token';
import { connectStage } from '../workers/workers';

const WORDS: Record<Finding['status'], string> = { pass: 'Passed', warn: 'Warning', fail: 'Failed', note: 'Note' };

interface Progress {
  findings: Finding[];
  running: boolean;
  error?: string;
}

const AT_REST: Progress = { findings: [], running: false };

export function Checkup({ state: { draft }, controller }: PageProps): JSX.Element {
  const [asked, ask] = useState<{ draft: typeof draft; trial: boolean }>();
  const [{ findings, running, error }, setProgress] = useState(AT_REST);
  const stale = asked !== undefined && asked.draft !== draft;
  useEffect(() => {
    if (!asked || stale) return;
    const over = new AbortController();
    const update = (change: (before: Progress) => Partial<Progress>): void => {
      if (!over.signal.aborted) setProgress((before) => ({ ...before, ...change(before) }));
    };
    const hear = (finding: Finding): void => update((before) => ({ findings: [...before.findings, finding] }));
    setProgress({ findings: [], running: true });
    const end = (): void => {
      update(() => ({ running: false }));
      over.abort();
    };
    connectStage(controller.page.manager, asked.draft, over.signal, hubToken.value)
      .then((stage) => stage.call((remote) => remote.check(asked.trial, proxy(hear))))
      .catch((problem) => update(() => ({ error: messageOf(problem) })))
      .then(end);
    return end;
  }, [asked, stale]);

  const fetches = downloadsFor(draft.folder ? undefined : draft.settings.model?.trim() || PRESETS.own.model);
  const failed = findings.filter(({ status }) => status === 'fail').length;
  const summary = (): string => {
    if (running) return asked?.trial ? 'Checking, and trying the model. This may take minutes…' : 'Checking…';
    if (stale) return 'Changed since the last check.';
    if (!asked || error) return '';
    return failed > 0 ? `${failed} of ${findings.length} checks failed.` : 'No check failed.';
  };
  return (
    <section class="stack" aria-label="Check before training">
      <div class="row">
        <button type="button" onClick={() => ask({ draft, trial: false })}>
          Check
        </button>
        <button type="button" onClick={() => ask({ draft, trial: true })}>
          Check and try the model
        </button>
        {running && (
          <button type="button" onClick={() => ask(undefined)}>
            Stop
          </button>
        )}
        <span role="status">{summary()}</span>
      </div>
      {fetches && <p class="hint">Check downloads the tokenizer of {fetches}, and a trial its weights too.</p>}
      {error && <Notice kind="error">{error}</Notice>}
      {findings.length > 0 && (
        <ul class="findings">
          {findings.map(({ name, status, text }) => (
            <li key={name + text}>
              <strong class={status}>
                {WORDS[status]}: {name}.
              </strong>{' '}
              {text}
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}
