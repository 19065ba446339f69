/** Our methods against TRL and verl, whose values test/oracle/make_method_fixtures.py records. */
import * as tf from '@tensorflow/tfjs';
import { describe, expect, test, vi } from 'vitest';
import { dapo } from '../../../src/rl/dapo';
import { distill } from '../../../src/rl/distill';
import { drGrpo } from '../../../src/rl/dr-grpo';
import { grpo } from '../../../src/rl/grpo';
import { gspo } from '../../../src/rl/gspo';
import { loop } from '../../../src/rl/loop';
import { klEstimate } from '../../../src/rl/losses';
import { rewardUnder } from '../../../src/rl/method';
import { ppo } from '../../../src/rl/ppo';
import { rloo } from '../../../src/rl/rloo';
import { mean, standardDeviation, sum } from '../../../src/rl/statistics';
import { learn } from '../../../src/train/learn';
import fixture from '../../fixtures/methods.json';

vi.mock('../../../src/train/reference', () => ({ scoreAtStart: ({ teacher }, batch) => teacher.score(batch) }));
tf.env().set('PROD', true);

/** We work in f32 and the oracles in f64. This is about four of f32's steps, as a share of the largest value compared. */
const ROUNDING = 5e-7;

const { tokens, turnLengths, maxLength } = fixture;
const sizes = turnLengths.map(sum);
const starts = sizes.map((_, episode) => sum(sizes.slice(0, episode)));
const own = (column, episode) => column.slice(starts[episode], starts[episode] + sizes[episode]);

/** Every token of an episode is its number, by which the stand-in models know it. */
function trajectoryOf(episode, reward, byTurn, sampled) {
  const turns = turnLengths[episode].map((length, turn) => {
    const first = sum(turnLengths[episode].slice(0, turn));
    const part = (column) => own(column, episode).slice(first, first + length);
    return {
      start: 1 + first + turn,
      logprobs: Float32Array.from(part(sampled)),
      reward: byTurn ? sum(part(tokens.turnRewards)) : undefined,
    };
  });
  return {
    tokens: new Int32Array(sizes[episode] + turns.length).fill(episode),
    turns,
    outcome: { reward: byTurn ? sum(own(tokens.turnRewards, episode)) : reward },
  };
}

/** The last pass of `learn` over the batch, in micro-batches of three, on a model that gives the fixture's numbers. */
async function pass(method, { kl = 0, byTurn = false, now = tokens.now, sampled = tokens.old, epochs = 2 } = {}) {
  const groups = fixture.rewards.map((rewards, g) => ({
    trajectories: rewards.map((reward, t) => trajectoryOf(g * rewards.length + t, reward, byTurn, sampled)),
  }));
  const scorer = (logprobs) => async (batch) =>
    batch.map(({ tokens: [episode] }) => ({
      logprobs: Float32Array.from(own(logprobs, episode)),
      values: Float32Array.from(own(tokens.oldValues, episode)),
    }));
  const [gradient, valueGradient] = [now.map(() => 0), now.map(() => 0)];
  async function accumulate(batch, _temperature, lossOf) {
    let loss = 0;
    for (const column of [gradient, valueGradient]) column.fill(0);
    for (let first = 0; first < batch.length; first += 3) {
      const members = [...batch.keys()].slice(first, first + 3);
      const places = members.flatMap((member) => own([...now.keys()], batch[member].tokens[0]));
      const { value, grads } = tf.valueAndGrads((logprobs, values) =>
        // The last term keeps `values` in the graph of a method that has no critic.
        lossOf(logprobs, members, method.needs === 'values' ? values : undefined).add(values.sum().mul(0)),
      )([now, tokens.values].map((column) => tf.tensor1d(places.map((place) => column[place]))));
      loss += value.arraySync();
      const [ofLogprobs, ofValues] = grads.map((grad) => grad.dataSync());
      for (const [i, place] of places.entries()) {
        gradient[place] += ofLogprobs[i];
        valueGradient[place] += ofValues[i];
      }
    }
    return { loss, scores: await scorer(now)(batch) };
  }
  const config = {
    kl,
    clip: true,
    epochs,
    minibatches: 1,
    optimizer: { learningRate: 1, warmupSteps: 0 },
    rollout: { temperature: 1, maxTokens: maxLength, maxTurns: 3, maxTurnTokens: maxLength },
  };
  const learner = { accumulate, score: scorer(tokens.old), apply: async () => ({ gradNorm: 0, skipped: false }) };
  const parts = { learner, method, teacher: { score: scorer(tokens.reference) } };
  const { advantages, metrics } = await learn(config, parts, groups, 1, new AbortController().signal);
  return {
    advantages: advantages.flat().flatMap((each) => [...each]),
    loss: metrics.loss,
    gradient,
    valueGradient,
    metrics,
  };
}

