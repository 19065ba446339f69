import { expect, test } from 'vitest';
import { criticalT } from '../../../src/experiment/intervals';
import { markdownOf } from '../../../src/experiment/markdown';
import { reportOf } from '../../../src/experiment/report';
import { parseResults } from '../../../src/experiment/results';
import { svgOf } from '../../../src/experiment/svg';
import { ODD_NAME, sampleResults, sampleRun } from './samples';

const tableOf = (results) =>
  Object.fromEntries(
    reportOf(results).comparisons[0].measures.map(({ name, rows }) => [name, rows.map((row) => row.slice(1))]),
  );

test.each([
  [1, 12.7062],
  [2, 4.3027],
  [3, 3.1824],
  [4, 2.7764],
  [9, 2.2622],
  [30, 2.0423],
  [1000, 1.9623],
])('Student’s t with %i degrees of freedom is the tabulated %f', (degrees, value) => {
  expect(criticalT(degrees)).toBeCloseTo(value, 4);
});

test('means and paired differences have their t intervals', () => {
  const table = tableOf(sampleResults());
  // A deviation of 0.1 over three seeds: 4.3027 × 0.1 / √3 = 0.248.
  expect(table['test:success']).toEqual([
    ['0.200 [0.200, 0.200]', '0.600 [0.352, 0.848]', '0.500 / 0.600 / 0.700', '', '300 (0) → 300 (0)'],
    [
      '0.200 [0.200, 0.200]',
      '0.800 [0.303, 1.297]',
      '0.600 / 0.800 / 1.000',
      '+0.200 [−0.048, +0.448]',
      '300 (0) → 300 (0)',
    ],
  ]);
  expect(table['train:entropy'][0].slice(0, 2)).toEqual(['1.000 [1.000, 1.000]', '0.500 [0.500, 0.500]']);
  expect(table['Mean dev success over the curve'][0][2]).toBe('0.333 / 0.400 / 0.467');
  expect(table['Episodes played'][0][2]).toBe('16 / 16 / 16');
});

test('each score has the episodes that it counts and those left out, over all seeds', () => {
  const results = sampleResults();
  const [{ evals, steps }] = results.runs;
  for (const event of evals.filter(({ step }) => step === 2))
    Object.assign(event, { tasks: 93, metrics: { faults: 7 } });
  steps[1].metrics.faults = 5;
  const counts = Object.entries(tableOf(results)).map(([name, [base]]) => [name, base.at(-1)]);
  expect(Object.fromEntries(counts)).toMatchObject({
    'test:success': '300 (0) → 293 (7)',
    'train:entropy': '24 (0) → 24 (5)',
    'Mean dev success over the curve': '893 (7)',
    'Episodes played': '48 (5)',
  });
  expect(svgOf(reportOf(results).comparisons[0])).toContain('base (step 2: 293 episodes, 7 left out)');
});

test('the cost of the threshold counts to its first crossing, and says who never got there', () => {
  const table = tableOf(sampleResults());
  expect(table['Steps to 0.7 on dev']).toEqual([
    ['', '2.0; 2 of 3 never did', 'never / never / 2.0', '', ''],
    ['', '1.3 [−0.1, 2.8]', '1.0 / 2.0 / 1.0', '−1.0 (1 of 3 seeds)', ''],
  ]);
  expect(table['Tokens to 0.7 on dev'][1][2]).toBe('100 / 300 / 100');
  expect(table['Seconds to 0.7 on dev'][1][2]).toBe('1.0 / 3.0 / 1.0');
  expect(tableOf(sampleResults({ threshold: 0.9 }))['Steps to 0.9 on dev'][0][1]).toBe('3 of 3 never did');
});

test('one finished seed has its Wilson interval, and an unfinished one does not count', () => {
  const runs = [sampleRun('base', 1, [0.2, 0.5]), sampleRun('base', 2, [0.2, 0.9], 'unfinished')];
  const results = sampleResults({ seeds: [1, 2], runs });
  const [base, other] = tableOf(results)['test:success'];
  expect(base.slice(1, 3)).toEqual(['0.500 [0.404, 0.596] (1 of 2 seeds)', '0.500 / –']);
  expect(other).toEqual(['–', '–', '– / –', '–', '']);
  expect(reportOf(results).comparisons[0].lines[0].points.at(-1)?.value).toBe(0.5);
});

test('names stay text in Markdown and in the SVG, whose lines differ in their dashes', () => {
  const report = reportOf(sampleResults({ title: 'two\n# lines' }));
  const markdown = markdownOf(report, ['chart.svg']);
  expect(markdown).toContain('# two \\# lines\n');
  expect(markdown).not.toMatch(/(?<!\\)</);
  const rows = markdown.split('\n').filter((line) => line.startsWith('|'));
  expect(new Set(rows.map((row) => row.split(/(?<!\\)\|/).length))).toEqual(new Set([9]));

  const svg = svgOf(report.comparisons[0]);
  expect(svg).not.toMatch(/<[bi]>|&(?!#\d+;)|NaN/);
  expect(svg.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))).toContain(ODD_NAME);
  expect(new Set(svg.match(/stroke-dasharray="[^"]*"/g)).size).toBe(2);
});

test('results are read back whole, and anything else is refused', () => {
  const read = (changes) => parseResults(JSON.stringify(sampleResults(changes)), 'r.json');
  expect(read({})).toEqual(sampleResults());
  expect(() => read({ version: 2, runs: 'new' })).toThrow(/r.json was written by a newer Rehearse/);
  expect(() => read({ format: 'other' })).toThrow(/does not hold an experiment's results/);
  expect(() => read({ runs: [{}] })).toThrow(/damaged, at runs\[0\].variant/);
  const run = { ...sampleRun('base', 1, [0]), steps: [{ event: 'step', step: 1, seconds: 1 }] };
  expect(() => read({ runs: [run] })).toThrow(/Run 1 in r.json.*metrics/);
});
