/** The parts of a definition that the built-in environments use, from a user's file. */
import { expect, test } from 'vitest';
import { NO_DATA } from '../../../src/core/dataset';
import { buildEnvironment } from '../../../src/envs';
import { syntheticTasks } from '../../../src/rollout/synthetic';
import { PRESETS } from '../../../src/settings/presets';
import { resolveConfig } from '../../../src/settings/resolve';

const file = (parts = '') => `
import { defineEnvironment, named, reply } from 'rehearse/env';
const task = (goal) => named({ id: 'to-' + goal, scenario: 'count', data: { goal } });
export default defineEnvironment({
  tasks: (split) => [task({ train: 2, dev: 3, test: 4 }[split])],
  challenge: () => [task(9)],
  generate: (key) => ({ goal: 10 + (key % 5) }),
  state: () => ({ count: 0 }),
  setup({ state, carry }) { state.count = carry ?? 0; },
  system: ({ id }) => 'This is ' + id,
  prompt: ({ task }) => 'Count to ' + task.goal,
  tools: ({ task }) => ({
    schemas: [{ name: 'add', description: 'Up to ' + task.goal, parameters: { type: 'object' } }],
    call: (_call, { state }) => reply({ content: ++state.count, isError: true, done: state.count === task.goal }),
  }),
  progress: ({ task, state }) => state.count / task.goal,
  grade: ({ task, state: { count } }) => ({
    reward: count / task.goal,
    success: count === task.goal,
    checks: [{ name: 'began', passed: count > 0, reason: 'at ' + count }],
    metrics: { count },
    carry: count,
  }),
  solve: ({ goal }, { carry = 0 }) => Array(goal - carry).fill({ tool: 'add' }),
  ${parts}
});`;

const build = (parts, settings) =>
  buildEnvironment(resolveConfig([PRESETS.own, settings, { env: { source: file(parts) } }]), NO_DATA);
const TASK = { id: 'to-2', scenario: 'count', data: { goal: 2 } };
const ADD = { role: 'assistant', content: '', toolCalls: [{ name: 'add', arguments: {} }] };

test('a file names its tasks, and has tools, a system message, progress and a grade for each episode', async () => {
  const environment = build();
  expect([await environment.tasks('train'), await environment.tasks('challenge')]).toEqual([
    [TASK],
    [{ id: 'to-9', scenario: 'count', data: { goal: 9 } }],
  ]);
  const episode = await environment.open(TASK, 1);
  expect(await episode.start()).toEqual({
    messages: [
      { role: 'system', content: 'This is to-2' },
      { role: 'user', content: 'Count to 2' },
    ],
    tools: [{ name: 'add', description: 'Up to 2', parameters: { type: 'object' } }],
  });
  expect(await episode.progress()).toBe(0.5);
  expect(await episode.step(ADD)).toEqual({ reply: [{ role: 'tool', content: '2', isError: true }], done: true });
  expect(await episode.finish()).toEqual({
    reward: 1,
    success: true,
    checks: [{ name: 'began', passed: true, reason: 'at 2' }],
    metrics: { count: 2 },
    carry: 2,
  });
  expect([await environment.solve(TASK), await environment.solve(TASK, 1)]).toEqual([[ADD, ADD], [ADD]]);
});

test('a file’s generator makes synthetic tasks', async () => {
  // The usual system message has the task's id, which would make every wording new.
  const tasks = await syntheticTasks(build('system: undefined,', { syntheticTasks: 3 }), 3, 7);
  expect(new Set(tasks.map(({ data }) => data.goal)).size).toBe(3);
});

test('a second parameter of solve keeps its default', async () => {
  expect(await build("solve: (task, word = 'mine') => [word],").solve(TASK)).toEqual([
    { role: 'assistant', content: 'mine' },
  ]);
});

test.each([
  ['progress: undefined,', { reward: { mode: 'turns' } }, 'reward.mode=turns needs a function progress'],
  ['generate: undefined,', { syntheticTasks: 1 }, 'syntheticTasks needs a function generate'],
  ['rewards: { one: () => 1 },', {}, 'grade takes the place of rewards'],
  ['grade: () => ({ reward: 1 }),', {}, /environment.ts:\d+: in grade: it must return \{ reward, success \}/],
  ['grade: () => ({ reward: 1, success: true, metrics: { loss: 1 } }),', {}, 'the metric "loss" needs another name'],
  ['grade: () => ({ reward: 1, success: 1 }),', {}, 'success: Give true or false.'],
  ["grade: () => ({ reward: 1, success: true, metrics: { f1: 'high' } }),", {}, 'metrics: f1: Give a number.'],
  ['tools: () => ({}),', {}, 'in tools: it must return { schemas, call }'],
  ['system: () => 3,', {}, 'in system: it must return text'],
  ["teardown() { throw new Error('still open') },", {}, 'in teardown: Error: still open'],
])('%s is refused with its cause', async (parts, settings, cause) => {
  const play = async () => {
    const episode = await build(parts, settings).open(TASK);
    await episode.start();
    await episode.finish();
  };
  await expect(play()).rejects.toThrow(cause);
});
