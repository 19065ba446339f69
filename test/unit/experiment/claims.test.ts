import { expect, test } from 'vitest';
import { judge } from '../../../src/experiment/claims';
import { claimSchema, parseDesign } from '../../../src/experiment/design';
import { markdownOf } from '../../../src/experiment/markdown';
import { reportOf } from '../../../src/experiment/report';
import { parseResults } from '../../../src/experiment/results';
import { ODD_NAME, sampleResults, sampleRun } from './samples';

// The samples differ by 0.1, 0.2 and 0.3, so their interval is from −0.048 to +0.448.
const claim = (changes = {}) => claimSchema.parse({ title: 'It wins', higher: ODD_NAME, lower: 'base', ...changes });

test.each([
  [-0.05, 'held'],
  [-0.04, 'too close to tell'],
  [0.44, 'too close to tell'],
  [0.45, 'reversed'],
])('with a margin of %f the claim is %s', (margin, verdict) => {
  expect(judge(sampleResults(), claim({ margin })).verdict).toBe(verdict);
});

test('a variant that ends higher may have gained less', () => {
  const runs = [1, 2, 3].flatMap((seed) => [
    sampleRun('base', seed, [0.1, 0.5]),
    sampleRun(ODD_NAME, seed, [0.6, 0.7 + seed / 100]),
  ]);
  expect(judge(sampleResults({ runs }), claim()).verdict).toBe('held');
  expect(judge(sampleResults({ runs }), claim({ gain: true }))).toEqual({
    verdict: 'reversed',
    differences: [-0.29, -0.28, -0.27].map((value) => expect.closeTo(value)),
  });
});

test('one seed settles nothing, and a missing seed or metric gives no verdict', () => {
  const sure = { margin: -10 };
  expect(judge(sampleResults({ seeds: [1] }), claim(sure)).verdict).toBe('too close to tell');
  expect(judge(sampleResults(), claim({ ...sure, metric: 'test:misspelt' })).verdict).toBe('not measured');
  const results = sampleResults();
  results.runs[0].status = 'failed';
  expect(judge(results, claim(sure)).verdict).toBe('not measured');
});

test('stored claims are reported with their intervals, and their words stay text', () => {
  const stored = JSON.stringify(sampleResults({ claims: [claim({ title: '[A](b) | c' })] }));
  expect(markdownOf(reportOf(parseResults(stored, 'results.json')), ['chart.svg'])).toContain(
    String.raw`| \[A\](b) \| c | too close to tell | +0.200 [−0.048, +0.448] | test:success of \<b\>a\|b\</b\> \& "c", minus that of base, is above 0 |`,
  );
  expect(markdownOf(reportOf(sampleResults()), ['chart.svg'])).not.toContain('Claims');
});

test.each([
  [{ lower: 'c' }, 'at claims[0]: There is no variant "c". Choose from: a, b.'],
  [{ lower: 'a' }, 'at claims[0]: Name two different variants'],
  [{ metric: 'success' }, 'at claims[0].metric: Write a metric as SPLIT:NAME'],
  [{ margins: 1 }, 'margins'],
])('a claim with %j is refused', (changes, message) => {
  const claims = [{ title: 'A wins', higher: 'a', lower: 'b', ...changes }];
  const design = JSON.stringify({ title: 'Two', variants: { a: {}, b: {} }, claims });
  expect(() => parseDesign(design, 'two.json')).toThrow(message);
});
