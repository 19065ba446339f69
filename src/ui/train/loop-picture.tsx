/** The loop as it turns: where the run is now, and the numbers of the step under way or the last. */
import type { ComponentChildren, JSX } from 'preact';
import type { ProgressEvent } from '../../core/events';
import { Dots } from '../episode/dots';
import { counted } from '../format';
import type { StepSummary } from '../workers/manager';
import { countsAt, lastStepOf, type RunView } from '../workers/run-view';

interface Props {
  run: RunView;
  progress?: ProgressEvent;
  summary?: StepSummary;
}

/** More would not fit, and the words count them all. */
const [MOST_GROUPS, MOST_DOTS] = [24, 16];

export function LoopPicture({ run, progress, summary }: Props): JSX.Element {
  const { tasksPerStep, groupSize } = run.config;
  const passed = progress?.passed ?? summary?.passed;
  const step = progress?.passed ? progress.done + 1 : summary?.step;
  const leftOut = step === undefined ? undefined : countsAt(run, { step, split: 'train' })?.leftOut;
  const mixed = passed?.filter((group) => group.includes(true) && group.includes(false)).length ?? 0;
  const stage = (name: string, phase: ProgressEvent['phase'] | undefined, children: ComponentChildren): JSX.Element => (
    <li aria-current={phase && phase === progress?.phase ? 'step' : undefined}>
      <strong>{name}</strong>
      <div class="hint">{children}</div>
    </li>
  );
  return (
    <div class="card stack">
      <h2>One turn of the loop</h2>
      <ol class="loop">
        {stage('Tasks', undefined, `Draw ${counted(tasksPerStep, 'training task')}.`)}
        {stage('Rollouts', 'rollout', `The agent tries each one ${counted(groupSize, 'time')}.`)}
        {stage(
          'Rewards',
          undefined,
          passed ? (
            <>
              In step {step}, {passed.flat().filter(Boolean).length} of {passed.flat().length} passed the checks.
              {leftOut !== undefined && ` Left out: ${leftOut}.`}
              <div class="dot-field" aria-hidden="true">
                {passed.slice(0, MOST_GROUPS).map((group, index) => (
                  <Dots key={index} passed={group.slice(0, MOST_DOTS)} />
                ))}
              </div>
            </>
          ) : (
            'Checks grade what each attempt did.'
          ),
        )}
        {stage(
          'Update',
          'learn',
          `Make the better attempts likelier.${passed ? ` ${counted(mixed, 'task')} had both passes and failures.` : ''}`,
        )}
        {stage('Sync', 'sync', `Save the weights, and hand them back. The agent has version ${lastStepOf(run)}.`)}
      </ol>
    </div>
  );
}
