import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { SettingInfo } from '../../core/settings';
import type { RunView } from '../../host/browser/run-view';
import { shortModelName } from '../format';
import { Notice } from '../notice';
import type { PageProps } from '../state/controller';
import { Controls } from './controls';
import { Curve } from './curve';
import { Evaluations } from './evaluations';
import { Facts } from './facts';
import { LatestMetrics } from './latest-metrics';
import { Status } from './status';
import { Transcripts } from './transcripts';

/** One run. Give it the run's id as its key. */
export function RunPanel(props: PageProps & { run: RunView; settings: SettingInfo[] }): JSX.Element {
  const { run, state, controller } = props;
  // Brings the keyboard, and a phone's screen, to a run that was just started or opened.
  const title = useRef<HTMLHeadingElement>(null);
  useEffect(() => title.current?.focus(), []);
  const latest = run.steps.at(-1);
  return (
    <section class="run" aria-labelledby="run-title" data-activity={state.activity}>
      <div class="card">
        <div class="run-head">
          <h2 id="run-title" ref={title} tabIndex={-1}>
            {shortModelName(run.config.model)}
          </h2>
          <Controls {...props} />
        </div>
        <Status run={run} state={state} />
        {state.errors.run && <Notice kind="error">{state.errors.run}</Notice>}
        {run.warnings.map(({ code, step, message }) => (
          <Notice key={code} kind="warning">
            At step {step}: {message}
          </Notice>
        ))}
        <Facts run={run} />
      </div>
      {(latest || run.evals.length > 0) && (
        <div class="card">
          <h3>Learning curve</h3>
          <Curve run={run} />
          {run.evals.length > 0 && <Evaluations evals={run.evals} />}
        </div>
      )}
      {latest && <LatestMetrics event={latest} />}
      {run.latestEpisodes && <Transcripts run={run} read={(key) => controller.episodes(run.id, key)} />}
    </section>
  );
}
