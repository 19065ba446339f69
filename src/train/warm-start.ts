/** Supervised learning on successful episodes. RL cannot start until the model sometimes earns a reward. */
import type { RunConfig } from '../core/config';
import type { Task } from '../core/environment';
import { InputError } from '../core/errors';
import type { ProgressEvent, RunEvent } from '../core/events';
import { derive, shuffled } from '../core/seed';
import { imitation } from '../rl/losses';
import { sum } from '../rl/statistics';
import { examplesFor } from './examples';
import { secondsSince } from './metrics';
import type { Parts } from './parts';

/** Returns what to report. */
export async function* warmStart(
  config: RunConfig,
  parts: Parts,
  tasks: readonly Task[],
  signal: AbortSignal,
): AsyncGenerator<ProgressEvent, RunEvent[]> {
  const { learner } = parts;
  const { demonstrations, batchSize, epochs, learningRate } = config.warmStart;
  if (demonstrations === 0) return [];
  const began = performance.now();
  yield { event: 'progress', phase: 'warm-start', done: 0, total: epochs * Math.ceil(demonstrations / batchSize) };
  const examples = await examplesFor(config, parts, tasks, signal);
  const total = epochs * Math.ceil(examples.length / batchSize);
  const losses: number[] = [];
  for (let epoch = 0; epoch < epochs; epoch++) {
    const order = shuffled(examples, derive(config.seed, 'warm-start', epoch));
    for (let first = 0; first < order.length; first += batchSize) {
      yield { event: 'progress', phase: 'warm-start', done: losses.length, total };
      const batch = order.slice(first, first + batchSize);
      const tokens = sum(batch.map(({ targets }) => targets.length));
      const { loss } = await learner.accumulate(batch, 1, (logprobs) => imitation(logprobs, tokens), signal);
      const { skipped } = await learner.apply(learningRate * (1 - losses.length / total));
      if (skipped)
        throw new InputError('The warm start diverged: a gradient was not finite. Lower warmStart.learningRate.');
      losses.push(loss);
    }
  }
  // RL's gradients are on another scale, so its optimiser starts afresh.
  const { weights } = await learner.snapshot();
  const zeros = new Float32Array(weights.length);
  learner.restore({ weights, firstMoments: zeros, secondMoments: zeros, updates: 0 });
  return [{ event: 'warm-start', demonstrations: examples.length, losses, seconds: secondsSince(began) }];
}
