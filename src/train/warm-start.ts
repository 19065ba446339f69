/** Supervised learning on reference solutions. RL cannot start until the model sometimes earns a reward. */
import type { RunConfig } from '../core/config';
import type { Task } from '../core/environment';
import { InputError } from '../core/errors';
import type { ProgressEvent, RunEvent } from '../core/events';
import type { Sequence } from '../core/policy';
import { derive, shuffled } from '../core/seed';
import { graded, isFault, type Simulator, sequenceOf, type Trajectory } from '../core/trajectory';
import { imitation } from '../rl/losses';
import { sum } from '../rl/statistics';
import { secondsSince } from './metrics';
import type { Parts } from './parts';

function isExemplary({ outcome, turns }: Trajectory): boolean {
  return (
    outcome.success && outcome.checks.every(({ passed }) => passed) && turns.length > 0 && !turns.some(({ cut }) => cut)
  );
}

async function collect(simulator: Simulator, tasks: Task[], count: number, signal: AbortSignal): Promise<Sequence[]> {
  const found: Sequence[] = [];
  let fault: string | undefined;
  for (let next = 0; next < tasks.length && found.length < count; next += 64) {
    const rollouts = await simulator.demonstrate(tasks.slice(next, next + 64), signal);
    fault ??= rollouts.find(isFault)?.fault;
    found.push(...graded(rollouts).filter(isExemplary).map(sequenceOf));
  }
  if (found.length > 0) return found.slice(0, count);
  throw new InputError(
    `There is nothing to warm-start on: ${fault ?? 'no reference solution passes its checks within the limits'}. ` +
      'Raise rollout.maxTokens, rollout.maxTurnTokens or rollout.maxTurns, check that the data holds the answers, or set warmStart.demonstrations=0.',
  );
}

/** Returns what to report. */
export async function* warmStart(
  config: RunConfig,
  { simulator, learner }: Parts,
  tasks: readonly Task[],
  signal: AbortSignal,
): AsyncGenerator<ProgressEvent, RunEvent[]> {
  const { demonstrations, batchSize, epochs, learningRate } = config.warmStart;
  if (demonstrations === 0) return [];
  const began = performance.now();
  const examples = await collect(
    simulator,
    shuffled(tasks, derive(config.seed, 'demonstrations')),
    demonstrations,
    signal,
  );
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
