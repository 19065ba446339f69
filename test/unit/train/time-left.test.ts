import { expect, test } from 'vitest';
import { memoryStore } from '../../../src/store/memory-store';
import { evaluationsAfter, isDue } from '../../../src/train/schedule';
import { secondsLeft, TimeLeft } from '../../../src/train/time-left';
import { ofKind, runToy } from '../../support/toy-run';
import { configOf, evalAt, stepAt } from '../watch/samples';

const TASK_SECONDS = 3;

/** Plays a run on a clock of its own. Returns each estimate beside the time that was really left. */
function simulate(config, stored, stepSeconds) {
  let now = 0;
  const timeLeft = new TimeLeft({ config, ...stored }, () => now);
  const estimates = [];
  const report = (phase, done, total) =>
    estimates.push([now, timeLeft.hear({ event: 'progress', phase, done, total }).secondsLeft]);
  const from = ofKind(stored.events, 'step').at(-1)?.step;
  timeLeft.hear({ event: 'start', resumedFrom: from });
  for (let step = from ?? 0; step <= config.steps; step++) {
    if (step > (from ?? 0)) {
      for (const phase of ['rollout', 'learn']) {
        report(phase, step - 1, config.steps);
        now += stepSeconds / 2;
      }
      timeLeft.hear(stepAt(step, stepSeconds));
    }
    for (const event of ['dev', 'test'].flatMap((split) => (isDue(config, split, step) ? evalAt(step, split) : []))) {
      for (let done = 0; done < event.tasks; done += 5, now += 5 * TASK_SECONDS) report('eval', done, event.tasks);
      timeLeft.hear(event);
    }
  }
  return estimates.map(([at, estimate]) => ({ estimate, real: now - at }));
}

const config = configOf({ steps: 11, eval: { every: 4 } });
const stored = {
  events: [evalAt(0, 'dev'), evalAt(0, 'test'), ...[1, 2, 3, 4].map((step) => stepAt(step))],
  evalTaskSeconds: TASK_SECONDS,
};

test('at a steady pace it is exact from the first step on, evaluations included', () => {
  const all = simulate(config, { events: [] }, 60);
  const known = all.filter(({ estimate }) => estimate !== undefined);
  expect(known[0].real).toBe(10 * 60 + 3 * 30 + 90);
  expect(known.map(({ estimate }) => estimate)).toEqual(all.slice(-known.length).map(({ real }) => real));
});

test('a resume knows it at once, and counts the evaluation that was interrupted', () => {
  expect(secondsLeft({ config, ...stored })).toBe(7 * 60 + 3 * 30 + 90);
  for (const { estimate, real } of simulate(config, stored, 60)) expect(estimate).toBe(real);
});

test('a resume on a faster machine has its pace after three steps', () => {
  const later = simulate(config, stored, 10).slice(2 + 3 * 2);
  expect(later[0].real).toBe(4 * 10 + 2 * 30 + 90);
  for (const { estimate, real } of later) expect(estimate).toBe(real);
});

test('an empty split costs nothing, and without a timed evaluation a task counts as an episode of a step', () => {
  const empty = { event: 'warning', step: 0, code: 'empty-split', message: 'No task falls in the test split.' };
  expect(secondsLeft({ config, events: [evalAt(0, 'dev'), empty, stepAt(1, 40)] })).toBe(10 * 40 + 3 * 10 * 2);
});

test('the count of evaluations to come is that of the steps at which they are due', () => {
  for (const [steps, every] of [
    [10, 5],
    [11, 4],
    [3, 10],
    [4, 1],
  ]) {
    const config = configOf({ steps, eval: { every } });
    for (let step = 0; step <= steps; step++) {
      const later = Array.from({ length: steps - step }, (_, i) => step + 1 + i);
      for (const split of ['dev', 'test'])
        expect(evaluationsAfter(config, split, step)).toBe(later.filter((at) => isDue(config, split, at)).length);
    }
  }
});

test('a real run keeps what its evaluations took, and reports the time left as soon as it resumes', async () => {
  const store = memoryStore();
  await runToy({ steps: 1, groupSize: 2, workers: 1 }, { store });
  expect((await store.header()).evalTaskSeconds).toBeGreaterThan(0);
  const resumed = await runToy({ steps: 2, groupSize: 2, workers: 1 }, { store });
  expect(resumed.find(({ phase }) => phase === 'rollout').secondsLeft).toBeGreaterThan(0);
});