function expectNear(ours, theirs, share = ROUNDING, scale = Math.max(...theirs.map(Math.abs))) {
  expect(ours).toHaveLength(theirs.length);
  expect(Math.max(...theirs.map((value, i) => Math.abs(ours[i] - value))) / scale).toBeLessThan(share);
}

/** A loss is a sum of terms that largely cancel, so its rounding goes by their size, which its gradient gives. */
function expectSameLoss(ours, { loss, gradient }) {
  expectNear([ours.loss], [loss], ROUNDING, sum(gradient.map(Math.abs)));
  expectNear(ours.gradient, gradient);
}

describe('the batch', () => {
  const moved = tokens.now.map((now, i) => now - tokens.old[i]);
  /** How many kinds of (range between two bounds, sign of the pull) occur. */
  const kinds = (values, pulls, bounds) =>
    new Set(
      values.flatMap((value, i) =>
        pulls[i] === 0 ? [] : `${bounds.filter((bound) => value > bound).length} ${Math.sign(pulls[i])}`,
      ),
    ).size;

  test('has ratios on both sides of every clip, under advantages of both signs', () => {
    expect(kinds(moved.map(Math.exp), fixture.advantages.grpo, [0.8, 1 / 1.1, 1.1, 1.2, 1.28])).toBe(12);
    const ofEpisodes = sizes.map((_, episode) => Math.exp(mean(own(moved, episode))));
    const pulls = starts.map((start) => fixture.advantages.grpo[start]);
    expect(kinds(ofEpisodes, pulls, [1 - 3e-4, 1 + 4e-4])).toBe(6);
  });

  test('has values on both sides of their clip', () => {
    const changes = tokens.values.map((value, i) => value - tokens.oldValues[i]);
    expect(kinds(changes, fixture.advantages.ppo, [-0.2, 0.2])).toBe(6);
  });
});

describe('advantages agree with verl', () => {
  test.each([
    ['grpo', grpo, 'grpo'],
    ['dapo', dapo, 'grpo'],
    ['gspo', gspo, 'grpo'],
    ['dr-grpo', drGrpo, 'dr-grpo'],
    ['rloo', rloo, 'rloo'],
    ['loop', loop, 'rloo'],
    ['ppo', ppo, 'ppo'],
    ['ppo with rewards on several turns', ppo, 'ppo by turn'],
    ['distill', distill, 'distill'],
  ])('%s', async (_name, method, key) => {
    const { advantages } = await pass(method, { byTurn: key === 'ppo by turn' });
    expectNear(advantages, fixture.advantages[key]);
  });

  test('grpo, but for the 1e-4 that we add to the deviation where verl by default adds 1e-6', async () => {
    const smallest = Math.min(...fixture.rewards.map(standardDeviation).filter(Boolean));
    expectNear((await pass(grpo)).advantages, fixture.advantages["grpo, verl's epsilon"], (1e-4 - 1e-6) / smallest);
  });
});

describe.each(['trl', 'verl'])('the loss and its gradient agree with %s', (library) => {
  test.each([
    ['grpo', grpo, 0],
    ['dr-grpo', drGrpo, 0],
    ['dapo', dapo, 0],
    ['gspo', gspo, 0],
    ['loop', loop, 0],
    ['grpo with kl', grpo, fixture.klWeight],
    ['dapo with kl', dapo, fixture.klWeight],
  ])('%s', async (name, method, kl) => {
    expectSameLoss(await pass(method, { kl }), fixture[library][name]);
  });
});

