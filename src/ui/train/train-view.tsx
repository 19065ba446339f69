import type { JSX } from 'preact';
import { useEffect, useMemo, useRef } from 'preact/hooks';
import { NO_SPACE } from '../../core/errors';
import { Episode, Task } from '../episode/episode';
import { downloadsFor, nameAmong } from '../jobs';
import { Notice } from '../notice';
import { MissingModel } from '../runs/missing-model';
import type { PageProps } from '../state/controller';
import { episodesOf } from '../state/episodes';
import { useAnswer } from '../state/use-answer';
import type { RunView } from '../workers/run-view';
import { BeforeAndAfter } from './before-and-after';
import { Controls } from './controls';
import { Curve } from './curve';
import { Evaluations } from './evaluations';
import { Facts } from './facts';
import { LatestMetrics } from './latest-metrics';
import { LoopPicture } from './loop-picture';
import { OutOfSpace } from './out-of-space';
import { Status, Warnings } from './status';

function RunPanel(props: PageProps & { run: RunView }): JSX.Element {
  const { run, state, controller } = props;
  // Brings the keyboard, and a phone's screen, to a run that was just started or opened.
  const title = useRef<HTMLHeadingElement>(null);
  useEffect(() => title.current?.focus(), []);
  const name = nameAmong(state.runs, run.id);
  const latest = run.steps.at(-1);
  const fetches = downloadsFor(run.config.model, run.config.teacher.model);
  const { value: summary } = useAnswer(
    run.episodeKeys.findLast(({ split }) => split === 'train')?.step,
    (step) => controller.page.ask((manager) => manager.stepSummary(run.id, step)),
    true,
  );
  // These grow with the run, and most events change none of them.
  const curve = useMemo(() => <Curve run={run} />, [run.steps, run.evals, run.config]);
  const table = useMemo(() => run.evals.length > 0 && <Evaluations evals={run.evals} />, [run.evals]);
  const metrics = useMemo(() => latest && <LatestMetrics event={latest} />, [latest]);
  return (
    <section class="run stack" aria-labelledby="run-title">
      <div class="row spread">
        <h1 id="run-title" ref={title} tabIndex={-1}>
          {name}
        </h1>
        <Controls {...props} />
      </div>
      <Status run={run} state={state} />
      {state.activity === 'idle' && fetches && (
        <p class="hint">Resuming downloads {fetches}, unless this browser has it.</p>
      )}
      {state.errors.run && <Notice kind="error">{state.errors.run}</Notice>}
      {state.errors.run?.includes(NO_SPACE) && <OutOfSpace id={run.id} name={name} {...props} />}
      <MissingModel id={run.id} model={run.config.model} controller={controller} />
      <Warnings run={run} />
      <div class="split">
        <div class="card stack">
          <h2>Is it learning?</h2>
          {curve}
        </div>
        <LoopPicture run={run} progress={state.progress} summary={summary} />
      </div>
      {state.activity === 'idle' && !state.elsewhere ? (
        <BeforeAndAfter run={run} {...episodesOf(props)} />
      ) : (
        summary?.episode && (
          <div class="card stack">
            <div class="row spread">
              <h2>What it is trying</h2>
              {!state.hide.includes('inspect') && (
                <a href={controller.href('inspect', `${summary.step}`)}>Open up this step</a>
              )}
            </div>
            <Task transcript={summary.episode} />
            <Episode title={`The first episode of step ${summary.step}`} transcript={summary.episode} />
          </div>
        )
      )}
      {!state.hide.includes('details') && (
        <div class="split even">
          {metrics}
          <div class="card stack">
            <h2>About this run</h2>
            <Facts run={run} />
            {table}
          </div>
        </div>
      )}
    </section>
  );
}

export function TrainView(props: PageProps): JSX.Element | null {
  const { run } = props.state;
  return run ? <RunPanel key={run.id} run={run} {...props} /> : null;
}
