import * as tf from '@tensorflow/tfjs';
import { describe, expect, test } from 'vitest';
import { uniform } from '../../../src/rl/curriculum';
import { grpo } from '../../../src/rl/grpo';
import { loop } from '../../../src/rl/loop';
import { rewardsToLearn } from '../../../src/rl/rewards';
import { wilsonInterval } from '../../../src/rl/statistics';
import { straightThrough } from '../../../src/train/straight-through';

tf.env().set('PROD', true);

const groupOf = (rewards) => ({
  trajectories: rewards.map((reward) => ({ outcome: { reward }, turns: [{ logprobs: [0, 0] }, { logprobs: [0] }] })),
});
const advantages = (method, ...rewards) =>
  method.advantages(rewards.map(groupOf)).map((group) => group.map((tokens) => tokens[0]));
const close = (values) => values.map((value) => expect.closeTo(value, 4));

test('one pass in four gives the published advantages, on every sampled token', () => {
  expect(advantages(grpo, [1, 0, 0, 0])).toEqual([close([1.4997, -0.4999, -0.4999, -0.4999])]);
  expect(advantages(loop, [1, 0, 0, 0])).toEqual([close([1, -1 / 3, -1 / 3, -1 / 3])]);
  expect([...loop.advantages([groupOf([1, 0])])[0][1]]).toEqual([-1, -1, -1]);
});

test('loop drops advantages under 0.01', () => {
  expect(advantages(loop, [0.5, 0.505], [0.5, 0.52])).toEqual([[0, 0], close([-0.02, 0.02])]);
});

describe.each([
  ['loop', loop, 1 / 1.1, 1.1],
  ['grpo', grpo, 0.8, 1.2],
])('%s', (_name, method, low, high) => {
  test('equal rewards and a group of one give exactly zero', () => {
    expect(advantages(method, Array(8).fill(0.7), [3])).toEqual([Array(8).fill(0), [0]]);
  });

  test('each group has its own baseline', () => {
    const [small, large] = advantages(method, [0, 1], [10, 11]);
    expect(large).toEqual(small);
    expect(small[1]).toBeGreaterThan(0);
  });

  test('the loss is clipped only in the direction that the advantage pulls', () => {
    const ratios = [1, 1.5, 0.5, 1.5, 0.5];
    const targets = {
      clip: method.clip,
      oldLogprobs: tf.zeros([5]),
      advantages: tf.tensor1d([2, 2, 2, -1, -1]),
      lengths: tf.tensor1d([3, 3, 3, 2, 2]),
      trajectories: 4,
    };
    const { value, grad } = tf.valueAndGrad((logprobs) =>
      method.average(method.loss({ logprobs, straightThrough }, targets), targets),
    )(tf.log(ratios));
    expect(value.arraySync()).toBeCloseTo(((-2 * (1 + high + 0.5)) / 3 + (1.5 + low) / 2) / 4, 5);
    expect(grad.arraySync()).toEqual(close([-2 / 12, 0, -1 / 12, 1.5 / 8, 0]));
  });
});

test('the uniform curriculum deals every task once an epoch, and goes on from its state', () => {
  const tasks = [...'abcdefg'];
  const curriculum = uniform(tasks, 1);
  const first = curriculum.next(5);
  const resumed = uniform(tasks, 1, curriculum.state());
  const rest = curriculum.next(9);
  expect(resumed.next(9)).toEqual(rest);
  const dealt = [...first, ...rest];
  expect([dealt.slice(0, 7).sort(), dealt.slice(7).sort()]).toEqual([tasks, tasks]);
  expect(dealt.slice(7)).not.toEqual(dealt.slice(0, 7));
});

test('shuffling keeps the rewards and moves them between groups', () => {
  const groups = [groupOf([1, 2, 3, 4]), groupOf([5, 6, 7, 8])];
  const rewards = rewardsToLearn(groups, { shuffle: true, offset: 0 }, 3).map(({ trajectories }) =>
    trajectories.map(({ outcome }) => outcome.reward),
  );
  expect(rewards.flat().sort()).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  expect(Math.max(...rewards[0])).toBeGreaterThan(4);
  expect(groups[0].trajectories[0].outcome.reward).toBe(1);
});

test('Wilson intervals', () => {
  expect(wilsonInterval(0.5, 100)).toEqual(close([0.4038, 0.5962]));
  expect(wilsonInterval(0, 10)).toEqual(close([0, 0.2775]));
  expect(wilsonInterval(1, 10)).toEqual(close([0.7225, 1]));
});
