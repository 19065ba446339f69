/** From one step's graded groups to new weights. */
import * as tf from '@tensorflow/tfjs';
import type { RunConfig } from '../core/config';
import type { Metrics } from '../core/events';
import type { Loss, Sequence, TokenScores, Update } from '../core/policy';
import { type Group, sampledLogprobs, sequenceOf } from '../core/trajectory';
import type { Method } from '../rl/method';
import { mean, sum } from '../rl/statistics';
import type { Parts } from './parts';

interface Example extends Sequence {
  oldLogprobs: number[];
  advantages: Float32Array;
}

const hasSignal = ({ advantages }: Example): boolean => advantages.some((advantage) => advantage !== 0);

function lossOn(examples: readonly Example[], trajectories: number, method: Method): Loss {
  return (logprobs, members) => {
    const column = (pick: (example: Example) => number[]): tf.Tensor1D =>
      tf.tensor1d(members.flatMap((i) => pick(examples[i])));
    const oldLogprobs = column((example) => example.oldLogprobs);
    const advantages = column((example) => [...example.advantages]);
    const lengths = column(({ targets }) => Array(targets.length).fill(targets.length));
    return method.loss({ logprobs }, { oldLogprobs, advantages, lengths, trajectories });
  };
}

/** For each token, its advantage and how far its log-probability has moved since it was sampled. */
function movements(
  examples: readonly Example[],
  scores: readonly TokenScores[],
): { advantage: number; moved: number }[] {
  return examples.flatMap(({ oldLogprobs, advantages }, e) =>
    oldLogprobs.map((old, t) => ({ advantage: advantages[t], moved: scores[e].logprobs[t] - old })),
  );
}

export async function learn(
  config: RunConfig,
  { learner, method }: Pick<Parts, 'learner' | 'method'>,
  groups: readonly Group[],
  step: number,
  signal: AbortSignal,
): Promise<Metrics> {
  const { temperature } = config.rollout;
  const learningRate = config.optimizer.learningRate * Math.min(1, step / Math.max(1, config.optimizer.warmupSteps));
  const examples = method.advantages(groups).map((ofGroup, g) =>
    groups[g].trajectories.map((trajectory, t) => ({
      ...sequenceOf(trajectory),
      oldLogprobs: sampledLogprobs(trajectory),
      advantages: ofGroup[t],
    })),
  );
  // Trajectories with no advantage have no gradient, so they are never computed. They still count in the divisor.
  const useful = examples.filter((group) => group.some(hasSignal));
  const count = Math.min(config.minibatches, useful.length);
  const minibatches = Array.from({ length: count }, (_, b) =>
    useful
      .filter((_, g) => g % count === b)
      .flat()
      .filter(hasSignal),
  );
  const trajectories = examples.flat().length / count;

  const passes: (Update & { loss: number; tokens: ReturnType<typeof movements> })[] = [];
  for (let epoch = 0; epoch < (config.epochs ?? method.epochs); epoch++) {
    for (const batch of minibatches) {
      const { loss, scores } = await learner.accumulate(
        batch,
        temperature,
        lossOn(batch, trajectories, method),
        signal,
      );
      passes.push({ loss, tokens: movements(batch, scores), ...(await learner.apply(learningRate)) });
    }
  }

  // Before the first update, any movement is the learner disagreeing with the sampler.
  const probe = examples.flat().slice(0, 1);
  const unmoved = passes[0]?.tokens ?? movements(probe, await learner.score(probe, temperature, signal));
  const gaps = unmoved.map(({ moved }) => Math.abs(moved)).filter(Number.isFinite);
  const applied = passes.filter((pass) => !pass.skipped);
  const [low, high] = method.clip.map(Math.log);
  const clipped = applied.flatMap(({ tokens }) =>
    tokens.map(({ advantage, moved }) => Number(advantage > 0 ? moved > high : moved < low)),
  );
  return {
    loss: mean(applied.map(({ loss }) => loss)),
    grad_norm: mean(applied.map(({ gradNorm }) => gradNorm)),
    learning_rate: learningRate,
    'clip_ratio/region_mean': mean(clipped),
    'sampling/sampling_logp_difference/mean': mean(gaps),
    'sampling/sampling_logp_difference/max': gaps.reduce((a, b) => Math.max(a, b), 0),
    trained_trajectories: sum(minibatches.map((batch) => batch.length)),
    skipped_updates: passes.length - applied.length,
  };
}
