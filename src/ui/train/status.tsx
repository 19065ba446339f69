import type { JSX } from 'preact';
import type { ProgressEvent } from '../../core/events';
import { roughTime } from '../../core/rough-time';
import { fileSize } from '../format';
import { Notice } from '../notice';
import type { PageState } from '../state/page-state';
import { lastStepOf, type RunView } from '../workers/run-view';

const BACKENDS = new Map([
  ['webgpu', 'WebGPU'],
  ['simd', 'the processor (simd)'],
  ['reference', 'the slow reference backend'],
]);

/** The phase, and apart from it the count that changes too often to be read aloud. */
function describe({ phase, detail, done, total }: ProgressEvent): [phase: string, count?: string] {
  if (phase === 'load') return [`Loading ${detail}`, `${fileSize(done)} of ${fileSize(total)}`];
  if (phase === 'warm-start') return ['Warm start', `${done} of ${total} updates`];
  if (phase === 'eval') return [`Evaluating on ${detail}`, `${done} of ${total} tasks`];
  return [`Step ${done + 1} of ${total}`];
}

function statusOf(run: RunView, { activity, progress, elsewhere }: PageState): [phase: string, count?: string] {
  if (activity === 'claiming' || activity === 'preparing') return ['Starting the trainer…'];
  if (activity === 'pausing') return ['Pausing…'];
  if (activity === 'training') return progress ? describe(progress) : ['Opening the model…'];
  if (elsewhere) return [`Training in another tab, at step ${lastStepOf(run)} of ${run.config.steps}`];
  return [run.done ? `Finished at step ${run.done.step}` : `Paused at step ${lastStepOf(run)} of ${run.config.steps}`];
}

export function Status({ run, state }: { run: RunView; state: PageState }): JSX.Element {
  const { progress } = state;
  const [phase, count] = statusOf(run, state);
  const [step, steps] = [lastStepOf(run), run.config.steps];
  const preparing = progress?.phase === 'load' || progress?.phase === 'warm-start' ? progress : undefined;
  const notes = [
    count,
    progress?.secondsLeft !== undefined && `about ${roughTime(progress.secondsLeft)} left`,
    run.start && `on ${BACKENDS.get(run.start.backend) ?? run.start.backend}`,
  ];
  return (
    <div class="status">
      <p>
        <output>{phase}</output> <span class="hint">{notes.filter(Boolean).join(' · ')}</span>
      </p>
      <progress aria-label="Progress" value={preparing?.done ?? step} max={(preparing?.total ?? steps) || 1} />
    </div>
  );
}

export function Warnings({ run }: { run: RunView }): JSX.Element {
  return (
    <>
      {run.warnings.map(({ code, step, message }) => (
        <Notice key={code} kind="warning">
          At step {step}: {message}
        </Notice>
      ))}
    </>
  );
}
