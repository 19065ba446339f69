import { expect, test } from 'vitest';
import { chosenStep } from '../../../src/run/chosen-step';

test('the best step of a branch is one whose checkpoint it has', async () => {
  const outline = async () =>
    [0.2, 0.9, 0.5, 0.7].map((success, step) => ({ event: 'eval', split: 'dev', step, success }));
  expect(await chosenStep({ outline, steps: async () => [0, 1, 2, 3] }, 'best')).toBe(1);
  expect(await chosenStep({ outline, steps: async () => [0, 2, 3] }, 'best')).toBe(3);
});
