import { expect, test } from 'vitest';
import { learningRateAt } from '../../../src/rl/schedule';
import { resolveConfig } from '../../../src/settings/resolve';

const ratesAt = (steps, optimizer) =>
  steps.map((step) =>
    learningRateAt(step, resolveConfig([{ model: 'any', optimizer: { learningRate: 1, ...optimizer } }]).optimizer),
  );

test('the rate is constant unless told otherwise', () => {
  expect(ratesAt([1, 30, 1e7], {})).toEqual([1, 1, 1]);
});

test('it rises over the warm-up, holds, and then halves as the step doubles', () => {
  expect(ratesAt([1, 2, 4, 30, 60, 120], { warmupSteps: 4, decayAfter: 30 })).toEqual([0.25, 0.5, 1, 1, 0.5, 0.25]);
});
