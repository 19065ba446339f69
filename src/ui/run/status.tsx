import type { JSX } from 'preact';
import type { ProgressEvent } from '../../core/events';
import { lastStepOf, type RunView } from '../../host/browser/run-view';
import { fileSize } from '../format';
import type { PageState } from '../state/controller';

/** The phase, and apart from it the count that changes too often to be read aloud. */
function describe({ phase, detail, done, total }: ProgressEvent): [phase: string, count?: string] {
  switch (phase) {
    case 'load':
      return [`Loading ${detail}`, `${fileSize(done)} of ${fileSize(total)}`];
    case 'warm-start':
      return ['Warm start', `${done} of ${total} updates`];
    case 'rollout':
      return [`Step ${done + 1} of ${total}`, 'rolling out episodes'];
    case 'sync':
    case 'learn':
      return [`Step ${done + 1} of ${total}`, 'updating the weights'];
    case 'eval':
      return [`Evaluating on ${detail}`, `${done} of ${total} tasks`];
  }
}

function statusOf(run: RunView, { activity, progress }: PageState): [phase: string, count?: string] {
  if (activity === 'claiming') return ['Starting the trainer…'];
  if (activity === 'stopping') return ['Stopping…'];
  if (activity === 'training') return progress ? describe(progress) : ['Opening the model…'];
  return [run.done ? `Finished at step ${run.done.step}` : `Stopped at step ${lastStepOf(run)} of ${run.config.steps}`];
}

export function Status({ run, state }: { run: RunView; state: PageState }): JSX.Element {
  const { activity, progress } = state;
  const [phase, count] = statusOf(run, state);
  const share = progress && progress.total > 0 ? progress.done / progress.total : 0;
  return (
    <div class="status">
      <p>
        <output>{phase}</output> <span class="hint">{count}</span>
      </p>
      {activity !== 'idle' && activity !== 'preparing' && <progress aria-label={phase} value={share} />}
    </div>
  );
}
