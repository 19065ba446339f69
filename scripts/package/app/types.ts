import { train as trainInBrowser } from 'rehearse/browser';
import { defineEnvironment, named } from 'rehearse/env';
import { evaluate, loadAgent, train } from 'rehearse/node';

const { step } = await train({ run: 'a', data: ['a.csv'], settings: { lora: { rank: 4 } } });
export const success: number = (await evaluate({ run: 'a', step })).success;
export const content: string = (await (await loadAgent()).reply([{ role: 'user', content: 'Hello' }])).content;

// @ts-expect-error A rank is a number.
await train({ run: 'a', settings: { lora: { rank: 'four' } } });
// @ts-expect-error A browser takes files, not paths.
await trainInBrowser({ run: 'a', data: ['a.csv'] });
// @ts-expect-error It needs a definition.
defineEnvironment();

const sums = defineEnvironment({
  tasks: [{ n: 1 }],
  prompt: ({ task }) => `${task.n} + 1?`,
  rewards: { right: ({ task, answer }) => answer === String(task.n + 1) },
  solve: ({ n }) => [String(n + 1)],
});
sums.solve?.({ n: 1 });
sums.rewards.right({ task: { n: 1 }, state: {}, answer: '2' });
defineEnvironment({
  tasks: [named({ id: 'one', data: { n: 1 } })],
  system: ({ task }) => `Count to ${task.n}.`,
  prompt: ({ task }) => `${task.n}?`,
  grade: ({ task, answer }) => ({ reward: task.n, success: answer !== '' }),
});
defineEnvironment({
  prompt: ({ task }) => task.question,
  rewards: { right: ({ task, answer }) => answer === task.answer },
});
defineEnvironment({
  tasks: (_split, rows) => rows.map((row) => ({ n: Number(row.n) })),
  prompt: ({ task }) => task.n.toFixed(),
  // @ts-expect-error The function's tasks have only `n`.
  rewards: { right: ({ task, answer }) => answer === task.answer },
});
