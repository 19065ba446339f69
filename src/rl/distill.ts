/** On-policy distillation: the student samples, and each token is pushed by how much likelier the teacher finds it. */
import { sampledLogprobs } from '../core/trajectory';
import { show } from './formulas';
import { clippedSurrogate, tokenMean } from './losses';
import type { Method } from './method';

export const distill: Method = {
  epochs: 1,
  clip: [0.8, 1.2],
  needs: 'teacher',
  advantages: (groups, teacher = []) =>
    groups.map(({ trajectories }, g) =>
      trajectories.map((each, t) => Float32Array.from(sampledLogprobs(each), (own, i) => teacher[g][t][i] - own)),
    ),
  formula: {
    inWords: 'for each token, the teacher’s log-probability − its own. The reward plays no part',
    filled: (_rewards, _index, token) => `${show(token?.score ?? 0)} − ${show(token?.logprob ?? 0)}`,
  },
  loss: clippedSurrogate,
  average: tokenMean,
};
