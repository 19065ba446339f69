/** The page's parts that need no browser. */
import Papa from 'papaparse';
import { describe, expect, test } from 'vitest';
import { acrossSeeds } from '../../../src/experiment/curves';
import { metricsCsv } from '../../../src/experiment/metrics-csv';
import { METHODS } from '../../../src/rl/registry';
import { configOf, planOf, settingsOf } from '../../../src/settings/plan';
import { layOut } from '../../../src/ui/inspect/graph-layout';
import { markedTokens } from '../../../src/ui/inspect/marked-tokens';
import { nameAmong } from '../../../src/ui/jobs';
import { LESSONS } from '../../../src/ui/lessons/content';
import { findingsOf } from '../../../src/ui/lessons/content/claims';
import { armPlan } from '../../../src/ui/lessons/content/lesson';
import { differences, familiesOf } from '../../../src/ui/runs/families';
import { hashOf, parseLink } from '../../../src/ui/state/link';

const stepsOf = (rewards) =>
  rewards.map((reward, i) => ({ event: 'step', step: i + 1, seconds: 1, metrics: { reward } }));

describe('a link', () => {
  test('gives back the config that it was made from', () => {
    const settings = { model: 'a/b&c=d #é', seed: '7', clip: 'false', 'optimizer.epsilon': '1e-12', epochs: '3' };
    const config = configOf({ preset: 'search', settings });
    const link = { view: 'inspect', item: '3/dev', plan: planOf(config), hide: ['runs', 'seed'] };
    expect(link.plan).toEqual({ preset: 'search', settings });
    expect(parseLink(new URL(hashOf(link), 'https://example.org').hash)).toEqual(link);
  });

  test.each(['model+=a/b', 'teacher={"model":"a/b"}'])('%s cannot set what the page would not notice', (query) => {
    expect(() => configOf(parseLink(`#/train?${query}`).plan)).toThrow(/There is no setting/);
  });

  test.each(['', '#', '#/constructor', '#/%', '#what'])('%j is the first screen', (hash) => {
    expect(parseLink(hash)).toEqual({ view: 'train', item: '', hide: [] });
  });

  test.each(['v=2&seed=3', 'job=toString&seed=3'])('%s says why its settings are not used', (query) => {
    expect(parseLink(`#/train?${query}`)).toMatchObject({
      plan: undefined,
      problem: expect.stringContaining('left out'),
    });
  });
});

test.each(['=1+1', '+1', '-1', '@SUM(A1)', '\t=1', ' =1', '=1\n+2', '＝1'])(
  '%j cannot be a formula in a CSV',
  (text) => {
    const steps = [{ event: 'step', step: 1, seconds: 2, metrics: { [text]: -0.5, run: 9 } }];
    const { data } = Papa.parse(metricsCsv([{ name: text, seed: 1, steps, evals: [] }]), {
      header: true,
      skipEmptyLines: true,
    });
    expect(data).toEqual([
      { run: `'${text}`, seed: '1', event: 'step', step: '1', split: 'train', seconds: '2', [`'${text}`]: '-0.5' },
    ]);
  },
);

test('runs are told apart by their names, and in a CSV by the settings that differ', () => {
  const saved = (id, settings) => ({ id, header: { config: configOf({ preset: 'assistant', settings }) } });
  const runs = [saved('c', { 'reward.offset': '-1' }), saved('b', { method: 'grpo' }), saved('a', {})];
  const measured = runs.map(({ id, header: { config } }) => ({
    name: nameAmong(runs, id),
    seed: config.seed,
    settings: settingsOf(config),
    steps: stepsOf([1]),
    evals: [],
  }));
  const { data } = Papa.parse(metricsCsv(measured), { header: true, skipEmptyLines: true });
  expect(data.map((row) => [row.run, row['settings/method'], row['settings/reward.offset']])).toEqual([
    ['assistant-v1, seed 1 (2)', 'loop', '-1'],
    ['assistant-v1, grpo, seed 1', 'grpo', '0'],
    ['assistant-v1, seed 1', 'loop', '0'],
  ]);
  expect(Object.keys(data[0]).filter((column) => column.startsWith('settings/'))).toHaveLength(2);
});

test('a name with a semicolon is quoted', () => {
  expect(metricsCsv([{ name: 'a;=1', seed: 1, steps: stepsOf([1]), evals: [] }])).toContain('"a;=1"');
});

