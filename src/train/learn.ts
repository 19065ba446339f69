/** From one step's graded groups to new weights. */
import * as tf from '@tensorflow/tfjs';
import { maxSampled, type RunConfig } from '../core/config';
import type { Metrics } from '../core/events';
import type { Loss, Sequence, TokenScores, Update } from '../core/policy';
import { type Group, sampledLogprobs, sequenceOf } from '../core/trajectory';
import { klEstimate } from '../rl/losses';
import { type Clip, type Method, NO_CLIP, type Targets } from '../rl/method';
import { learningRateAt } from '../rl/schedule';
import { mean, sum } from '../rl/statistics';
import { returnsOf, spread } from '../rl/turns';
import { type AdvantageEstimate, estimateAdvantages } from './advantage-estimate';
import type { Parts } from './parts';
import { scoreAtStart } from './reference';
import { detached, straightThrough } from './straight-through';

interface Example extends Sequence {
  sampledLogprobs: number[];
  /** What the ratio is measured from. Left out, it is what the learner gives in the one update that there is. */
  oldLogprobs?: ArrayLike<number>;
  advantages: Float32Array;
  /** Only with a KL term. */
  referenceLogprobs?: number[];
  /** Only with a critic. */
  oldValues?: Float32Array;
  returns?: Float32Array;
}

/** What every micro-batch of an update has in common. */
type Whole = Pick<Targets, 'trajectories' | 'tokens' | 'maxLength' | 'clip'>;

const hasSignal = ({ advantages }: Example): boolean => advantages.some((advantage) => advantage !== 0);

function lossOn(examples: readonly Example[], whole: Whole, method: Method, kl: number): Loss {
  return (logprobs, members, values) => {
    const column = (pick: (example: Example) => ArrayLike<number> | undefined): tf.Tensor1D =>
      tf.tensor1d(members.flatMap((i) => Array.from(pick(examples[i]) ?? [])));
    const targets: Targets = {
      ...whole,
      oldLogprobs: examples[0].oldLogprobs ? column((example) => example.oldLogprobs) : detached(logprobs),
      advantages: column((example) => example.advantages),
      lengths: column(({ targets }) => Array(targets.length).fill(targets.length)),
      sizes: members.map((i) => examples[i].targets.length),
      ...(values && {
        oldValues: column((example) => example.oldValues),
        returns: column((example) => example.returns),
      }),
    };
    const perToken = method.loss({ logprobs, values, straightThrough }, targets);
    if (kl === 0) return method.average(perToken, targets);
    const reference = column((example) => example.referenceLogprobs);
    return method.average(perToken.add(klEstimate(logprobs, reference).mul(kl)), targets);
  };
}

/** For each token, how far the learner's log-probability is from the sampler's. */
function gapsIn(examples: readonly Example[], scores: readonly TokenScores[]): number[] {
  return examples
    .flatMap(({ sampledLogprobs }, e) => sampledLogprobs.map((old, t) => Math.abs(scores[e].logprobs[t] - old)))
    .filter(Number.isFinite);
}

/** For each token, 1 if the clip stopped it. It is judged by the ratio that the method's loss uses. */
function stoppedIn(examples: readonly Example[], scores: readonly TokenScores[], method: Method, clip: Clip): number[] {
  const [low, high] = clip.map(Math.log);
  return examples.flatMap(({ oldLogprobs, advantages }, e) => {
    const ofTokens = Array.from(scores[e].logprobs, (now, t) => now - (oldLogprobs?.[t] ?? now));
    const ofEpisode = method.episodeLogRatio?.(ofTokens);
    return Array.from(advantages, (advantage, t) => {
      const moved = ofEpisode ?? ofTokens[t];
      return Number(advantage > 0 ? moved > high : advantage < 0 && moved < low);
    });
  });
}

/** Gives each example its reference, and returns the mean estimate of the KL divergence as it was sampled. */
async function addReference(examples: Example[], scores: Promise<TokenScores[]>): Promise<number> {
  for (const [e, { logprobs }] of (await scores).entries()) examples[e].referenceLogprobs = [...logprobs];
  const gaps = examples.flatMap(({ sampledLogprobs, referenceLogprobs = [] }) =>
    referenceLogprobs.map((reference, t) => reference - sampledLogprobs[t]),
  );
  return mean(gaps.map((gap) => Math.exp(gap) - gap - 1));
}

