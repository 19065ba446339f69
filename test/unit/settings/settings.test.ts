import { expect, test } from 'vitest';
import { asksFor, problemsOf } from '../../../src/settings/plan';
import { PRESETS } from '../../../src/settings/presets';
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

test.each([
  ['.7', 0.7],
  ['.001', 0.001],
  ['05', 5],
  [' +2. ', 2],
  ['.5E-1', 0.05],
])('%j is the number %d', (text, number) => {
  expect(resolve(`kl=${text}`, `revision=${text}`)).toMatchObject({ kl: number, revision: text.trim() });
});

test.each([
  ['groupSize=0.5', '"groupSize" cannot be 0.5. Give a whole number from 1 to 1024.'],
  ['kl=0,7', '"kl" cannot be "0,7". Give a number from 0 to 100.'],
  ['kl=0x10', '"kl" cannot be "0x10". Give a number from 0 to 100.'],
  ['kl=1e999', '"kl" cannot be Infinity. Give a number from 0 to 100.'],
  ['optimizer.beta1=1', '"optimizer.beta1" cannot be 1. Give a number that is at least 0 and below 1.'],
  ['lora.alpha=0', '"lora.alpha" cannot be 0. Give a number that is above 0.'],
  ['clip=yes', '"clip" cannot be "yes". Give true or false.'],
  ['tuning=all', '"tuning" cannot be "all". Choose from: lora, full.'],
  ['model=', '"model" cannot be "". Give text that is not empty.'],
  ['lora=8', '"lora" cannot be 8. Give its parts: rank, alpha.'],
  ['data=a.csv', '"data" cannot be "a.csv". Give a list in square brackets.'],
  ['data=[1]', '"data.0" cannot be 1. Give text.'],
  ['env.today=soon', '"env.today" cannot be "soon". Write a date as 2026-01-31.'],
])('the refusal of %s says once what would be accepted', (assignment, message) => {
  expect(() => resolve(assignment)).toThrow(expect.objectContaining({ message: `The setting ${message}` }));
});

const plan = (settings, preset = 'assistant') => ({ preset, settings });

test('a form is told which of its values are refused, or else why they cannot go together', () => {
  const { settings, combination } = problemsOf(plan({ seed: 'x', kl: '.1', steps: ' ', sede: '1' }));
  expect([[...settings.keys()], combination]).toEqual([['seed', 'sede'], undefined]);
  expect(problemsOf(plan({ method: 'distill' })).combination).toMatch(/no teacher/);
  expect(problemsOf(plan({ tasksPerStep: '4096' })).combination).toMatch(/episodes a step/);
  expect(problemsOf(plan({ kl: '.1' }))).toEqual({ settings: new Map() });
});

test.each(Object.keys(PRESETS))('the untouched form of %s is not flagged', (preset) => {
  expect(problemsOf(plan({}, preset))).toEqual({ settings: new Map() });
});

test('a link asks for a run by its values, however they are written', () => {
  const run = plan({ 'optimizer.learningRate': '0.001' });
  expect(asksFor(plan({ 'optimizer.learningRate': '1e-3', steps: '', seed: '01' }), run)).toBe(true);
  for (const other of [{}, { 'optimizer.learningRate': '1e-4' }, { ...run.settings, epochs: '1' }, { seed: 'x' }])
    expect(asksFor(plan(other), run)).toBe(false);
  const pinned = plan({ revision: 'a'.repeat(40) }, 'search-qa');
  expect(asksFor(plan({}, 'search-qa'), pinned)).toBe(true);
  expect(asksFor(plan({ revision: 'b'.repeat(40) }, 'search-qa'), pinned)).toBe(false);
});

test('every setting is explained', () => {
  expect(listSettings().length).toBeGreaterThan(30);
  expect(listSettings().filter(({ description }) => description === '')).toEqual([]);
});

test('a value that is nested very deeply is refused like any other', () => {
  const seed = JSON.parse('['.repeat(50_000) + ']'.repeat(50_000));
  expect(() => resolveConfig([{ model: 'm', seed }])).toThrow(/"seed" cannot be \["…"\]/);
});
