/** A run that is not learning should say why. */
import type { Metrics, WarningEvent } from '../core/events';
import type { Fault } from '../core/trajectory';

/** Steps in a row without a gradient before we speak up, and between reminders. */
export const PATIENCE = 3;
export const REMINDER = 10;

export function faultWarnings(step: number, faults: readonly Fault[]): WarningEvent[] {
  if (faults.length === 0) return [];
  const [{ task, fault }] = faults;
  const message = `Episodes that could not be graded were left out: ${faults.length}. The first, on task ${task.id}: ${fault}`;
  return [{ event: 'warning', step, code: 'faults', message }];
}

/** A method with no baseline still pushes when every episode passes or every one fails, but to no purpose. A teacher needs no reward. */
export function isIdle(metrics: Metrics, taught: boolean): boolean {
  const alike = metrics['groups/all_good'] === 1 || metrics['groups/all_bad'] === 1;
  return metrics.trained_trajectories === 0 || (!taught && alike && metrics.frac_reward_zero_std === 1);
}

function whyNoSignal(metrics: Metrics): string {
  if (metrics['turns/mean'] === 0) {
    return 'the model never got a turn. Raise rollout.maxTokens above the length of the prompt, or mend the faults reported.';
  }
  if (metrics.frac_reward_zero_std < 1)
    return 'these differ by too little for the method. Raise the weights in reward.parts, or use a method that standardises rewards.';
  if (metrics['groups/all_good'] === 1)
    return 'every rollout passes. The tasks are too easy; add harder ones, or stop here.';
  if (metrics['groups/all_bad'] < 1) {
    return 'the rollouts of each task all earn the same. Raise groupSize or rollout.temperature, so that they differ.';
  }
  const cut =
    metrics['completions/clipped_ratio'] > 0.5 ? ' Most turns are cut off, so raise rollout.maxTurnTokens too.' : '';
  return `every rollout fails. Check that the tasks can be solved, add a warm start (warmStart.demonstrations), raise groupSize, or use easier tasks or a stronger model.${cut}`;
}

export function stepWarnings(
  step: number,
  metrics: Metrics,
  faults: readonly Fault[],
  idleSteps: number,
): WarningEvent[] {
  const warnings = faultWarnings(step, faults);
  if (idleSteps % REMINDER === PATIENCE) {
    const message = `Nothing has been learnt for ${idleSteps} steps. Learning needs rewards that differ within a group, and ${whyNoSignal(metrics)}`;
    warnings.push({ event: 'warning', step, code: 'no-signal', message });
  }
  if (metrics.skipped_updates > 0) {
    const message =
      'A gradient was not finite, so its update was skipped and the weights are as before it. If this repeats, lower optimizer.learningRate.';
    warnings.push({ event: 'warning', step, code: 'skipped-update', message });
  }
  return warnings;
}
