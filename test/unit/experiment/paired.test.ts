import { expect, test } from 'vitest';
import { pairedScores, pairsOf } from '../../../src/experiment/paired';
import { passAtK } from '../../../src/rl/statistics';
import { passMetrics } from '../../../src/train/samples';

/** Each task is a string of its samples, with 1 for a pass. */
const episodesOf = (tasks: string[]) =>
  tasks.flatMap((samples, task) => [...samples].map((digit) => ({ task: `t${task}`, success: digit === '1' })));
const scores = (before: string[], after: string[], samples = 1) =>
  pairedScores(pairsOf(episodesOf(before), episodesOf(after)), samples);

// The tables of Bentur (2009) and Cavo (2012), with the intervals that the R package contingencytables gives.
test.each([
  [1, 1, 7, 12, -0.2857, -0.5069, -0.0256],
  [59, 6, 16, 80, -0.0621, -0.1186, -0.0046],
  [1, 0, 0, 1, 0, -0.5734, 0.5734],
])('%i kept, %i mended, %i broken and %i never passed', (kept, mended, broken, never, difference, low, high) => {
  const before = [...('1'.repeat(kept) + '0'.repeat(mended) + '1'.repeat(broken) + '0'.repeat(never))];
  const after = [...('1'.repeat(kept + mended) + '0'.repeat(broken + never))];
  const near = (value: number) => expect.closeTo(value, 4);
  expect(scores(before, after)).toMatchObject({
    mended,
    broken,
    difference: near(difference),
    interval: [near(low), near(high)],
  });
  expect(scores(after, before).interval).toEqual([near(-high), near(-low)]);
});

test('the interval has a width even if every task is mended, or none ever passes', () => {
  const [none, all] = ['0', '1'].map((digit) => Array(10).fill(digit));
  // Wilson's interval for 0 of 10 ends at 0.2775.
  expect(scores(none, all).interval).toEqual([expect.closeTo(1 - Math.SQRT2 * 0.2775, 3), 1]);
  expect(scores(none, none).interval).toEqual([expect.closeTo(-0.2775, 4), expect.closeTo(0.2775, 4)]);
});

test('several samples are paired by each task’s mean, as in scipy’s ttest_rel', () => {
  const ofFour = (passes: number[]) => passes.map((count) => '1'.repeat(count).padEnd(4, '0'));
  expect(scores(ofFour([0, 1, 2, 4, 3, 0, 1, 2]), ofFour([2, 1, 4, 4, 2, 1, 3, 4]), 4)).toMatchObject({
    pairs: 8,
    difference: 0.25,
    interval: [expect.closeTo(0.000191, 6), expect.closeTo(0.499809, 6)],
    mendedTasks: ['t0', 't2', 't5', 't6', 't7'],
    brokenTasks: ['t4'],
  });
  expect(scores(['00'], ['01'], 2).interval).toBeNull();
});

test('a task that one side did not grade has no pair, and a lost sample is not a failure', () => {
  expect(scores(['1', '', '0', '0'], ['', '1', '1', '0'])).toMatchObject({
    pairs: 2,
    before: 0,
    after: 0.5,
    mended: 1,
    broken: 0,
  });
  expect(scores(['11', '1100'], ['1', '10'], 4)).toMatchObject({ difference: 0, mended: 0, broken: 0 });
});

test('a few tasks whose shares all move alike prove nothing', () => {
  const [low, high] = scores(['000', '100'], ['100', '110'], 3).interval;
  expect([low < 0, high > 1 / 3]).toEqual([true, true]);
  const all = Array(10).fill('11');
  expect(scores(all, all, 2).interval).toEqual([expect.closeTo(-0.2775, 4), expect.closeTo(0.2775, 4)]);
});

// From scipy.stats.hypergeom.sf(0, samples, passed, k).
test.each([
  [10, 3, 1, 0.3],
  [10, 3, 4, 0.833333],
  [10, 3, 8, 1],
  [200, 2, 100, 0.751256],
  [256, 1, 128, 0.5],
  [4, 0, 4, 0],
])('of %i samples with %i passes, pass@%i is %f', (samples, passed, k, expected) => {
  expect(passAtK(samples, passed, k)).toBeCloseTo(expected, 6);
});

test('pass@k leaves out, and counts, the tasks that faults left with too few samples', () => {
  expect(
    passMetrics(
      ['100', '00', '1'].map((samples) => episodesOf([samples])),
      3,
    ),
  ).toEqual({
    'pass@1': expect.closeTo(4 / 9),
    'pass@1/tasks': 3,
    'pass@2': expect.closeTo(1 / 3),
    'pass@2/tasks': 2,
    'pass@3': 1,
    'pass@3/tasks': 1,
  });
});
