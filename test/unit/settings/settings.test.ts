import { expect, test } from 'vitest';
import { listSettings, parseAssignment, resolveConfig } from '../../../src/settings/resolve';

const resolve = (...assignments) => resolveConfig([{ model: 'm' }, ...assignments.map(parseAssignment)]);

test('later layers win, setting by setting', () => {
  const config = resolve(
    'lora.rank=4',
    'lora.alpha=6',
    'lora.rank = 2',
    'reward.shuffle=true',
    'optimizer.learningRate=3e-4',
  );
  expect(config).toMatchObject({
    lora: { rank: 2, alpha: 6 },
    reward: { shuffle: true },
    optimizer: { learningRate: 3e-4, beta1: 0.9 },
  });
});

test('text that looks like a number stays text where the setting takes text', () => {
  expect(resolve('revision=1234567', 'method=grpo', 'model="a=b"')).toMatchObject({
    revision: '1234567',
    method: 'grpo',
    model: 'a=b',
  });
});

test.each([
  ['lora.rnak=8', /no setting "lora.rnak"\. Did you mean "lora\.rank"/],
  ['optimizer.learning_rate=0.1', /Did you mean "optimizer\.learningRate"/],
  ['__proto__.polluted=1', /no setting "__proto__\.polluted"/],
  ['lora.rank', /path=value/],
  ['lora.rank=many', /"lora\.rank" cannot be "many"/],
  ['lora.rank=0', /"lora\.rank" cannot be 0/],
  ['method=ppo2', /"method" cannot be "ppo2".*loop.*grpo/],
  ['lora={"rang":1}', /no setting "lora\.rang"/],
])('%s is refused with its cause', (assignment, message) => {
  expect(() => resolve(assignment)).toThrow(message);
});

test('every setting is explained', () => {
  expect(listSettings().length).toBeGreaterThan(30);
  expect(listSettings().filter(({ description }) => description === '')).toEqual([]);
});

test('a value that is nested very deeply is refused like any other', () => {
  const seed = JSON.parse('['.repeat(50_000) + ']'.repeat(50_000));
  expect(() => resolveConfig([{ model: 'm', seed }])).toThrow(/"seed" cannot be \["…"\]/);
});
