/** What the lessons say agrees with what their runs do, and with their own definitions. */
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import record from '../../../results/geoquery-run.json';
import { easy, hard } from '../../../src/rl/by-difficulty';
import { configOf } from '../../../src/settings/plan';
import { LESSONS } from '../../../src/ui/lessons/content';
import { difficulty } from '../../../src/ui/lessons/content/difficulty';
import { findingsIn, geoquery } from '../../../src/ui/lessons/content/geoquery';
import { groups } from '../../../src/ui/lessons/content/groups';
import { armPlan } from '../../../src/ui/lessons/content/lesson';
import { definitionsFor, definitionsIn, mentions, textsOf } from '../../../src/ui/lessons/content/terms';

test.each([easy, hard])('tasks that always pass or always fail come up, as the lesson on difficulty says', (make) => {
  const { tasksPerStep } = configOf(armPlan(difficulty, 0, 1));
  const tasks = Array.from({ length: 72 }, (_, i) => ({ id: `t${i}`, data: i % 3 }));
  const attempts = (passes) => [0, 1].map((i) => ({ outcome: { success: i < passes } }));
  const curriculum = make(tasks, 1);
  curriculum.observe(tasks.map((task) => ({ task, trajectories: attempts(task.data) })));
  const steps = Array.from({ length: 18 }, () => curriculum.next(tasksPerStep));
  const unmixed = steps.map((picked) => picked.filter(({ data }) => data !== 1));
  expect(new Set(unmixed.flat()).size).toBe(48);
  expect(Math.max(...unmixed.map(({ length }) => length))).toBeLessThanOrEqual(tasksPerStep / 4);
  expect(difficulty.before.join(' ')).toMatch(/Such tasks still come up, because at least a quarter/);
});

test('the lesson on groups calls only the group’s mean a baseline', () => {
  expect(configOf(armPlan(groups, 2, 1)).method).toBe('reinforce');
  expect(groups.after.join(' ')).toContain('The third run has no baseline');
  expect(groups.after.join(' ')).not.toMatch(/fair (baseline|one)/);
});

test('every lesson that a link may name is there', () => {
  const released = 'reward groups exploration tokens step-size hacking credit difficulty distillation'.split(' ');
  expect(LESSONS.map(({ id }) => id)).toEqual(expect.arrayContaining(released));
});

test('no claim would hold of two runs that are the same, unless it says that they are alike', () => {
  const claims = LESSONS.flatMap((lesson) => lesson.claims ?? []);
  expect(claims.filter(({ margin, within }) => !((margin ?? within) > 0))).toEqual([]);
});

const DEFINITIONS = definitionsIn(LESSONS);

test('each term is defined once, in the first sentence of the course that uses it', () => {
  const sentences = LESSONS.flatMap(textsOf).flatMap((text) => text.split(/(?<=\.) /));
  const terms = DEFINITIONS.flatMap(({ terms }) => terms.map((term) => term.toLowerCase()));
  expect(terms).toEqual([...new Set(terms)]);
  const needed = 'agent token policy episode step held-out rollout group advantage temperature kl entropy'.split(' ');
  expect(terms).toEqual(expect.arrayContaining([...needed, 'learning rate']));
  const usedTooSoon = DEFINITIONS.flatMap(({ terms, sentence }) =>
    terms.flatMap((term) => {
      const first = sentences.find((each) => mentions(each, term));
      return first === sentence ? [] : [`${term}: ${first}`];
    }),
  );
  expect(usedTooSoon).toEqual([]);
});

test('a lesson that is opened directly offers the terms that it uses, and those that their definitions use', () => {
  const termsFor = (lesson) => definitionsFor(lesson, LESSONS).flatMap(({ terms }) => terms);
  const lesson = { before: ['Mixed ones teach.'], question: '', choices: [], findings: [], after: [] };
  expect(termsFor(lesson)).toEqual(expect.arrayContaining(['mixed', 'group', 'rollout', 'episode']));
  expect(termsFor(lesson)).not.toContain('temperature');
  expect(termsFor(LESSONS[0])).toEqual([]);
});

test('the findings on GeoQuery hold of its record, and none holds of a run that learnt nothing', () => {
  const flat = {
    // It scores as at step 0 throughout, but for one lucky evaluation.
    dev: record.dev.map(({ step }, i) => ({ ...record.dev[i === 1 ? 1 : 0], step })),
    train: record.train.map(({ step }) => ({ step, success: 0.4 })),
    test: { ...record.test, after: record.test.before, gainInterval: [-0.07, 0.07] },
    examples: record.examples.map((each) => ({ ...each, after: each.before })),
  };
  expect(geoquery.findings.filter(({ holds }) => !holds)).toEqual([]);
  expect(findingsIn(flat).filter(({ holds }) => holds)).toEqual([]);
  expect(geoquery.findings[2].text).toContain('from 40% to 63%. That gain of 23 points');
});

test('the lesson on GeoQuery agrees with the preset, and with the guide where the record is silent', () => {
  const { curriculum, tasksPerStep, groupSize } = configOf({ preset: 'sql', settings: {} });
  const [text, guide] = [textsOf(geoquery).join(' '), readFileSync('docs/guides/geoquery.md', 'utf8')];
  const questions = Number(/That leaves (\d+) in `train`/.exec(guide)[1]);
  expect(curriculum).toBe('adaptive');
  expect(text).toContain(`${tasksPerStep} questions and ${groupSize} rollouts`);
  expect(text).toContain(`step ${Math.ceil(questions / tasksPerStep)} the run had been through all its ${questions} `);
  expect(text).toContain(/Its entropy (fell from .*? to 43)\./.exec(guide)[1]);
});
