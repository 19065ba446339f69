import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { adaptive } from '../../../src/rl/adaptive';
import { easy, hard } from '../../../src/rl/by-difficulty';
import { uniform } from '../../../src/rl/curriculum';

const holds = (...property) => fc.assert(fc.property(...property), { seed: 1 });
const ids = (tasks) => tasks.map(({ id }) => id);

/** Each task passes so many of its 8 attempts. */
const tasksOf = (passes) => passes.map((data, i) => ({ id: `t${i}`, data }));
/** The reward runs against success, which is what a curriculum must go by. */
const groupOf = (task, passes = task.data) => ({
  task,
  trajectories: Array.from({ length: 8 }, (_, i) => ({
    outcome: { success: i < passes, reward: -Number(i < passes) },
  })),
});
const hear = (curriculum, tasks) => curriculum.observe(tasks.map((task) => groupOf(task)));

function run(curriculum, steps, count) {
  return Array.from({ length: steps }, () => {
    const tasks = curriculum.next(count);
    hear(curriculum, tasks);
    return ids(tasks);
  });
}

const taskSets = fc.array(fc.constantFrom(0, 0, 1, 4, 7, 8, 8), { minLength: 1, maxLength: 9 }).map(tasksOf);
const [seeds, counts] = [fc.nat(), fc.integer({ min: 1, max: 6 })];

describe.each([
  ['easy', easy, ['t7', 't6', 't5', 't4']],
  ['hard', hard, ['t1', 't2', 't3', 't4']],
])('%s', (_name, make, favourites) => {
  const tasks = tasksOf([0, 1, 2, 3, 4, 5, 6, 7, 8]);

  test('deals a quarter in turn, and then its favourites among the tasks that sometimes pass', () => {
    holds(seeds, (seed) => {
      const curriculum = make(tasks, seed);
      hear(curriculum, tasks);
      for (const fresh of ids(uniform(tasks, seed).next(9)))
        expect(ids(curriculum.next(4))).toEqual([fresh, ...favourites.filter((id) => id !== fresh).slice(0, 3)]);
    });
  });

  test('deals half in turn while some tasks are untried', () => {
    const many = tasksOf([0, 1, 2, 3, 4, 5, 6, 7, 8, 4, 4]);
    const fresh = uniform(many, 1).next(2);
    const curriculum = make(many, 1);
    hear(curriculum, tasks);
    const rest = favourites.filter((id) => !ids(fresh).includes(id));
    expect(ids(curriculum.next(4))).toEqual([...ids(fresh), ...rest.slice(0, 2)]);
  });

  test('goes by the last group, and is uniform once no task gives a signal', () => {
    const curriculum = make(tasks, 1);
    hear(curriculum, tasks);
    curriculum.observe(tasks.map((task) => groupOf(task, task.data % 2 ? 8 : 0)));
    expect(curriculum.next(8)).toEqual(uniform(tasks, 1).next(8));
  });
});

describe('adaptive', () => {
  /** The passes through the deck in which the second task is dealt, if it then passes `passesIn(pass)` times. */
  function appearances(passesIn, seed) {
    const tasks = tasksOf([4, 0]);
    const curriculum = adaptive(tasks, seed);
    const seen = [];
    for (;;) {
      const [task] = curriculum.next(1);
      const pass = Math.ceil(curriculum.state().dealt / tasks.length);
      if (pass > 30) return seen;
      if (task === tasks[1]) seen.push(pass);
      curriculum.observe([groupOf(task, task === tasks[1] ? passesIn(pass) : 4)]);
    }
  }

  test.each([0, 8])('a task that passes %i of 8 rests for 1, 2, 4, then 8 passes at a time', (passes) => {
    holds(seeds, (seed) => {
      expect(appearances(() => passes, seed)).toEqual([1, 3, 6, 11, 20, 29]);
    });
  });

  test('a mixed result ends the rests, and the next one is short again', () => {
    expect(appearances((pass) => (pass === 6 || pass === 7 ? 3 : 0), 1)).toEqual([1, 3, 6, 7, 8, 10, 13, 18, 27]);
  });

  test('is uniform while every task gives a signal', () => {
    const tasks = tasksOf([1, 2, 4, 6, 7]);
    expect(run(adaptive(tasks, 3), 8, 3)).toEqual(run(uniform(tasks, 3), 8, 3));
  });
});

describe.each([
  ['easy', easy],
  ['hard', hard],
  ['adaptive', adaptive],
])('%s, as every curriculum,', (_name, make) => {
  test('goes on exactly from its state as JSON', () => {
    holds(taskSets, seeds, counts, fc.nat(12), (tasks, seed, count, steps) => {
      const curriculum = make(tasks, seed);
      run(curriculum, steps, count);
      const state = curriculum.state();
      // The first goes on before its state is written, so a state that is not a copy would show.
      const later = run(curriculum, 12, count);
      const resumed = make(tasks, seed, JSON.parse(JSON.stringify(state)));
      expect(run(resumed, 12, count)).toEqual(later);
      expect(resumed.state()).toEqual(curriculum.state());
    });
  });

  test('leaves the state that it was given as it was', () => {
    const tasks = tasksOf([0, 4, 8]);
    const curriculum = make(tasks, 1);
    run(curriculum, 3, 3);
    const state = curriculum.state();
    const before = structuredClone(state);
    run(make(tasks, 1, state), 5, 3);
    expect(state).toEqual(before);
  });

  test('comes back to every task', () => {
    holds(taskSets, seeds, counts, (tasks, seed, count) => {
      const curriculum = make(tasks, seed);
      run(curriculum, 20, count);
      expect(new Set(run(curriculum, 10 * tasks.length, count).flat())).toEqual(new Set(ids(tasks)));
    });
  });

  test.each([[[0]], [[4]], [[8]], [[0, 8]], [[3, 5]]])('fills a step of 5 from tasks that pass %j', (passes) => {
    const tasks = tasksOf(passes);
    const steps = run(make(tasks, 1), 12, 5);
    expect(steps.map(({ length }) => length)).toEqual(Array(12).fill(5));
    expect(new Set(steps.flat())).toEqual(new Set(ids(tasks)));
  });

  test('another seed deals in another order', () => {
    const tasks = tasksOf([0, 1, 2, 3, 4, 5, 6, 7, 8]);
    expect(run(make(tasks, 1), 3, 4)).not.toEqual(run(make(tasks, 2), 3, 4));
  });
});