/** The mean squared gap between what the critic expected and what came, before the update. */
function criticError(examples: readonly Example[]): number {
  return mean(
    examples.flatMap(({ oldValues = [], returns = [] }) =>
      Array.from(returns, (came, t) => (came - oldValues[t]) ** 2),
    ),
  );
}

export async function learn(
  config: RunConfig,
  parts: Pick<Parts, 'learner' | 'method' | 'stepCredit' | 'teacher' | 'store'>,
  groups: readonly Group[],
  step: number,
  signal: AbortSignal,
): Promise<AdvantageEstimate & { metrics: Metrics }> {
  const { learner, method } = parts;
  const clip = config.clip ? method.clip : NO_CLIP;
  const { temperature } = config.rollout;
  const learningRate = learningRateAt(step, config.optimizer);
  const estimate = await estimateAdvantages(config, parts, groups, signal);
  const values = method.needs === 'values' ? estimate.scores : undefined;
  const examples: Example[][] = estimate.advantages.map((ofGroup, g) =>
    groups[g].trajectories.map((trajectory, t) => ({
      ...sequenceOf(trajectory),
      sampledLogprobs: sampledLogprobs(trajectory),
      oldLogprobs: method.episodeLogRatio ? undefined : sampledLogprobs(trajectory),
      advantages: ofGroup[t],
      ...(values && { oldValues: values[g][t], returns: spread(trajectory, returnsOf(trajectory)) }),
    })),
  );
  const all = examples.flat();
  const kl = config.kl > 0 ? await addReference(all, scoreAtStart(parts, all, temperature, signal)) : undefined;
  // Without a KL term or a critic, a trajectory with no advantage has no gradient and is never computed. It still counts in the divisor.
  const hasGradient = (example: Example): boolean =>
    example.targets.length > 0 && (config.kl > 0 || values !== undefined || hasSignal(example));
  const useful = examples.filter((group, g) => !groups[g].refused && group.some(hasGradient));
  const count = Math.min(config.minibatches, useful.length);
  const minibatches = Array.from({ length: count }, (_, b) =>
    useful
      .filter((_, g) => g % count === b)
      .flat()
      .filter(hasGradient),
  );
  const tokens = sum(all.map(({ targets }) => targets.length));
  const whole = { trajectories: all.length / count, tokens: tokens / count, maxLength: maxSampled(config), clip };

  const epochs = config.epochs ?? method.epochs;
  // An episode's ratio gathers the sampler's rounding from all its tokens, which can be as wide as the clip's range.
  if (method.episodeLogRatio && epochs * count > 1) {
    const trained = minibatches.flat();
    for (const [e, { logprobs }] of (await learner.score(trained, temperature, signal)).entries())
      trained[e].oldLogprobs = logprobs;
  }

  const passes: (Update & { loss: number; batch: Example[]; scores: TokenScores[] })[] = [];
  for (let epoch = 0; epoch < epochs; epoch++) {
    for (const batch of minibatches) {
      const { loss, scores } = await learner.accumulate(
        batch,
        temperature,
        lossOn(batch, whole, method, config.kl),
        signal,
      );
      passes.push({ loss, batch, scores, ...(await learner.apply(learningRate)) });
    }
  }

  // Before the first update, any movement is the learner disagreeing with the sampler.
  const probe = all.slice(0, 1);
  const unmoved = passes[0] ?? { batch: probe, scores: await learner.score(probe, temperature, signal) };
  const gaps = gapsIn(unmoved.batch, unmoved.scores);
  const applied = passes.filter((pass) => !pass.skipped);
  const clipped = applied.flatMap(({ batch, scores }) => stoppedIn(batch, scores, method, clip));
  const metrics = {
    ...(kl !== undefined && { kl }),
    ...(values && { 'critic/error': criticError(all) }),
    loss: mean(applied.map(({ loss }) => loss)),
    grad_norm: mean(applied.map(({ gradNorm }) => gradNorm)),
    learning_rate: learningRate,
    'clip_ratio/region_mean': mean(clipped),
    'sampling/sampling_logp_difference/mean': mean(gaps),
    'sampling/sampling_logp_difference/max': gaps.reduce((a, b) => Math.max(a, b), 0),
    trained_trajectories: all.filter(hasSignal).length,
    skipped_updates: passes.length - applied.length,
  };
  return { ...estimate, metrics };
}
