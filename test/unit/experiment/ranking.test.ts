import { expect, test } from 'vitest';
import { markdownOf } from '../../../src/experiment/markdown';
import { bestOf, ranked, verdictOn } from '../../../src/experiment/ranking';
import { reportOf } from '../../../src/experiment/report';
import { parseResults } from '../../../src/experiment/results';
import { sampleResults, sampleRun } from './samples';

const combinations = ['low', 'middle', 'high'].map((name, kl) => ({ name, values: { kl } }));
const grid = { variant: 'a', seeds: [8, 9], combinations };

/** Each combination has a curve on dev for each of the grid's seeds. On test, each does the opposite. */
function resultsOf(curves: number[][][]) {
  const runs = combinations.flatMap(({ name }, index) =>
    grid.seeds.map((seed, place) => sampleRun(name, seed, curves[index][place])),
  );
  for (const event of runs.flatMap(({ evals }) => evals)) if (event.split === 'test') event.success = 1 - event.success;
  return sampleResults({
    runs,
    grids: [grid],
    seeds: [1],
    comparisons: [{ title: 'C', variants: ['middle'], metrics: ['test:success'] }],
  });
}
const endingAt = (...ends: number[][]) => resultsOf(ends.map((bySeed) => bySeed.map((end) => [0.2, end])));
const order = (results) => ranked(results, grid).map(({ name }) => name);

test('combinations are ranked by their mean on dev, whatever test says', () => {
  const results = endingAt([0.1, 0.9], [0.6, 0.8], [0.6, 0.6]);
  expect(order(results)).toEqual(['middle', 'high', 'low']);
  const report = reportOf(parseResults(JSON.stringify(results), 'results.json'));
  const [ranking] = report.comparisons;
  expect(ranking.measures.map(({ name }) => name)).toEqual(['dev:success', 'Mean dev success over the curve']);
  // Two seeds 0.2 apart: 12.7062 × 0.1 = 1.271.
  expect(ranking.measures[0].rows.slice(0, 2).map(([name, , end, , difference]) => [name, end, difference])).toEqual([
    ['1. middle', '0.700 [−0.571, 1.971]', ''],
    ['2. high', '0.600 [0.600, 0.600]', '−0.100 [−1.371, +1.171]'],
  ]);
  expect(markdownOf(report, ['a', 'b'])).toContain('## Ranking on dev: a\n\nThe best on dev is middle.\n');
});

test('the seeds that chose a combination are no part of its comparison', () => {
  const results = endingAt([0.1, 0.1], [0.9, 0.9], [0.1, 0.1]);
  results.runs.push(sampleRun('middle', 1, [0.2, 0.5]));
  expect(reportOf(results).comparisons[1].lines[0].points.map(({ value }) => value)).toEqual([0.2, 0.5]);
});

test('a tie goes to the higher curve, and then to the earlier', () => {
  const [slow, quick] = [0.3, 0.9].map((halfway) => Array(2).fill([0.2, halfway, 1]));
  expect(order(resultsOf([slow, quick, slow]))).toEqual(['middle', 'low', 'high']);
  expect(verdictOn(resultsOf([quick, slow, quick]), grid)).toMatch(
    /is low, only because it comes before high,[^.]*\.$/,
  );
});

test('nothing is chosen until every run has ended, and never what failed on a seed', () => {
  const results = endingAt([0.3, 0.3], [0.5, 0.5], [0.9, 0.9]);
  expect(verdictOn(results, grid)).toMatch(/best on dev is high\. Its kl is the highest that was tried/);
  results.runs[5].status = 'unfinished';
  expect(bestOf(results, grid)).toBeUndefined();
  results.runs[5].status = 'failed';
  expect(bestOf(results, grid).name).toBe('middle');
  expect(reportOf(results).comparisons[0].measures[0].rows.map(([name]) => name)).toEqual([
    '1. middle',
    '2. low',
    'high',
  ]);
});
