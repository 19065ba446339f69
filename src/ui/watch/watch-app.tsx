import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { roughTime } from '../../core/rough-time';
import type { RunStatus } from '../../watch/status';
import { Steps } from '../inspect/steps';
import { Notice } from '../notice';
import { parseLink, type Route } from '../state/link';
import { ThemeSwitch } from '../theme';
import { readEpisodes, type Watched } from './follow';
import { Overview } from './overview';

function phaseOf({ state, step, evaluating }: RunStatus, steps = 0): string {
  if (state === 'empty') return 'No run has begun in this folder yet';
  if (state === 'starting') return 'Starting: loading the model, then any warm start';
  if (step === undefined) return 'Stopped before its first checkpoint';
  if (state === 'finished') return `Finished at step ${step}`;
  if (state === 'stopped') return `Stopped at step ${step} of ${steps}`;
  if (evaluating) return `Evaluating on ${evaluating} at step ${step} of ${steps}`;
  return step < steps ? `Training step ${step + 1} of ${steps}` : `Running, at step ${step}`;
}

function Status({ status, steps }: { status: RunStatus; steps?: number }): JSX.Element {
  const { state, step = 0, secondsLeft } = status;
  const left = secondsLeft ? `about ${roughTime(secondsLeft)} left${state === 'stopped' ? ' once resumed' : ''}` : '';
  return (
    <div class="status">
      <p>
        <output>{phaseOf(status, steps)}</output> <span class="hint">{left}</span>
      </p>
      <progress aria-label="Progress" value={step} max={steps || 1} />
    </div>
  );
}

function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => addEventListener('hashchange', () => setHash(location.hash)), []);
  return parseLink(hash);
}

function Inspect({ run, item }: Pick<Watched, 'run'> & { item: string }): JSX.Element {
  if (!run?.episodeKeys.length) return <p>The run has stored no episode yet.</p>;
  const choose = (chosen: string): void => location.assign(`#/inspect/${chosen}`);
  return <Steps key={run.id} run={run} item={item} onChoose={choose} read={readEpisodes} />;
}

export function WatchApp({ name, status, run, error }: Watched): JSX.Element {
  const { view, item } = useRoute();
  const inspecting = view === 'inspect';
  useEffect(() => {
    document.title = name ? `${name} · Rehearse` : 'Rehearse';
  }, [name]);
  return (
    <>
      <header class="masthead">
        <span class="brand">Rehearse</span>
        <nav aria-label="Views">
          <a href="#/train" aria-current={inspecting ? undefined : 'page'}>
            Run
            {inspecting && status?.state === 'running' && <span class="badge">step {status.step}</span>}
          </a>
          <a href="#/inspect" aria-current={inspecting ? 'page' : undefined}>
            Inspect
          </a>
        </nav>
        <div class="row">
          <span class="hint">Read-only</span>
          <ThemeSwitch />
        </div>
      </header>
      <main class="stack">
        {error && <Notice kind="error">{error}</Notice>}
        {inspecting && <Inspect run={run} item={item} />}
        {!inspecting && status && (
          <section class="run stack" aria-labelledby="run-title">
            <h1 id="run-title" dir="auto">
              {name}
            </h1>
            <Status status={status} steps={run?.config.steps} />
            {run && <Overview key={run.id} run={run} />}
          </section>
        )}
      </main>
    </>
  );
}