describe('the loss and its gradient agree with verl, which alone has them', () => {
  test('distill', async () => {
    expectSameLoss(await pass(distill), fixture.verl.distill);
  });

  test('gspo, where the tokens of an episode have advantages of their own', async () => {
    const method = { ...gspo, needs: 'values', advantages: ppo.advantages };
    expectSameLoss(await pass(method, { byTurn: true }), fixture.verl['gspo by token']);
  });

  test.each(['ppo', 'ppo by turn'])('%s: the policy loss plus half the value loss', async (name) => {
    const ours = await pass(ppo, { byTurn: name === 'ppo by turn' });
    const [policy, value] = [fixture.verl[name], fixture.valueLoss[name]];
    expectSameLoss(ours, { ...policy, loss: policy.loss + value.loss / 2 });
    expectNear(
      ours.valueGradient.map((each) => 2 * each),
      value.gradient,
    );
  });
});

describe('one ratio for an episode', () => {
  const moved = sizes.map((_, episode) => own(tokens.now, episode).map((now, t) => now - own(tokens.old, episode)[t]));
  const pulls = starts.map((start) => fixture.advantages.grpo[start]);
  const stopped = (ratio, episode, [low, high]) =>
    pulls[episode] > 0 ? ratio > high : pulls[episode] < 0 && ratio < low;

  test('after an update, rloo has the loss and the gradient of TRL’s RLOOTrainer', async () => {
    const ours = await pass(rloo);
    expect(ours.metrics['clip_ratio/region_mean']).toBeGreaterThan(0);
    expectSameLoss(ours, fixture.trl.rloo);
  });

  test('in a step’s only update, rloo has the plain policy gradient of verl and TRL', async () => {
    const { gradient } = await pass(rloo, { epochs: 1 });
    expectNear(gradient, fixture.verl.rloo.gradient);
    expectNear(gradient, fixture.rlooOnPolicy.gradient);
  });

  test.each([
    ['gspo', gspo, mean],
    ['rloo', rloo, sum],
  ])('%s reports as clipped the tokens of the episodes whose ratio left the range', async (_name, method, pool) => {
    const clipped = sum(sizes.filter((_, e) => stopped(Math.exp(pool(moved[e])), e, method.clip)));
    const trained = sum(sizes.filter((_, e) => pulls[e] !== 0));
    expect((await pass(method)).metrics['clip_ratio/region_mean']).toBeCloseTo(clipped / trained, 12);
  });

  test.each([1, 2])('with %i epochs, a sampler that is off by more than gspo’s range clips nothing', async (epochs) => {
    const sampled = tokens.old.map((logprob) => logprob - 0.002);
    const { gradient, metrics } = await pass(gspo, { now: tokens.old, sampled, epochs });
    expectNear(gradient, (await pass(grpo, { now: tokens.old })).gradient);
    expect(metrics['clip_ratio/region_mean']).toBe(0);
    expect(metrics['sampling/sampling_logp_difference/mean']).toBeCloseTo(0.002, 5);
  });
});

test('the KL estimate of each token agrees with verl', () => {
  expectNear(klEstimate(tf.tensor1d(tokens.now), tf.tensor1d(tokens.reference)).arraySync(), fixture.kl);
});

test('the overlong penalty of dapo agrees with TRL at every length', () => {
  const rewardAt = (length) => {
    const turns = [Math.floor(length / 2), Math.ceil(length / 2)].map((size) => ({ logprobs: new Float32Array(size) }));
    return rewardUnder(dapo, { turns, outcome: { reward: 0.5 } }, maxLength);
  };
  expect(Array.from({ length: maxLength + 1 }, (_, length) => rewardAt(length))).toEqual(
    fixture.overlongByLength.map((penalty) => 0.5 + penalty),
  );
});
