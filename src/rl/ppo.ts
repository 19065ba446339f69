/** PPO (Schulman et al. 2017): the baseline is not the group but a critic, which learns to predict the reward to come. */
import type * as tf from '@tensorflow/tfjs';
import { show } from './formulas';
import { clippedSurrogate, tokenMean } from './losses';
import type { Method, PerToken } from './method';
import { mean, standardDeviation } from './statistics';
import { returnsOf, spread } from './turns';

const VALUE_CLIP = 0.2;
const VALUE_WEIGHT = 0.5;

const scaleOf = (values: readonly number[]): number => Math.sqrt(standardDeviation(values) ** 2 + 1e-8);

/** To mean 0 and deviation 1, over all the step's tokens. */
function whitened(advantages: PerToken): PerToken {
  const all = advantages.flat().flatMap((own) => [...own]);
  const [centre, scale] = [mean(all), scaleOf(all)];
  return advantages.map((group) => group.map((own) => own.map((advantage) => (advantage - centre) / scale)));
}

/** Half the squared error, or that of the value held near its old one, whichever is worse. */
export function valueLoss(values: tf.Tensor1D, oldValues: tf.Tensor1D, returns: tf.Tensor1D): tf.Tensor1D {
  const held = oldValues.add(values.sub(oldValues).clipByValue(-VALUE_CLIP, VALUE_CLIP));
  return values.sub(returns).square().maximum(held.sub(returns).square()).div(2);
}

export const ppo: Method = {
  epochs: 2,
  clip: [0.8, 1.2],
  needs: 'values',
  // With γ = λ = 1, the terms of GAE telescope to the reward that came minus the value that was expected.
  advantages: (groups, values = []) =>
    whitened(
      groups.map(({ trajectories }, g) =>
        trajectories.map((each, t) => spread(each, returnsOf(each)).map((came, i) => came - values[g][t][i])),
      ),
    ),
  formula: {
    inWords:
      'for each token, (the reward that came − what the critic expected − the mean of that difference) / its standard deviation. The mean and the deviation are over all tokens of the step',
    filled: (rewards, index, { score, surprises } = { logprob: 0, score: 0, surprises: [] }) =>
      `(${show(rewards[index])} − ${show(score)} − ${show(mean(surprises))}) / ${show(scaleOf(surprises))}`,
  },
  loss(now, targets) {
    const [values, oldValues, returns] = [now.values, targets.oldValues, targets.returns] as tf.Tensor1D[];
    return clippedSurrogate(now, targets).add(valueLoss(values, oldValues, returns).mul(VALUE_WEIGHT));
  },
  average: tokenMean,
};
