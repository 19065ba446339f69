import { expect, test } from 'vitest';
import { fromDefinition } from '../../../src/envs/from-definition';
import { toyDefinition } from '../../support/toy';
import { inProcessWorker, ofKind, runToy } from '../../support/toy-run';

const quiet = { eval: { every: 0, test: false }, workers: 1 };
const graded = (grade) => ({
  platform: { spawnSimulator: () => inProcessWorker(() => fromDefinition({ ...toyDefinition, grade })) },
});

test.each([
  [0, /every rollout fails.*warmStart\.demonstrations/],
  [1, /every rollout passes.*too easy/],
])('a reward that is always %s is explained within five steps, and moves nothing', async (reward, message) => {
  const options = graded(() => ({ reward, success: reward === 1 }));
  const events = await runToy({ ...quiet, steps: 5 }, options);
  expect(ofKind(events, 'warning')).toEqual([
    expect.objectContaining({ code: 'no-signal', message: expect.stringMatching(message) }),
    expect.objectContaining({ code: 'cut-off' }), // an untrained model rambles
  ]);
  expect(events.at(-1).weightsSha256).toBe((await runToy({ ...quiet, steps: 0 }, options)).at(-1).weightsSha256);
  for (const { metrics } of ofKind(events, 'step'))
    expect(metrics['sampling/sampling_logp_difference/mean']).toBeGreaterThan(0);
});

test('rewards that differ by less than the method keeps are not said to be equal', async () => {
  let calls = 0;
  const options = graded(() => ({ reward: (calls++ % 2) / 1000, success: false }));
  const [warning] = ofKind(await runToy({ ...quiet, steps: 3, groupSize: 4 }, options), 'warning');
  expect(warning).toMatchObject({ code: 'no-signal', message: expect.stringContaining('differ by too little') });
});

test('rewards that throw, are NaN or are missing are counted, shown and left out of the baseline', async () => {
  let calls = 0;
  const grades = [
    () => ({ reward: 1, success: true }),
    () => {
      throw new Error('the judge is away');
    },
    () => ({ reward: Number.NaN, success: false }),
    () => ({ success: false }),
  ];
  const events = await runToy(
    { ...quiet, steps: 1, groupSize: 8 },
    graded(() => grades[calls++ % 4]()),
  );
  expect(ofKind(events, 'step')[0].metrics).toMatchObject({ faults: 24, reward: 1, trained_trajectories: 0 });
  expect(ofKind(events, 'warning')[0].message).toMatch(/left out: 24.*(the judge is away|not a finite number)/);
});

test('an evaluation in which nothing can be graded names the fault instead of reporting zero', async () => {
  await expect(
    runToy(
      {},
      graded(() => ({})),
    ),
  ).rejects.toThrow(/No dev episode could be graded.*not a finite number/);
});

test('an episode that is dropped leaves the update as if it had never been played', async () => {
  // With one task a step, the first 32 rollouts have the same keys in a group of 32 and in one of 33.
  const firstStep = async (groupSize) => {
    let opened = -3; // a run first opens three tasks, to store their system message and tools
    const state = (task) => {
      if (++opened > 32) throw new Error('lost');
      return toyDefinition.state(task);
    };
    const grade = ({ state: { said } }) => ({ reward: said[0] === 'a' ? 1 : 0, success: false });
    const spawnSimulator = () => inProcessWorker(() => fromDefinition({ ...toyDefinition, state, grade }));
    const events = await runToy({ ...quiet, steps: 1, tasksPerStep: 1, groupSize }, { platform: { spawnSimulator } });
    return { ...ofKind(events, 'step')[0].metrics, weights: events.at(-1).weightsSha256 };
  };
  const without = await firstStep(32);
  expect(without.grad_norm).toBeGreaterThan(0);
  expect(await firstStep(33)).toEqual({ ...without, faults: 1 });
});

test('a method with no baseline is told too that every rollout passes', async () => {
  const events = await runToy(
    { ...quiet, method: 'reinforce', steps: 3 },
    graded(() => ({ reward: 1, success: true })),
  );
  expect(ofKind(events, 'warning')[0].message).toContain('every rollout passes');
});

test.each([{}, { kl: 0.1, stepCredit: 'gigpo' }])(
  'dapo refills groups of equal rewards twice, and then shows them without learning from their lengths: %j',
  async (settings) => {
    const options = graded(() => ({ reward: 1, success: true }));
    const dapo = { ...quiet, ...settings, method: 'dapo', tasksPerStep: 2, groupSize: 16 };
    const events = await runToy({ ...dapo, steps: 1 }, options);
    const traces = ofKind(events, 'episodes')[0].episodes.map(({ trace }) => trace);
    expect(new Set(traces.map(({ reward }) => Math.round(reward)))).toEqual(new Set([0, 1]));
    expect(traces.every(({ refused, advantages }) => refused && !advantages.some(Boolean))).toBe(true);
    expect(ofKind(events, 'step')[0].metrics).toMatchObject({ episodes: 96, trained_trajectories: 0, grad_norm: 0 });
    expect(events.at(-1).weightsSha256).toBe((await runToy({ ...dapo, steps: 0 }, options)).at(-1).weightsSha256);
  },
);
