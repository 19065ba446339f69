/** What a run still has to do, by its settings and its stored events. */
import type { RunConfig } from '../core/config';
import type { Split } from '../core/environment';
import type { RunEvent } from '../core/events';

export function heldOutSplits({ eval: { every, test } }: RunConfig): Split[] {
  const splits: Split[] = [];
  if (every > 0) splits.push('dev');
  if (test) splits.push('test');
  return splits;
}

export function isDue(config: RunConfig, split: Split, step: number): boolean {
  return step === 0 || step === config.steps || (split === 'dev' && step % config.eval.every === 0);
}

/** Without those that turned out to have no task. */
export function evaluatedSplits(config: RunConfig, events: readonly RunEvent[]): Split[] {
  const empty = events.flatMap((each) => (each.event === 'warning' && each.code === 'empty-split' ? each.message : []));
  return heldOutSplits(config).filter((split) => !empty.some((message) => message.includes(` ${split} `)));
}

/** The evaluations that the checkpoint of `step` has yet to get, in order. */
export function pendingSplits(config: RunConfig, step: number, events: readonly RunEvent[]): Split[] {
  const done = events.flatMap((each) => (each.event === 'eval' && each.step === step ? each.split : []));
  return evaluatedSplits(config, events).filter((split) => isDue(config, split, step) && !done.includes(split));
}

/** How often `split` is evaluated at the steps after `step`. */
export function evaluationsAfter({ steps, eval: { every } }: RunConfig, split: Split, step: number): number {
  if (step >= steps) return 0;
  return split === 'dev' ? Math.ceil(steps / every) - Math.floor(step / every) : 1;
}

/** The last checkpoint is not enough: a run may have been stopped during its last evaluations. */
export function isFinished(config: RunConfig, lastStep: number | undefined, events: readonly RunEvent[]): boolean {
  return lastStep === config.steps && pendingSplits(config, lastStep, events).length === 0;
}