test.each(Object.entries(METHODS).filter(([, { needs }]) => !needs))(
  'the formula shown for %s works out to its advantage',
  (name, method) => {
    const rewards = [1, -0.25, 0.5, 3];
    const trajectories = rewards.map((reward) => ({ turns: [{ logprobs: [0] }], outcome: { reward } }));
    for (const [i, [advantage]] of method.advantages([{ trajectories }])[0].entries())
      expect(new Function(`return ${METHODS[name].formula.filled(rewards, i).replaceAll('−', '-')}`)()).toBeCloseTo(
        advantage,
        3,
      );
  },
);

test('tokens are marked by their source, with their own numbers', () => {
  const trace = {
    tokens: [0, 1, 0, 1, 1],
    turns: [
      [1, 1],
      [3, 2],
    ],
    advantages: [1, 2, 3],
    logprobs: [0, 0, Math.log(0.5)],
  };
  const marked = markedTokens(trace, ['a', 'b']);
  expect(marked.map(({ source, advantage = '' }) => source + advantage)).toEqual([
    'prompt',
    'model1',
    'tool',
    'model2',
    'model3',
  ]);
  expect(marked[4]).toMatchObject({ text: 'b', before: 0.5, after: undefined });
});

test('a graph has a box for each edge at each turn, and joins paths that meet again', () => {
  const boxes = layOut([{ edges: [0, 1, 4] }, { edges: [2] }, { edges: [0, 3, 4] }]);
  const shown = boxes.map(({ column, row, episodes, from }) => [
    column,
    row,
    episodes.join(),
    from.map((box) => box.row).join(),
  ]);
  expect(shown).toEqual([
    [0, 0, '0,2', ''],
    [0, 1, '1', ''],
    [1, 0, '0', '0'],
    [1, 1, '2', '0'],
    [2, 0, '0,2', '0,1'],
  ]);
});

test('seeds of one experiment share a band, unless one stands at another step', () => {
  const run = (settings, rewards) => {
    const config = configOf({ preset: 'assistant', settings });
    return { config, settings: settingsOf(config), steps: stepsOf(rewards), evals: [] };
  };
  const runs = [run({}, [0, 1]), run({ seed: '2' }, [1, 1]), run({ kl: '1' }, []), run({}, [])];
  const families = familiesOf(runs);
  expect(families).toEqual([[runs[0], runs[1]], [runs[2]], [runs[3]]]);
  expect(acrossSeeds(families[0], { split: 'train', name: 'reward' })).toEqual([
    { step: 1, value: 0.5, range: [0, 1], counts: { counted: 0, leftOut: 0 } },
    { step: 2, value: 1, range: [1, 1], counts: { counted: 0, leftOut: 0 } },
  ]);
  expect(familiesOf([runs[0], run({ seed: '3' }, [])]), 'a branch that waits at step 0').toHaveLength(2);
  expect(familiesOf([run({ seed: '3' }, [0.5]), runs[0]]), 'a paused run').toHaveLength(2);
  expect(familiesOf([runs[0], run({ seed: '3' }, [0, 0])]), 'a branch').toHaveLength(2);
  expect(differences(families)).toEqual([
    ['seed', ['1, 2', '1', '1']],
    ['kl', ['0', '1', '0']],
  ]);
});

describe('lessons', () => {
  test.each(LESSONS.filter((lesson) => 'arms' in lesson))(
    '$id has valid settings, downloads nothing, and claims nothing of runs that are empty',
    (lesson) => {
      for (const arm of lesson.arms.keys()) expect(configOf(armPlan(lesson, arm, 1)).model).toMatch(/^bundled:/);
      expect(lesson.choices[lesson.answer]).toBeDefined();
      const findings = findingsOf(
        lesson,
        lesson.arms.map(() => ({ steps: [], evals: [] })),
      );
      expect(new Set(findings.map(({ holds }) => holds))).toEqual(new Set([false]));
    },
  );

  test('a claim is judged by the runs', () => {
    const reading = (at) => ({ arm: 0, split: 'train', name: 'reward', at });
    const claims = [{ text: '{low} to {high}', high: reading('last'), low: reading('first'), margin: 0.2 }];
    const judge = (rewards) => findingsOf({ claims }, [{ steps: stepsOf(rewards), evals: [] }]);
    expect(judge([0.1, 0.5])).toEqual([{ text: '10% to 50%', holds: true }]);
    expect(judge([0.4, 0.5])[0].holds).toBe(false);
  });

  test('a claim that two readings are alike fails when either is well ahead', () => {
    const claims = [{ text: '', high: { arm: 0, split: 'train', name: 'reward', at: 'mean' }, low: 0.5, within: 0.1 }];
    const holds = (reward) => findingsOf({ claims }, [{ steps: stepsOf([reward]), evals: [] }])[0].holds;
    expect([0.35, 0.45, 0.55, 0.65].map(holds)).toEqual([false, true, true, false]);
  });
});
